import { describe, expect, test } from "vitest";
import { modelOf } from "../../src/game/model.js";
import { defineGame, t } from "../../src/index.js";
import { Recorder } from "../../src/recording/recorder.js";
import { Recording } from "../../src/recording/recording.js";
import { NETWORKS } from "../../src/transport/simulated/network.js";
import { MODES, Party, restless } from "../peers/party.js";
import { engineGame } from "../support/engine.js";
import { Table } from "../support/table.js";
import { Room } from "../support/wired.js";

const savedOf = (state) => state.world.physics.engine;
const match = { moveSeed: 1, stepSeed: 2, settings: {} };

describe("in server mode", () => {
  test("it stays live, is saved only on keyframes, is never sent, and is freed when the room stops", () => {
    const { game, ledger } = engineGame({}, { cells: 25_000 });
    const room = new Room(game);
    const guest = room.join();
    room.run(5000);
    expect(ledger).toMatchObject({ loads: 0, saves: 1 + Math.floor(room.tick / 32) });
    expect(ledger.live.size).toBe(1);
    expect(guest.end.follower.state.world).toEqual({ x: expect.any(Number), physics: { engine: null } });
    expect(guest.link.stats.down.bytes).toBeLessThan(5000);
    room.server.stop();
    expect(ledger.live.size).toBe(0);
  });
});

describe("a past tick's bytes", () => {
  const play = (ticks: number) => {
    const { game, ledger } = engineGame();
    const table = new Table(game, 2);
    const recorder = new Recorder({ model: table.model, match, keepSec: 6 });
    const seen = [];
    while (seen.length < ticks) {
      let tick;
      table.run((one) => {
        tick = one;
        for (const seat of [0, 1]) one.addMove(seat, one.number, { run: (one.number * (seat + 2)) % 7 < 3 });
      });
      recorder.addTick(tick);
      const [object] = ledger.live;
      seen.push({ saved: savedOf(table.state), cells: [...object.cells] });
    }
    return { table, ledger, recorder, seen };
  };
  const cellsOf = (saved) => [...new Int32Array(saved.bytes().slice().buffer)];

  test("are made again from a keyframe, on a copy that is then freed", () => {
    const { ledger, seen } = play(150);
    expect(seen.filter(({ saved }) => saved.held).length).toBe(5);
    for (const { saved, cells } of seen.toReversed()) expect(cellsOf(saved)).toEqual(cells);
    expect(ledger.live.size).toBe(1);
  });

  test("come out of a recording, which holds them once in 5 s", () => {
    const { table, recorder, seen } = play(900);
    const read = Array.from(new Recording(recorder.finish()).entries(table.model), ({ tick }) => savedOf(tick.state));
    expect([read.length, read.filter((saved) => saved.held).length]).toEqual([600, 2]);
    for (const index of [599, 0, 1, 150, 151, 299, 300, 420])
      expect(cellsOf(read[index])).toEqual(seen[300 + index].cells);
  });
});

describe.each(MODES)("in %s", (mode) => {
  const start = () => {
    const { game, ledger } = engineGame({ mode });
    const party = new Party(game, NETWORKS.wifi);
    const peers = party.seat({}, {});
    for (const [seat, peer] of peers.entries()) peer.held = restless(seat + 1);
    party.run(1500);
    return { party, peers, ledger };
  };

  test("peers and a late joiner agree, each holds one object, and all are freed", () => {
    const { party, peers, ledger } = start();
    // Each peer has loaded its first state, and only a rollback loads another.
    if (mode === "lockstep") expect(ledger.loads).toBe(2);
    const [late] = party.seat({});
    expect([party.agrees(...peers, late), party.reports, ledger.live.size]).toEqual([true, [], 4]);
    for (const peer of [late, ...peers.toReversed()]) peer.client.leave();
    party.run(500);
    expect(ledger.live.size).toBe(0);
  });

  test("a difference that only the engine holds is found by its hash, named and repaired", () => {
    const { party, peers, ledger } = start();
    const { game, ledger: own } = engineGame({ mode });
    const [odd] = party.seat({ game });
    party.until(() => {
      for (const object of own.live) object.cells[3] = 7;
      return odd.desyncs.length > 0;
    });
    party.run(2000);
    expect(odd.desyncs[0]).toMatchObject({ field: "world.physics.engine" });
    expect([party.agrees(...peers, odd), ledger.live.size, own.live.size]).toEqual([true, 3, 1]);
  });

  test("bytes that do not load are dropped, and the joiner takes the next", () => {
    const { party, peers } = start();
    const { game, ledger } = engineGame({ mode });
    ledger.refusesLoad = true;
    const late = party.add({ game });
    party.run(2000);
    expect([late.follower.confirmedTick, party.agrees(...peers)]).toEqual([-1, true]);
    ledger.refusesLoad = false;
    party.run(2000);
    expect(party.agrees(...peers, late)).toBe(true);
  });

  test("a new host carries on from its own copy", () => {
    const { party, peers } = start();
    const [third] = party.seat({});
    peers[0].crash(true);
    party.untilHost(2, peers[1], third);
    party.run(2000);
    expect([party.agrees(peers[1], third), party.reports]).toEqual([true, []]);
  });
});

describe("mistakes", () => {
  const methods = { save: () => new Uint8Array(1), load: () => ({}) };
  const gameWith = (world, rest = {}) =>
    defineGame({
      name: "x",
      tickRate: 30,
      seats: { min: 1, max: 1 },
      input: t.struct({}),
      player: t.struct({}),
      world: t.struct(world),
      setup: () => ({ sim: {} }),
      spawn: () => ({}),
      move() {},
      ...rest,
    });

  test.each([
    [{ sim: t.list(t.opaque(methods), 2) }, {}, /must be a field of the world/],
    [{ sim: t.optional(t.opaque(methods)) }, {}, /must be a field of the world/],
    [{}, { player: t.struct({ sim: t.opaque(methods) }) }, /must be a field of the world/],
    [{ sim: t.opaque({ save: methods.save }) }, {}, /the load of world.sim must be a function/],
    [{ sim: t.opaque({ ...methods, fre() {} }) }, {}, /has no option "fre".*free/],
    [{ sim: t.opaque(undefined) }, {}, /t.opaque of world.sim must be an object with save, load, free/],
  ])("a definition is refused: %#", (world, rest, message) => {
    expect(() => modelOf(gameWith(world, rest))).toThrow(message);
  });

  test.each([
    [{ save: () => "text" }, {}, /the save of world.sim returned "text". Return a Uint8Array/],
    [{ save: () => new Uint8Array(2 ** 24 + 1) }, {}, /gave 16777217 bytes, and the limit is 16777216/],
    [{}, { setup: () => ({}) }, /setup threw .*world.sim is a t.opaque, and must hold its object/],
    [{}, { step: ({ world }) => void Object.assign(world, { sim: null }) }, /step threw .*must hold its object/],
  ])("a match ends with the cause: %#", (own, rest, message) => {
    expect(() => new Table(gameWith({ sim: t.opaque({ ...methods, ...own }) }, rest), 1)).toThrow(message);
  });
});
