import { describe, expect, test, vi } from "vitest";
import { createRandom } from "../../src/index.js";
import { adoptTick, baselinePacket } from "../../src/netcode/peers/baseline.js";
import { BundleCodec } from "../../src/netcode/peers/bundle.js";
import { BundleLog } from "../../src/netcode/peers/bundle-log.js";
import { desyncMessage } from "../../src/netcode/wire/desync.js";
import { InputCodec } from "../../src/netcode/wire/input-codec.js";
import { message, Topic } from "../../src/netcode/wire/messages.js";
import { Kind, kindOf } from "../../src/netcode/wire/protocol.js";
import { BitWriter } from "../../src/schema/bits.js";
import { Tick } from "../../src/simulate/tick.js";
import { mutate } from "../support/mutate.js";
import { walker } from "../support/wired.js";
import { MODES, Party, type Peer, restless, seeds } from "./party.js";

/** Sends one packet of a peer's with these in the place of its inputs. */
function sendInputs(peer: Peer, write: (w: BitWriter) => void) {
  const { follower } = peer;
  follower.writeInputs = write;
  peer.client.driver.end.flush(peer.clock.now());
  delete (follower as any).writeInputs;
}

function writeTap(w: BitWriter, peer: Peer, tick: number) {
  w.varint(1);
  w.bool(false);
  new InputCodec(peer.client.model.input).write(w, { inputAt: () => ({ run: false, tap: true }) }, tick, tick);
}

function offer(peer: Peer, tick: number, bytes: Uint8Array) {
  const write = (w: BitWriter) => {
    w.varint(tick);
    w.varint(bytes.length);
    w.bytes(bytes);
    w.varint(0);
  };
  peer.client.driver.end.channel.send(message(Topic.bundles, "An offer", write));
}

