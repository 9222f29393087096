import { describe, expect, test } from "vitest";
import { NETWORKS } from "../../src/transport/simulated/network.js";
import { Room, walker } from "../support/wired.js";
import { LOSSY, MODES, mean, Party, type Peer, restless, seeds } from "./party.js";

const TICK_MS = 1000 / 60;
const delayTicks = (peer: Peer) => peer.client.stats().inputDelayMs / TICK_MS;
const guessedTicks = ({ follower }: Peer) => Math.max(0, follower.tick - follower.confirmedTick);
/** The mean of each measure over a while. */
function sample(party: Party, durationMs: number, measure: () => number[]) {
  const rows = seeds(durationMs / 25).map(() => {
    party.run(25);
    return measure();
  });
  return rows[0]!.map((_, column) => mean(rows.map((row) => row[column]!)));
}

describe.each(MODES)("time in %s", (mode) => {
  const game = walker({ mode });

  test("a sequencer that freezes for 2 s drops nobody, and the delay returns to normal", () => {
    const party = new Party(game);
    const peers = party.seat({}, {}, {});
    party.run(3000);
    const before = sample(party, 1000, () => peers.map(delayTicks));
    const { tick } = party;
    peers[0].clock.pause(2000);
    party.run(1990);
    expect(party.tick).toBe(tick);
    party.run(8000);
    const after = sample(party, 1000, () => peers.map(delayTicks));
    for (const [seat, delay] of after.entries()) expect(Math.abs(delay - before[seat]!)).toBeLessThan(1.5);
    expect([party.lines.length, party.hosts.length, party.agrees(...peers)]).toEqual([2, 1, true]);
  });

  test("a peer that is suspended for 60 s holds nobody up, and returns from a fresh state with no burst", () => {
    const party = new Party(walker({ mode, graceMs: 90_000 }));
    const [host, sleeper] = party.seat({}, {});
    const { tick } = party;
    sleeper.clock.pause(60_000);
    party.run(30_000);
    host.client.send("say", { n: 1, text: "" });
    party.run(29_990);
    expect(party.tick - tick).toBeGreaterThan(3595);
    sleeper.held = { run: true };
    expect(party.until(() => party.player(sleeper).x > 0)).toBeLessThan(1200);
    expect(sleeper.baselines).toHaveLength(2);
    expect(sleeper.baselines[1]).toBeGreaterThan(tick + 3595);
    expect([host.heard("said").length, sleeper.heard("said").length, sleeper.client.seat]).toEqual([1, 0, 1]);
    expect(party.agrees(host, sleeper)).toBe(true);
  });

  test("a stream that stalls for 3 s is sent nothing after half a second, and its peer catches up", () => {
    const party = new Party(game, { rttMs: 80, ordered: true });
    const [, guest] = party.seat({}, {});
    guest.link.cut("down", 3000);
    party.run(600);
    const { backlogBytes } = guest.link.server;
    party.run(2390);
    expect([backlogBytes > 0, guest.link.server.backlogBytes]).toEqual([true, backlogBytes]);
    party.run(1000);
    expect([party.agrees(guest), party.lines.length, guest.baselines.length]).toEqual([true, 1, 1]);
  });

  // Both keep time by the same code, and only rollback has guesses to keep level.
  const minutes = mode === "rollback" ? 60 : 10;
  test(`at 59.94 against 60 Hz, queue, guesses, delay and skew stay level for ${minutes} minutes`, () => {
    const party = new Party(game, { rttMs: 120 });
    const [host, guest] = party.seat({}, { clockRate: 0.999 });
    const measure = () => {
      const { queueDepth, tickSkewMs } = guest.client.stats();
      return [
        queueDepth,
        tickSkewMs / TICK_MS,
        guessedTicks(guest),
        delayTicks(guest),
        guessedTicks(host),
        delayTicks(host),
      ];
    };
    party.run(30_000);
    const { heldInputs } = guest.client.stats();
    const first = sample(party, 20_000, measure);
    for (const _ of seeds(minutes / 10)) {
      party.run(580_000);
      const later = sample(party, 20_000, measure);
      for (const [index, value] of later.entries()) expect(Math.abs(value - first[index]!)).toBeLessThan(1);
    }
    expect(party.tick).toBeGreaterThan(minutes * 3600);
    expect([guest.client.stats().heldInputs, guest.baselines.length]).toEqual([heldInputs, 1]);
    // Under rollback, ticks and sequence numbers have passed 16 bits by now.
    guest.client.press({ tap: true });
    party.run(1000);
    expect([party.player(guest).taps, party.agrees(host, guest), party.reports]).toEqual([1, true, []]);
    expect(Object.values(party.server.dropped).filter(Boolean)).toEqual([]);
  });

  test("the host has the same delay as its guests, sees the same tick, and rolls back as far", () => {
    const party = new Party(game, { rttMs: 140, jitterMs: 10 });
    const peers = party.seat({}, {}, { network: { rttMs: 40 } });
    for (const [seat, peer] of peers.entries()) peer.held = restless(seat + 1);
    party.run(8000);
    for (const peer of peers) peer.depths.length = 0;
    const spread = (values: number[]) => Math.max(...values) - Math.min(...values);
    const delays = sample(party, 5000, () => peers.map(delayTicks));
    const shown = sample(party, 5000, () => peers.map(({ follower }) => follower.tick));
    expect(Math.min(...delays)).toBeGreaterThanOrEqual(mode === "lockstep" ? 140 / TICK_MS : 2);
    expect(spread(delays)).toBeLessThan(1.5);
    expect(spread(shown)).toBeLessThan(1.5);
    const depths = peers.map((peer) => (peer.depths.length > 50 ? mean(peer.depths) : 0));
    expect(Math.min(...depths) > 2).toBe(mode === "rollback");
    expect(spread(depths)).toBeLessThan(1.5);
  });

  test("a fixed input delay is what a player sees, on any link that it covers", () => {
    for (const rttMs of [10, 100]) {
      const party = new Party(walker({ mode, inputDelayTicks: 12 }), { rttMs });
      for (const peer of party.seat({}, {})) {
        peer.client.press({ tap: true });
        const tookMs = party.until(() => peer.follower.self && (peer.follower.self as any).taps === 1);
        expect(delayTicks(peer)).toBeCloseTo(12);
        expect(Math.abs(tookMs / TICK_MS - 12.5)).toBeLessThan(1);
      }
    }
  });

  test("an adaptive input delay follows the round trip up, and down again", () => {
    const party = new Party(game, { rttMs: 30 });
    const [, guest] = party.seat({}, {});
    const [low, high, again] = [30, 300, 30].map((rttMs) => {
      guest.link.setNetwork({ rttMs });
      party.run(10_000);
      return sample(party, 1000, () => [delayTicks(guest)])[0]!;
    }) as [number, number, number];
    expect(high - low).toBeGreaterThan(mode === "lockstep" ? 15 : 6);
    expect(Math.abs(again - low)).toBeLessThan(1.5);
  });

  test("nothing is guessed or rolled back past the bound, however slow the link", () => {
    const bound = mode === "rollback" ? 5 : 0;
    const party = new Party(walker({ mode, maxRollbackTicks: 5, inputDelayTicks: 0 }), NETWORKS.mobile);
    const peers = party.seat({}, {}, { network: LOSSY });
    for (const [seat, peer] of peers.entries()) peer.held = restless(seat + 1, 1.5);
    let most = 0;
    sample(party, 20_000, () => {
      most = Math.max(most, ...peers.map(guessedTicks));
      return [];
    });
    expect(most).toBe(bound);
    expect(Math.max(0, ...peers.flatMap(({ depths }) => depths))).toBe(bound);
  });

  test("a correct game whose guesses are wrong all the time reports no desync", () => {
    const party = new Party(walker({ mode, maxRollbackTicks: 30, inputDelayTicks: 0 }), { ...LOSSY, rttMs: 250 });
    const peers = party.seat({}, {}, {});
    for (const [seat, peer] of peers.entries()) peer.held = restless(seat + 1, 1);
    party.run(10_000);
    // In lockstep, the only guesses are the sequencer's.
    const { rollbacks, heldInputs } = peers[1].client.stats();
    expect(mode === "rollback" ? rollbacks / 300 : heldInputs / 5).toBeGreaterThan(1);
    expect([party.reports, peers.flatMap(({ desyncs }) => desyncs), party.agrees(...peers)]).toEqual([[], [], true]);
  });
});

