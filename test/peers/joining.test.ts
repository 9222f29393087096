import { describe, expect, test } from "vitest";
import { createRandom, defineGame, t } from "../../src/index.js";
import { writeHeld } from "../../src/netcode/wire/protocol.js";
import { NETWORKS } from "../../src/transport/simulated/network.js";
import { walker } from "../support/wired.js";
import { MODES, Party, restless, seeds } from "./party.js";

describe.each(MODES)("joining in %s", (mode) => {
  const game = walker({ mode }, { min: 1, max: 12 });

  test("one player plays alone", () => {
    const party = new Party(game);
    const [alone] = party.seat({});
    alone.held = { run: true };
    party.run(1000);
    expect(alone.client.view().self.x).toBeGreaterThan(52);
    expect(alone.client.stats()).toMatchObject({ rollbacks: 0 });
  });

  test("eight players agree, and a ninth is told that the room is full", () => {
    const party = new Party(game, NETWORKS.wifi);
    const peers = party.seat(...seeds(8).map(() => ({})));
    for (const [seat, peer] of peers.entries()) peer.held = restless(seat + 1);
    const ninth = party.add();
    party.run(3000);
    expect(Math.min(...peers.map((peer) => party.player(peer).x))).toBeGreaterThan(30);
    expect([party.agrees(...peers), party.reports, ninth.refusals]).toEqual([true, [], ["full"]]);
  });

  test("a late joiner gets a state of many packets, which changes on every tick of the way", () => {
    const cells = t.list(t.int(0, 2 ** 30), 3000);
    const random = createRandom(1);
    const noise = seeds(3000).map(() => Math.floor(random() * 2 ** 29));
    const field = defineGame({
      name: "field",
      tickRate: 30,
      seats: { min: 1, max: 2 },
      netcode: { mode },
      input: t.struct({}),
      player: t.struct({}),
      world: t.struct({ cells, at: t.int(0, 2999) }),
      setup: () => ({ cells: [...noise], at: 0 }),
      spawn: () => ({}),
      move() {},
      step({ world }) {
        world.cells[world.at++]!++;
      },
    });
    const party = new Party(field, { rttMs: 100, lossPct: 10 });
    const [host] = party.seat({});
    const [late] = party.seat({});
    expect(late.link.stats.down).toMatchObject({ oversized: 0, lost: expect.toSatisfy((lost) => lost > 2) });
    expect(late.link.stats.down.bytes).toBeGreaterThan(11_000);
    expect(late.baselines).toEqual([expect.toSatisfy((tick) => tick > 60)]);
    expect([party.agrees(host, late), late.desyncs]).toEqual([true, []]);
  });

  test("a spectator sees only what is confirmed, takes no seat, and follows the match to a new host", () => {
    const party = new Party(game);
    const [host, guest, spectator] = party.seat({}, {}, { options: { spectator: true } });
    guest.held = restless(1);
    party.run(2000);
    const { self, state } = spectator.client.view();
    expect([spectator.client.seat, self, state.players.length]).toEqual([null, undefined, 2]);
    expect(state.players[1].x).toBeGreaterThan(20);
    expect(() => spectator.client.send("say", { n: 1, text: "" })).toThrow(/spectator/);
    spectator.mayHost = false;
    host.crash(true);
    party.untilHost(2, guest, spectator);
    guest.client.send("say", { n: 1, text: "" });
    party.run(1000);
    expect([party.agrees(spectator), spectator.heard("said").length, spectator.depths]).toEqual([true, 1, []]);
  });

  test.each([
    [1000, 1],
    [12_000, 2],
  ])("after %i ms away a peer has its seat, and each of its commands has run once", (awayMs, baselines) => {
    const party = new Party(game, NETWORKS.wifi);
    const [host, guest] = party.seat({}, {});
    const say = (n: number) => guest.client.send("say", { n, text: "" });
    guest.link.cut("down", 1000);
    say(1);
    party.run(300);
    guest.isOffline = true;
    guest.client.driver.reconnect();
    say(2);
    party.run(awayMs);
    guest.comeOnline();
    party.untilHost(1, guest);
    say(3);
    party.run(500);
    expect([party.lines.length, guest.client.seat, guest.baselines.length]).toEqual([2, 1, baselines]);
    expect(host.heard("said").map(({ data }) => data.n)).toEqual([1, 2, 3]);
    // Nor does a new host run any of them again.
    const heard = guest.heard("said").length;
    host.crash(true);
    party.untilHost(2, guest);
    party.run(500);
    expect(guest.heard("said")).toHaveLength(heard);
  });

  test("a state that arrived just before the link broke is not started from", () => {
    const party = new Party(walker({ mode, graceMs: 60_000 }, { min: 1, max: 4 }));
    party.seat({});
    const late = party.add();
    const { follower } = late;
    follower.readState = (r) => {
      delete follower.readState;
      follower.readState(r);
      late.isOffline = true;
      late.client.driver.reconnect();
    };
    party.until(() => late.isOffline);
    party.run(15_000);
    expect(late.baselines).toEqual([]);
    const backAtTick = party.tick;
    late.comeOnline();
    party.until(() => party.agrees(late));
    expect(late.baselines).toHaveLength(1);
    expect(late.baselines[0]).toBeGreaterThan(backAtTick);
  });

  test("a newcomer whose acknowledgements are lost does not start again, and hears every event", () => {
    const party = new Party(game);
    const [host] = party.seat({});
    const late = party.add();
    // The sequencer learns that the state has arrived, and not that the peer has started from it.
    late.follower.writeAcknowledgement = (w) => {
      w.varint(0);
      writeHeld(w, 0);
    };
    party.until(() => late.baselines.length > 0);
    for (let n = 0; n < 30; n++) {
      host.client.send("say", { n, text: "" });
      if (n === 2) late.link.cut("down", 1500);
      party.run(100);
    }
    delete late.follower.writeAcknowledgement;
    party.run(2000);
    expect(late.baselines).toHaveLength(1);
    expect(late.heard("said").map(({ data }) => data.n)).toEqual(seeds(30).map((n) => n - 1));
  });

  test("a peer that comes back after its grace is a newcomer", () => {
    const party = new Party(walker({ mode, graceMs: 200 }));
    const [host, guest] = party.seat({}, {});
    guest.isOffline = true;
    party.until(() => host.heard("left").length === 1);
    guest.comeOnline();
    party.untilHost(1, guest);
    guest.client.press({ tap: true });
    guest.client.send("say", { n: 1, text: "" });
    party.run(1000);
    expect([party.player(guest).taps, host.heard("said").length, party.agrees(guest)]).toEqual([1, 1, true]);
    expect(guest.heard("left")).toEqual(host.heard("left"));
  });

  test.each(["guest", "host"])("a %s's reloaded page has the same player", (who) => {
    const party = new Party(game);
    const peers = party.seat({}, {});
    const [old, other] = who === "host" ? peers : [peers[1], peers[0]];
    old.client.press({ tap: true });
    party.run(500);
    old.crash(true);
    party.run(1000);
    const [again] = party.seat({ identity: old.identity });
    again.client.press({ tap: true });
    party.run(500);
    expect([again.client.seat, party.player(again).taps, other.heard("left")]).toEqual([old.client.seat, 2, []]);
    expect(party.agrees(again, other)).toBe(true);
  });
});
