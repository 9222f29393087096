import { defineGame, t } from "tickproof";
import { describe, expect, test } from "vitest";
import { modelOf } from "../../src/game/model.js";
import { SnapshotEncoder } from "../../src/netcode/snapshots/snapshot-encoder.js";
import { Fragments } from "../../src/netcode/wire/fragments.js";
import { InputCodec } from "../../src/netcode/wire/input-codec.js";
import { MAX_UP_BYTES, readKind, SESSION_BITS } from "../../src/netcode/wire/protocol.js";
import { ReliableChannel } from "../../src/netcode/wire/reliable.js";
import { SequenceWindow } from "../../src/netcode/wire/sequence-window.js";
import { BitReader, BitWriter } from "../../src/schema/bits.js";
import { Tick } from "../../src/simulate/tick.js";
import { MODES, Party } from "../peers/party.js";
import { Room, walker } from "../support/wired.js";
import { edges, upTo, wide } from "./support.js";

const KIB = 1024;
const STREAM = { rttMs: 20, ordered: true };
const walkerWith = (parts, netcode = {}, seats?) => defineGame({ ...walker(netcode, seats), ...parts });
const said = ({ events }) => events.filter(({ name }) => name === "said");
const dropsOf = (...ends) => ends.flatMap(({ dropped }) => Object.keys(dropped).filter((reason) => dropped[reason]));

/** A world that takes a few bytes more than this on the wire. */
function bulky(bytes, netcode = {}) {
  const pages = upTo(Math.ceil(bytes / (64 * KIB))).map((page) => wide(Math.min(64 * KIB, bytes - page * 64 * KIB)));
  const world = t.struct({ pages: t.list(t.string(32 * KIB), 300) });
  return walkerWith({ world, setup: () => ({ pages }), step() {} }, netcode);
}

/** One guest, in a room whose step does this on tick 20. */
function stepping(act, parts = {}) {
  const room = new Room(walkerWith({ ...parts, step: (_state, ctx) => ctx.tick === 20 && act(ctx) }), {
    network: STREAM,
  });
  const guest = room.add();
  room.run(600);
  return guest;
}

function sendsState(bytes, netcode) {
  const game = defineGame({ ...bulky(bytes, netcode), tickRate: 1 });
  const room = new Room(game, { network: STREAM, explain: false });
  const guest = room.add({ isChecked: false });
  while (guest.end.tick < 0 && room.clock.now() < 30_000) room.run(100);
  expect(guest.end.state.world.pages.join("").length).toBe(bytes / 2);
}

function piecesOf(sender, bytes) {
  const pieces = [];
  sender.send({ send: (packet) => pieces.push(packet.slice()) }, 0, new Uint8Array(bytes));
  return pieces;
}

function take(receiver, piece) {
  const r = new BitReader();
  readKind(r, piece);
  r.bits(SESSION_BITS);
  return receiver.receive(r);
}

const MAX_STATE_BYTES = 16 * 1024 * KIB;

