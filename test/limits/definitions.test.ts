import { defineMetrics, derived, InputLatch, InputQueue, Predictor, SimulatedLink, t, VirtualClock } from "tickproof";
import { expect, test } from "vitest";
import { InputSampler } from "../../src/client/input/input-sampler.js";
import { modelOf } from "../../src/game/model.js";
import { MachineClock } from "../../src/kit/machine-clock.js";
import { BitReader, BitWriter } from "../../src/schema/bits.js";
import { compile } from "../../src/schema/compile.js";
import { Sightlines } from "../../src/simulate/visibility/sightlines.js";
import { checkNetwork } from "../../src/transport/simulated/network.js";
import { gameWith } from "../game/support.js";
import { watched } from "../metrics/support.js";
import { Table } from "../support/table.js";
import { edges, keyed, upTo } from "./support.js";

/** Expects a value to fit its schema as it is, and to come back from the wire. */
function carries(schema, value) {
  const [ops, w, r, faults] = [compile(schema), new BitWriter(), new BitReader(), []];
  ops.encode(w, ops.settle(ops.create(), value, faults), ops.create());
  r.reset(w.finish());
  expect([JSON.stringify(ops.decode(r, ops.create(), ops.create())) === JSON.stringify(value), faults]).toEqual([
    true,
    [],
  ]);
}

const nested = (depth, leaf, wrap) => upTo(depth - 1).reduce((inner) => wrap({ inner }), leaf);
const deep = (depth) => nested(depth, t.bool(), t.struct);
const LENGTHS = [[1, 65_536], [0, 65_537], "1 to 65536"] as const;
const lastOf = (members) => carries(t.enum(members), members.at(-1));
/** A struct, and strings that bring it to this many values. */
const holding = (values) => t.struct({ ...keyed(255, t.string(65_536)), rest: t.string(values - 255 * 65_536 - 1) });

edges([
  ["t.int's range", (max) => carries(t.int(-1, max - 1), max - 1), [2 ** 32 - 1], [2 ** 32], "32 bits"],
  ["t.fixed's steps", (max) => carries(t.fixed(0, max / 4, 0.25), max / 4), [2 ** 32 - 1], [2 ** 32], "32 bits"],
  ["t.fixed's reach", (max) => carries(t.fixed(max - 9, max, 1), max - 1), [2 ** 40], [2 ** 40 + 1], "nearer 0"],
  ["t.fixed's step", (step) => carries(t.fixed(0, step, step), step), [1e-30, 1e30], [9e-31, 1.1e30], "Use t.f64()"],
  ["t.angle's bits", (bits) => carries(t.angle(bits), -Math.PI), [1, 32], [0, 33], "1 to 32"],
  ["a string's length", (length) => carries(t.string(length), "é".repeat(length)), ...LENGTHS],
  ["a list's length", (length) => carries(t.list(t.int(0, 65_535), length), upTo(length)), ...LENGTHS],
  [
    "a number of entities",
    (max) =>
      carries(
        t.entities(t.struct({}), max),
        upTo(max).map((id) => ({ id })),
      ),
    ...LENGTHS,
  ],
  ["an enum's size", (count) => lastOf(upTo(count).map(String)), ...LENGTHS],
  ["nesting", (depth) => carries(deep(depth), nested(depth, true, Object)), [32], [33], "at most 32 deep"],
  ["a schema's parts", (parts) => t.struct(keyed(parts - 1, t.bool())), [16_384], [16_385], "at most 16384 parts"],
  ["a schema's values", holding, [2 ** 24], [2 ** 24 + 1], "Lower a length"],
]);

const netcode =
  (name, more = {}) =>
  (value) =>
    expect(modelOf(gameWith({ netcode: { ...more, [name]: value } })).netcode[name]).toBe(value);
const option = (name, at, past, more = {}) => [name, netcode(name, more), at, past, `netcode.${name} must be a`];
const largest = (name) => (characters) =>
  gameWith({ [name]: t.struct(keyed(name === "settings" ? 8 : 1, t.string(characters))) });
const peers = (min) => gameWith({ seats: { min, max: 256 }, netcode: { mode: "lockstep" } });