describe("under rollback at 300 ms", () => {
  /** A guest whose guesses about the other player are always wrong, and whose tick of three calls costs `cost.tickMs`. */
  function guessing(tickMs: number) {
    const room = new Room(walker({ mode: "rollback" }), { network: { rttMs: 300 }, explain: false });
    const [other, guest] = [room.add({ isChecked: false }), room.add({ isChecked: false, ruleMs: 1 })];
    const cost = { tickMs, onceMs: 0, spentMs: 0 };
    const spend = guest.clock.spend.bind(guest.clock);
    guest.clock.spend = () => {
      spend(cost.tickMs / 3 + cost.onceMs);
      cost.spentMs += cost.tickMs / 3;
      cost.onceMs = 0;
    };
    guest.held = { run: true };
    room.onTick = ({ number }) => (other.held = { run: number % 2 === 0 });
    room.run(5000);
    return { room, guest, cost, budget: guest.end.follower.rollbackBudget };
  }

  test("a 4 ms tick has its rollbacks kept short and counted, loses no input, and recovers", () => {
    const { room, guest, cost, budget } = guessing(4);
    const { missedTicks } = guest.queue.ledger;
    for (const _ of seeds(3000)) {
      cost.spentMs = 0;
      room.run(1);
      expect(cost.spentMs).toBeLessThan(TICK_MS);
    }
    expect(budget.overloads).toBeGreaterThan(10);
    expect(room.tick - guest.end.follower.confirmedTick).toBeLessThan(12);
    expect([guest.queue.ledger.missedTicks, guest.lines.length]).toEqual([missedTicks, 1]);
    cost.tickMs = 0.1;
    room.run(15_000);
    expect(budget.ticks).toBe(12);
  });

  test("a quick tick keeps its whole bound through a stall of 50 ms now and then", () => {
    const { room, guest, cost, budget } = guessing(0.1);
    for (const _ of seeds(20)) {
      cost.onceMs = 50;
      room.run(303);
    }
    expect(guest.end.follower.counts.rollbacks).toBeGreaterThan(300);
    expect([budget.ticks, budget.overloads]).toEqual([12, 0]);
  });
});