edges([
  [
    "a command",
    (bytes) => {
      const room = new Room(walkerWith({ step: (_, { commands, emit }) => commands.length > 0 && emit("left") }));
      const guest = room.add();
      guest.end.command("say", { n: 0, text: wide(bytes) });
      room.run(600);
      expect(guest.events.at(-1).name).toBe("left");
    },
    [16 * KIB - 6],
    [16 * KIB - 4],
    'The command "say" takes 16385 bytes, and the limit is 16384. Split it up.',
  ],
  [
    "an event",
    (bytes) => expect(said(stepping((ctx) => ctx.emit("said", { n: 0, text: wide(bytes) })))).toHaveLength(1),
    [16 * KIB - 8],
    [16 * KIB - 6],
    'The event "said" takes 16386 bytes',
  ],
  [
    "an outcome",
    (bytes) => expect(stepping((ctx) => ctx.end(wide(bytes)), { outcome: t.string(9000) }).endings).toBe(1),
    [16 * KIB - 4],
    [16 * KIB - 2],
    "The outcome takes 16386 bytes",
  ],
  ["a whole state", sendsState, [MAX_STATE_BYTES - 2 * KIB], [MAX_STATE_BYTES], "declare the large data as derived"],
  [
    "a state that is sent thing by thing",
    (bytes) => sendsState(bytes, { remotes: "predict" }),
    [MAX_STATE_BYTES - 2 * KIB],
    [MAX_STATE_BYTES],
    "declare the large data as derived",
  ],
  [
    "a client's pieced packet",
    (bytes) => {
      const receiver = new Fragments(MAX_UP_BYTES);
      const taken = piecesOf(new Fragments(0), bytes).map((piece) => take(receiver, piece));
      expect(taken.at(-1).length).toBe(bytes);
    },
    [1201, 64 * KIB],
    [64 * KIB + 1, 65 * KIB],
    "does not fit",
  ],
  [
    "an input's number",
    (number) => {
      const [codec, w, r] = [new InputCodec(modelOf(walker()).input), new BitWriter(), new BitReader()];
      codec.write(w, { inputAt: () => ({ run: true, tap: false }) }, number, number);
      r.reset(w.finish());
      codec.read(r, 0);
      expect(codec.newest).toBe(number);
    },
    [2 ** 31 - 1],
    [2 ** 31],
    "out of range",
  ],
]);

test("a packet of 1,200 bytes goes whole and is read, and one of 1,201 goes in pieces or is dropped", () => {
  const room = new Room(walker());
  const { connection, end } = room.join();
  const fates = [1200, 1201].map((bytes) => {
    end.receive(new Uint8Array(bytes), 0);
    const dropped = room.server.end.receive(connection, new Uint8Array(bytes), 0);
    return [piecesOf(new Fragments(0), bytes).length, dropped, end.dropped.oversized];
  });
  expect(fates).toEqual([
    [1, "otherSession", 0],
    [2, "oversized", 1],
  ]);
});

test.each([
  [4, 2000],
  [5, undefined],
])("of %i pieced packets that interleave, the oldest comes to %s bytes", (count, bytes) => {
  const [sender, receiver] = [new Fragments(0), new Fragments(MAX_UP_BYTES)];
  const packets = upTo(count).map(() => piecesOf(sender, 2000));
  for (const [first] of packets) take(receiver, first);
  expect(take(receiver, packets[0][1])?.length).toBe(bytes);
});

test("a packet may be overtaken by 255 others", () => {
  const window = new SequenceWindow();
  window.mark(1000);
  expect([window.isNew(1000 - 255), window.isNew(1000 - 256)]).toEqual([true, false]);
});

test("a burst of 1,024 packets is read, and then 48 a tick", () => {
  const room = new Room(walker());
  const { end } = room.server;
  const connection = end.open({ send() {}, close() {}, backlogBytes: 0 });
  const read = () => upTo(2000).filter(() => end.receive(connection, new Uint8Array(1201), 0) !== "flood").length;
  expect([read(), end.tick(0), read()]).toEqual([1024, undefined, 48]);
});

test("a player's ninth command of a tick waits", () => {
  const room = new Room(walker());
  const guest = room.join();
  for (const n of upTo(9)) guest.end.command("say", { n, text: "" });
  room.run(500);
  const ticks = said(guest).map(({ tick }) => tick);
  expect(ticks.map((tick) => tick === ticks[0])).toEqual([...Array(8).fill(true), false]);
});

test("a megabyte of commands waits, and then one throws; past 8 MiB the oldest quarter of events is given up and counted", () => {
  const { end } = new Room(walker()).join();
  const command = () => end.command("say", { n: 0, text: wide(16 * KIB - 6) });
  upTo(64).forEach(command);
  expect(command).toThrow("Send fewer");

  const missedOf = (count) => {
    const [sender, receiver, w, r] = [new ReliableChannel(), new ReliableChannel(), new BitWriter(), new BitReader()];
    for (const _ of upTo(count)) sender.send(new Uint8Array(16 * KIB));
    sender.write(w);
    expect(w.byteLength).toBeLessThan(24 * KIB);
    r.reset(w.finish());
    receiver.read(r, [], 8);
    receiver.accept();
    return receiver.missed;
  };
  expect([missedOf(512), missedOf(513)]).toEqual([0, 128]);
});