edges([
  ["tickRate", (tickRate) => gameWith({ tickRate }), [1, 1000], [0.99, 1000.01], "from 1 to 1000"],
  ["seats.min", (min) => gameWith({ seats: { min, max: 256 } }), [1, 256], [0, 257], "from 1 to 256"],
  ["seats.max", (max) => gameWith({ seats: { min: 1, max } }), [1, 256], [0, 257], "from 1 to 256"],
  ["seats.min between peers", peers, [8], [9], "Use server mode"],
  ["name", (length) => gameWith({ name: "n".repeat(length) }), [1, 100], [0, 101], "1 to 100 characters"],
  ["version", (length) => gameWith({ version: "v".repeat(length) }), [100], [101], "at most 100 characters"],
  ["kinds of event", (count) => gameWith({ events: keyed(count, t.bool()) }), [1024], [1025], "the limit is 1024"],
  ["kinds of command", (count) => gameWith({ commands: keyed(count, t.bool()) }), [1024], [1025], "the limit is 1024"],
  ["the world's nesting", (depth) => gameWith({ world: deep(depth) }), [31], [32], "is one schema"],
  ["a player's nesting", (depth) => gameWith({ player: deep(depth) }), [30], [31, 32], "is one schema"],
  [
    "the values of all players",
    (max) => gameWith({ seats: { min: 1, max }, player: t.struct({ notes: t.string(65_536) }) }),
    [255],
    [256],
    "with room for 256 players, and it could hold",
  ],
  ["the largest input", largest("input"), [8190], [8191], "input can take 16385 bytes, and the limit is 16384"],
  ["the largest join", largest("join"), [8190], [8191], "join can take 16385 bytes, and the limit is 16384"],
  ["the largest settings", largest("settings"), [65_534], [65_535], "and the limit is 1048576. Lower a length"],
  option("inputRedundancy", [0, 1024], [-1, 1025]),
  option("inputQueueLimit", [1, 1024], [0, 1025]),
  option("snapshotRate", [1, 50], [0.99, 50.01]),
  option("inputDelayTicks", [0, 25], [-1, 26], { mode: "lockstep" }),
  option("maxRollbackTicks", [1, 128], [0, 129], { mode: "rollback" }),
  option("graceMs", [0, 86_400_000], [-1, 86_400_001]),
  option("maxRewindMs", [0, 1000], [-1, 1001]),
  option("maxBytesPerSec", [1000, 1_200_000], [999, 1_200_001]),
]);

const shots = t.entities(t.struct({}), 4096);
const withShots = (rules) => gameWith({ world: t.struct({ shots }), setup: () => ({ shots: [] }), ...rules });
/** Has one rule create this many entities in one call. */
const creating = (rule) => (count) => {
  const create = (...all) => {
    const { world } = all.at(-2);
    for (const _ of upTo(count)) all.at(-1).create(world.shots, {});
    return rule === "spawn" ? { x: 0 } : undefined;
  };
  const table = new Table(withShots({ [rule]: create }), 1);
  if (rule === "move") table.tick();
  if (rule === "leave") table.run((tick) => tick.leaves.push(0));
  expect(new Set(table.state.world.shots.map(({ id }) => id)).size).toBe(count);
};
const emitting = (count) => {
  const step = (_state, { emit }) => upTo(count).forEach(() => void emit("hit", true));
  expect(new Table(gameWith({ events: { hit: t.bool() }, step }), 1).events).toHaveLength(count);
};
const teleporting = (count) =>
  new Table(gameWith({ step: ({ players }, { teleport }) => upTo(count).forEach(() => void teleport(players[0])) }), 1);

edges([
  ...["move", "spawn", "leave"].map((rule) => [`what ${rule} creates`, creating(rule), [2048], [2049], "at most 2048"]),
  ["a tick's events", emitting, [4096], [4097], "Emit one event with a list"],
  ["a tick's teleports", teleporting, [4096], [4097], "More than 4096 teleports"],
]);

const bell = gameWith({ events: { bell: t.bool() }, step: (_state, ctx) => ctx.emit("bell", true) });
const declare = (metrics) => defineMetrics(bell, (m) => ({ a: metrics(m.team.on("bell")) }));
const measure = (metric) =>
  watched(
    bell,
    declare((bells) => ({ b: metric(bells) })),
    1,
  ).collector.result().team;
const itself = (item) => item;