describe.each(MODES)("bad input in %s", (mode) => {
  const game = walker({ mode });
  function room(seed = 1) {
    const party = new Party(game, { rttMs: 20 }, seed);
    const [host, bad, bystander] = party.seat({}, {}, {});
    const { heldInputs } = bystander.client.stats();
    const expectCalm = () => {
      expect([party.agrees(host, bystander), bystander.desyncs, bystander.baselines.length]).toEqual([true, [], 1]);
      expect([bystander.client.stats().heldInputs, party.player(bystander).taps]).toEqual([heldInputs, 0]);
      expect(bystander.client.driver.end.dropped).toMatchObject({ malformed: 0, unexpected: 0 });
    };
    return { party, host, bad, bystander, expectCalm };
  }

  test("inputs far in the future are ignored and counted", () => {
    const { party, bad, expectCalm } = room();
    for (const ahead of [150, 1e6]) sendInputs(bad, (w) => writeTap(w, bad, party.tick + ahead));
    sendInputs(bad, (w) => writeTap(w, bad, 2 ** 40));
    party.run(3000);
    expect(party.server.dropped).toMatchObject({ unexpected: 2, malformed: 1 });
    expect(party.player(bad).taps).toBe(0);
    expectCalm();
  });

  test("an input names no seat, so whatever a peer adds to one, only its own player acts", () => {
    const { party, host, bad, expectCalm } = room();
    sendInputs(bad, (w) => {
      writeTap(w, bad, party.tick + 30);
      // As a sequencer passes on the inputs of seats 0 and 2.
      for (const seat of [0, 2]) {
        w.varint(seat + 1);
        writeTap(w, bad, party.tick + 30);
      }
    });
    party.run(1000);
    expect([party.player(host).taps, party.player(bad).taps]).toEqual([0, 1]);
    expectCalm();
  });

  test("a spectator's inputs are ignored and counted", () => {
    const { party, expectCalm } = room();
    const [spectator] = party.seat({ options: { spectator: true } });
    sendInputs(spectator, (w) => writeTap(w, spectator, party.tick + 30));
    party.run(1000);
    expect(party.server.dropped.unexpected).toBe(1);
    expect(party.match.current!.state.players).toMatchObject([{ taps: 0 }, { taps: 0 }, { taps: 0 }]);
    expectCalm();
  });

  test("a bundle with another seat's input, offered outside a handover, is ignored and counted", () => {
    const { party, host, bad, expectCalm } = room();
    const { current, journal } = party.match;
    const forged = Object.create(current!, {
      moves: { value: current!.moves.map(({ seat }) => ({ seat, input: { run: false, tap: true } })) },
    });
    const w = new BitWriter();
    new BundleCodec(bad.client.model).write(w, forged, journal.at(party.tick - 1)!, {
      heldSeats: 0,
      hash: 0,
      identities: [],
    });
    for (const ahead of seeds(5)) offer(bad, party.tick + ahead, w.finish());
    bad.client.send("say", { n: 1, text: "" });
    party.run(1000);
    expect(party.server.dropped.unexpected).toBeGreaterThan(0);
    expect(host.heard("said")).toHaveLength(1);
    expectCalm();
  });

  test("a malformed bundle offered in a handover is counted, and the handover goes on", () => {
    const { party, host, bad, bystander } = room();
    const [slow] = party.seat({});
    bad.mayHost = false;
    slow.clock.pause(2000);
    host.crash(true);
    party.run(1500);
    expect(party.match.authority.isHolding).toBe(true);
    offer(bad, party.tick + 1, Uint8Array.of(255, 255, 255, 255));
    party.untilHost(2, bad, bystander, slow);
    party.run(1000);
    expect([party.server.dropped.malformed, party.agrees(bad, bystander, slow), party.reports]).toEqual([1, true, []]);
  });

  test("requests for repair and reports of desyncs are bounded, however many a peer sends", () => {
    const { party, bad, expectCalm } = room();
    const { channel } = bad.client.driver.end;
    const sendState = vi.spyOn(bad.connection.downlink, "sendState");
    for (const _ of seeds(100)) {
      channel.send(message(Topic.repair, "A request", (w) => w.varint(2 ** 50)));
      channel.send(desyncMessage({ tick: 1, field: null, explanation: "" }));
      party.run(20);
    }
    expect(sendState.mock.calls.length).toBeOneOf([3, 4]);
    expect(party.reports.length).toBeLessThanOrEqual(6);
    expectCalm();
  });

  test("a malformed baseline is ignored and counted, and a joiner that is sent one gets another", () => {
    const { party, expectCalm } = room();
    const joiner = party.add();
    party.until(() => party.match.roster.at(3));
    const { downlink } = party.match.roster.at(3)!.connection!;
    downlink.sendState = (packet, nowMs) => {
      delete (downlink as any).sendState;
      downlink.sendState(packet.slice().fill(255, 5), nowMs);
    };
    party.run(1500);
    expect([joiner.client.driver.end.dropped.malformed, joiner.baselines.length]).toEqual([1, 1]);
    expect(party.agrees(joiner)).toBe(true);
    expectCalm();
  });

  test("a repair that lacks a player of the ticks after it is ignored", () => {
    const { party, bad, expectCalm } = room();
    const { model } = bad.client;
    const tick = adoptTick(model, new Tick(model), party.match.journal.at(party.tick - 5)!);
    tick.state.players.pop();
    const seats = new Map(seeds(2).map((n) => [n - 1, { identity: "", joinTick: 0, commands: 0 }]));
    const forged = baselinePacket(model, bad.connection.session, {
      tick,
      lineage: 0,
      seats,
      repair: { evidence: undefined },
    });
    bad.connection.downlink.sendState(forged, party.clock.now());
    party.run(500);
    expect([party.agrees(bad), bad.desyncs]).toEqual([true, []]);
    expectCalm();
  });

  test("a malformed bundle is ignored and counted, and the peer goes on from a good copy", () => {
    const { party, bad, expectCalm } = room();
    const { authority } = party.match;
    const write = authority.write.bind(authority);
    authority.write = (w, connection) => {
      // Each bundle is cut out for bytes that claim an impossible roster.
      const honest = BundleLog.prototype.write;
      if (connection === bad.connection)
        BundleLog.prototype.write = function (into, tick) {
          const bytes = this.at(tick)!;
          into.varint(bytes.length);
          into.bytes(bytes.length > 1 && bytes.length < 4 ? bytes.map(() => 255) : bytes);
        };
      write(w, connection);
      BundleLog.prototype.write = honest;
    };
    party.run(300);
    expect(bad.client.driver.end.dropped.malformed).toBeGreaterThan(10);
    expect(party.tick - bad.follower.confirmedTick).toBeGreaterThan(15);
    authority.write = write;
    party.run(500);
    expect([party.agrees(bad), bad.desyncs]).toEqual([true, []]);
    expectCalm();
  });

  test("a browser host closes a peer that keeps sending bad packets", () => {
    const { party, bad, expectCalm } = room();
    const sendBad = (count: number) => {
      for (const _ of seeds(count)) bad.link.client.send(Uint8Array.of(255));
      party.run(500);
    };
    sendBad(200);
    expect(bad.refusals).toEqual([]);
    sendBad(1);
    expect([bad.refusals, party.server.connections.length]).toEqual([["badPacketsPerMin"], 2]);
    expectCalm();
  });

  test.each(["up", "down"] as const)("mutated packets going %s never throw, and a bystander plays on", (direction) => {
    const kinds = new Set<number>();
    let malformed = 0;
    for (const seed of seeds(25)) {
      const random = createRandom(seed);
      const party = new Party(game, { rttMs: 20 }, seed);
      const [host, bystander] = [party.add(), party.add()];
      party.run(300);
      const bad = party.add();
      for (const [index, peer] of party.peers.entries()) peer.held = restless(seed + index);
      bad.filter = ({ direction: going, bytes }) => {
        if (going !== direction || random() < 0.6) return undefined;
        kinds.add(kindOf(bytes));
        const mutated = mutate(bytes, random);
        party.clock.timer(() => bad.link[going === "up" ? "server" : "client"].onPacket?.(mutated)).at(0);
        return undefined;
      };
      for (const n of seeds(10)) {
        bad.client.send("say", { n, text: "a".repeat(n === 7 ? 2000 : 3) });
        party.run(200);
        if (n % 2 === 0 && bad.client.status !== "closed") bad.client.view();
      }
      if (bad.client.driver.end.isWelcome) bad.client.leave();
      party.run(100);
      malformed += (direction === "up" ? party.server : bad.client.driver.end).dropped.malformed;
      expect([party.agrees(host, bystander), host.desyncs, bystander.desyncs]).toEqual([true, [], []]);
      expect([party.player(host).taps, party.player(bystander).taps, party.tick > 130]).toEqual([0, 0, true]);
    }
    expect(malformed).toBeGreaterThan(100);
    const expected = direction === "up" ? [Kind.hello, Kind.inputs, Kind.goodbye] : [Kind.welcome, Kind.snapshot];
    expect([...kinds]).toEqual(expect.arrayContaining([...expected, Kind.fragment]));
  });
});