test("a client runs 1,024 inputs ahead and no more, and goes on once they are acknowledged", () => {
  const room = new Room(walkerWith({ tickRate: 400 }), { explain: false });
  const guest = room.add({ isChecked: false });
  room.run(200);
  guest.link.cut("up", 3200);
  room.run(3100);
  expect([guest.pending, guest.end.wantsInput]).toEqual([1024, false]);
  room.run(1000);
  expect([guest.end.wantsInput, guest.lines.length, dropsOf(room.server.end)]).toEqual([true, 1, []]);
});

test("64 snapshots serve as baselines", () => {
  const model = modelOf(walker());
  const encoder = new SnapshotEncoder(model);
  for (const tick of upTo(100)) encoder.take(new Tick(model).begin(tick), 0);
  expect(upTo(100).filter((tick) => encoder.history.at(tick))).toHaveLength(64);
});

test.each([
  [4900, 1],
  [5100, 2],
])("after %i ms of silence a client is on link %i", (silenceMs, links) => {
  const room = new Room(walker());
  const guest = room.join();
  for (const direction of ["up", "down"] as const) guest.link.cut(direction, silenceMs);
  room.run(silenceMs + 500);
  expect([guest.lines.length, guest.end.isWelcome]).toEqual([links, true]);
});

test.each([
  [4900, true],
  [5300, false],
])("at a round trip of %i ms a client gets in: %s", (rttMs, getsIn) => {
  const room = new Room(walkerWith({ tickRate: 10 }), { network: { rttMs } });
  const guest = room.add();
  room.run(20_000);
  expect(guest.snapshots > 0).toBe(getsIn);
});

test("256 players get seats, and one more is refused", () => {
  const room = new Room(walkerWith({ tickRate: 5 }, {}, { min: 256, max: 256 }), { explain: false });
  const guests = upTo(257).map(() => room.add({ isChecked: false }));
  guests[255].held = { run: true };
  room.run(1000);
  expect(guests.flatMap(({ refusals }) => refusals)).toMatchObject([{ reason: "full" }]);
  expect([guests[0].end.state.players.length, room.player(255).x > 0]).toEqual([256, true]);
});

test("the largest join, input and command together get through, within the limits on packets", () => {
  const text = t.string(8180);
  const room = new Room(walkerWith({ join: t.struct({ text }), input: t.struct({ run: t.bool(), text }) }));
  room.model.resolveJoin = () => ({ text: wide(16_360) });
  const guest = room.add();
  guest.held = { run: true, text: wide(16_360) };
  guest.end.command("say", { n: 0, text: wide(16_360) });
  room.run(600);
  expect([room.player(0).x > 20, said(guest).length, dropsOf(room.server.end)]).toEqual([true, 1, []]);
});

test("at 1,000 ticks a second, large commands keep a client under a server's 3,000 packets a second", () => {
  const room = new Room(walkerWith({ tickRate: 1000 }), { explain: false });
  const guest = room.add({ isChecked: false });
  room.run(200);
  const { packets } = guest.link.stats.up;
  for (const n of upTo(20)) guest.end.command("say", { n, text: wide(n % 2 === 0 ? 8000 : 16_000) });
  room.run(500);
  expect(said(room).length).toBeGreaterThan(4);
  expect(guest.link.stats.up.packets - packets).toBeLessThan(1500);
});

