import { describe, expect, test } from "vitest";
import { BundleCodec } from "../../src/netcode/peers/bundle.js";
import { BitReader } from "../../src/schema/bits.js";
import { Tick } from "../../src/simulate/tick.js";
import { walker } from "../support/wired.js";
import { LOSSY, MODES, Party, type Peer, restless, seeds } from "./party.js";

const ledger = (peer: Peer) => peer.connection.inputs!.queue.ledger;
/** How far a peer's player gets in this time. */
function travel(party: Party, peer: Peer, durationMs: number) {
  const { x } = party.player(peer);
  party.run(durationMs);
  return party.player(peer).x - x;
}

describe.each(MODES)("inputs in %s", (mode) => {
  const game = walker({ mode });

  test("a tap acts exactly once under 20% loss: on time, late, or around a pause", () => {
    for (const seed of seeds(3)) {
      const party = new Party(game, LOSSY, seed);
      const [host, tapper, other] = party.seat({}, {}, {});
      for (const n of seeds(24)) {
        if (n % 3 === 1) tapper.link.cut("up", 300);
        tapper.client.press({ tap: true });
        party.run(20);
        if (n % 6 === 1 || n % 6 === 2) tapper.clock.pause(450);
        party.run(900);
        expect(party.player(tapper).taps).toBe(n);
      }
      expect(ledger(tapper).late).toBeGreaterThan(50);
      expect(tapper.client.stats().heldInputs).toBeGreaterThan(50);
      expect(other.depths.length > 0).toBe(mode === "rollback");
      for (const peer of [host, tapper, other]) expect(peer.client.view().state.players[1].taps).toBe(24);
    }
  });

  test("a key is held for half a second of a cut uplink and then idle, and its press never repeats", () => {
    const party = new Party(game);
    const [host, guest] = party.seat({}, {});
    guest.held = { run: true, tap: true };
    party.run(500);
    guest.link.cut("up", 3000);
    party.run(150);
    const { taps } = party.player(guest);
    const held = travel(party, guest, 850);
    expect(held).toBeGreaterThan(15);
    expect(held).toBeLessThanOrEqual(30);
    expect(travel(party, guest, 1900)).toBe(0);
    expect([party.player(guest).taps, host.client.view().state.players[1].taps]).toEqual([taps, taps]);
    party.run(600);
    expect(travel(party, guest, 1000)).toBeCloseTo(60, -0.5);
  });

  test("a bundle says whose input was held", () => {
    const party = new Party(game);
    const peers = party.seat({}, {}, {});
    const before = peers.map(({ client }) => client.stats().heldInputs);
    const { missedTicks } = ledger(peers[1]);
    peers[1].link.cut("up", 400);
    party.run(1000);
    const missed = ledger(peers[1]).missedTicks - missedTicks;
    expect(missed).toBeGreaterThan(15);
    expect(peers.map(({ client }, seat) => client.stats().heldInputs - before[seat]!)).toEqual([0, missed, 0]);

    // As a third peer was told.
    const { timeline, migration, confirmedTick } = peers[2].follower;
    const { log } = migration.makeInheritance(timeline!.at(confirmedTick), "");
    const { model } = peers[2].client;
    const told = seeds(60).map((age) => {
      const [r, notes] = [new BitReader(), { heldSeats: 0, hash: 0, identities: [] }];
      r.reset(log.at(confirmedTick - age)!);
      new BundleCodec(model).read(r, new Tick(model), timeline!.at(confirmedTick - age - 1), notes);
      return notes.heldSeats;
    });
    expect(told.filter((seats) => seats !== 0)).toEqual(new Array(missed).fill(0b010));
  });

  test("neither a fast clock nor twenty inputs a tick gets a player further", () => {
    const party = new Party(game);
    const peers = party.seat({}, { clockRate: 1.1 }, {});
    const [honest, fast, flooder] = peers;
    for (const peer of peers) peer.held = { run: true };
    party.run(500);
    const starts = peers.map((peer) => party.player(peer).x);
    const { end } = flooder.client.driver;
    for (const _ of seeds(300)) {
      // It stays just inside what the sequencer takes.
      for (let sent = 0; sent < 20 && flooder.follower.pace.inputTick < party.tick + 110; sent++)
        end.input({ run: true, tap: false }, flooder.clock.now());
      party.run(1000 / 60);
    }
    expect(flooder.connection.inputs!.queue.depth).toBeGreaterThan(90);
    const [far, ...others] = [honest, fast, flooder].map((peer, seat) => party.player(peer).x - starts[seat]!);
    expect(far).toBeGreaterThanOrEqual(299);
    expect(others).toEqual([far, far]);
  });

  test("after a pause, and after a lasting rise of 300 ms, inputs are on time again within a few round trips", () => {
    const party = new Party(game);
    const [, guest] = party.seat({}, {});
    guest.held = restless(1);
    const missedIn = (durationMs: number) => {
      const { missedTicks } = ledger(guest);
      party.run(durationMs);
      return ledger(guest).missedTicks - missedTicks;
    };
    guest.clock.pause(1000);
    expect(missedIn(1000 + 4 * 80)).toBeGreaterThan(50);
    expect(missedIn(3000)).toBe(0);
    guest.link.setNetwork({ rttMs: 380 });
    expect(missedIn(5 * 380)).toBeGreaterThan(5);
    expect(missedIn(5000)).toBe(0);
  });

  test.each([900, 1100, 1400])("the state on show is the shown tick's while catching up on %i ms", (outageMs) => {
    const party = new Party(game, { rttMs: 400 });
    const [host, guest] = party.seat({}, {});
    host.held = restless(2);
    guest.held = restless(1);
    guest.isOffline = true;
    party.run(outageMs);
    guest.isOffline = false;
    for (let step = 0; step < 2000; step++) {
      party.run(1);
      expect(guest.follower.state).toEqual(guest.follower.original);
    }
  });
});