edges([
  ["a number of metrics", (count) => declare((bells) => keyed(count, bells.count())), [512], [513], "may have 512"],
  [
    "a metric's name",
    (length) => declare((bells) => ({ ["n".repeat(length)]: bells.count() })),
    [1, 64],
    [0, 65],
    "1 to 64",
  ],
  [
    "a metric's unit",
    (length) => measure((bells) => bells.count().unit("u".repeat(length))),
    [1, 16],
    [0, 17],
    "1 to 16",
  ],
  ["a metric's key", (length) => measure((bells) => bells.by(() => "k".repeat(length)).count()), [64], [65], "over 64"],
  [
    "a metric's keys",
    (count) =>
      expect(
        Object.keys(
          measure((bells) =>
            bells
              .each(() => upTo(count))
              .by(itself)
              .count(),
          ),
        ),
      ).toHaveLength(count + 1),
    [256],
    [257],
    "over 256 keys",
  ],
  [
    "a metric's distinct values",
    (count) => expect(measure((bells) => bells.each(() => upTo(count)).distinct(itself))["a.b"][0]).toBe(count),
    [65_536],
    [65_537],
    "over 65536",
  ],
]);

const setting = (name, at, past, more = {}) => [
  name,
  (value) => checkNetwork("own", { rttMs: 80, ...more, [name]: value }),
  at,
  past,
  `Network "own": ${name}`,
];

edges([
  setting("rttMs", [0, 10_000], [-1, 10_001]),
  setting("jitterMs", [0, 80], [-1, 81]),
  setting("lossPct", [0, 100], [-1, 100.1]),
  setting("burstPackets", [1, 1000], [0.9, 1001]),
  setting("duplicatePct", [0, 100], [-1, 100.1]),
  setting("stallMs", [0, 60_000], [-1, 60_001], { stallEverySec: 3600 }),
  setting("stallMs", [500], [501], { stallEverySec: 1 }),
  setting("stallEverySec", [0.1, 3600], [0.09, 3601], { stallMs: 0 }),
]);

const queueOf = (limit) => new InputQueue({ bankTicks: 30, limit, apply() {} });
const predicting = (count) => {
  const predictor = new Predictor({ initial: 0, advance: (state) => state + 1 });
  for (const _ of upTo(count)) predictor.predict(0);
  expect(predictor.reconcile(5, 0).settled).toBe(5 + count);
};

edges([
  ["an InputQueue's limit", queueOf, [1, 1024], [0, 1025], "limit must be"],
  ["a Predictor's pending inputs", predicting, [1024], [1025], "1024"],
]);

test("an InputQueue takes a number 1,024 past its acknowledgement, and no further", () => {
  expect([1024, 1025].map((number) => queueOf(1024).receive(number, 0))).toEqual([true, false]);
});

test("derived data keeps 64 results", () => {
  const builds = (count) => {
    let built = 0;
    const level = derived((_seed: number) => built++);
    for (const seed of [...upTo(count), 0]) level(seed);
    return built - count;
  };
  expect([builds(64), builds(65)]).toEqual([0, 1]);
});

test("3 presses of a key wait their turn, and 8 calls of press", () => {
  const model = modelOf(gameWith());
  const [latch, sampler] = [new InputLatch(), new InputSampler(model, undefined)];
  for (const _ of upTo(9)) {
    latch.down("Space");
    latch.up("Space");
    sampler.press({ fire: true });
  }
  const inputs = upTo(10).map(() => [latch.pressed("Space"), sampler.sample(model.player.create()).fire, latch.next()]);
  expect([0, 1].map((source) => inputs.filter((input) => input[source]).length)).toEqual([3, 8]);
});

test("a priority is brought within 0.01 to 100", () => {
  const sight = new Sightlines(modelOf(gameWith()));
  const granted = (given) => sight.priorityOf({ rule: { priority: () => given } }, {}, {});
  expect([Number.NaN, 0.009, 0.011, 99, 101].map(granted)).toEqual([0.01, 0.01, 0.011, 99, 100]);
});

test("256 datagrams wait for a paused receiver", () => {
  const clock = new VirtualClock();
  const serverClock = new MachineClock(clock);
  const link = new SimulatedLink({ clock, serverClock, network: { rttMs: 10 }, seed: 1 });
  let received = 0;
  link.server.onPacket = () => received++;
  serverClock.pause(100);
  for (const _ of upTo(257)) link.client.send(new Uint8Array(1));
  clock.advance(200);
  expect(received).toBe(256);
});