test.each(["server", ...MODES])("at one tick a second in %s, a key, a tap and a command all act", (mode) => {
  const room = new Room(walkerWith({ tickRate: 1 }, { mode }), { explain: false });
  const guest = room.add({ isChecked: false });
  guest.held = { run: true };
  room.run(10_000);
  const { x } = room.player(0);
  guest.pressed = { tap: true };
  guest.end.command("say", { n: 1, text: wide(16_000) });
  room.run(10_000);
  expect([room.player(0), said(guest).length, guest.lines.length]).toEqual([{ seat: 0, x: x + 10, taps: 1 }, 1, 1]);
});

describe("between peers", () => {
  const slow = (mode = "lockstep", seats?) => walkerWith({ tickRate: 10 }, { mode }, seats);

  test("a host takes 8 spectators and 32 links", () => {
    const party = new Party(slow());
    party.seat({});
    const spectators = upTo(9).map(() => party.add({ options: { spectator: true } }));
    party.run(1000);
    expect(spectators.flatMap(({ refusals }) => refusals)).toEqual(["full"]);
    const closes = upTo(33 - party.server.connections.length).map(() => {
      let isClosed = false;
      party.host.hosting.onGuest({ send() {}, close: () => (isClosed = true), backlogBytes: 0 }, "silent");
      return isClosed;
    });
    expect([party.server.connections.length, closes.filter(Boolean)]).toEqual([32, [true]]);
  });

  test("eight players' largest commands all run, in one tick or several", () => {
    const party = new Party(slow("rollback", { min: 1, max: 8 }));
    const peers = party.seat(...upTo(8).map(() => ({})));
    for (const { client } of peers) client.send("say", { n: 0, text: wide(16 * KIB - 6) });
    party.run(1000);
    expect([peers.map((peer) => said(peer).length), party.agrees(...peers)]).toEqual([Array(8).fill(8), true]);
  });

  test("a megabyte of a peer's commands waits, and then send throws", () => {
    const [{ client }] = new Party(slow()).seat({});
    const send = () => client.send("say", { n: 0, text: wide(16 * KIB - 6) });
    upTo(64).forEach(send);
    expect(send).toThrow("Send fewer");
  });

  const joins = (bytes, rttMs) => {
    const party = new Party(defineGame({ ...bulky(bytes, { mode: "lockstep" }), tickRate: 20 }), { rttMs });
    const host = party.add();
    party.run(500);
    const guest = party.add();
    party.until(() => host.refusals.length > 0 || (guest.baselines.length > 0 && party.agrees(guest)), 15_000);
    return host.refusals;
  };

  test("a state of 4 MiB reaches a joiner, and one over 16 MiB stops the match", () => {
    expect([joins(4096 * KIB, 10), joins(MAX_STATE_BYTES, 10)]).toEqual([[], ["error"]]);
  });

  test("at 200 ms and 20 ticks a second, a state of 200 KiB reaches a joiner", () => {
    expect(joins(200 * KIB, 200)).toEqual([]);
  });

  test.each([
    [1800, true],
    [2100, false],
  ])("at a round trip of %i ms, a held key acts: %s", (rttMs, acts) => {
    const party = new Party(walkerWith({ tickRate: 20 }, { mode: "lockstep" }), { rttMs });
    const [, guest] = party.seat({}, {});
    guest.held = { run: true };
    party.run(10_000);
    expect(party.player(guest).x > 0).toBe(acts);
  });

  test.each([
    [7000, 1],
    [8200, 2],
  ])("a peer that is away for %i ms has been sent %i whole states", (awayMs, baselines) => {
    const party = new Party(slow(), { rttMs: 20 });
    const [, guest] = party.seat({}, {});
    guest.clock.pause(awayMs);
    party.run(awayMs + 3000);
    expect([guest.baselines.length, party.agrees(guest)]).toEqual([baselines, true]);
  });

  test.each([
    [1800, 1],
    [2600, 0],
  ])("a tap that is held up for %i ms acts %i times", (cutMs, taps) => {
    const party = new Party(slow(), { rttMs: 20 });
    const [, guest] = party.seat({}, {});
    guest.link.cut("up", cutMs);
    guest.client.press({ tap: true });
    party.run(5000);
    expect(party.player(guest).taps).toBe(taps);
  });
});
