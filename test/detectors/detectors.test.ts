import { expect, test } from "vitest";
import { SkewTrend } from "../../src/lab/judge/detectors/skew-trend.js";
import { playOut } from "../../src/lab/match/run-match.js";
import { Stage } from "../../src/lab/match/stage.js";
import { AnomalyTally, unwatched } from "../../src/lab/results/anomalies.js";
import { createRandom } from "../../src/math/random.js";
import { checkDetectors } from "../../src/project/config/detectors.js";
import { load, walkerFiles } from "./support.js";

const CLEAN = { stall: 0, frozenDrain: 0, heldKey: 0, oscillation: 0, rotation: 0, skewGrowth: 0 };
const MODES = ["server", "lockstep", "rollback"];
const STOP = "if (sec > 3) input.dx = 0;";
const DRAIN = "for (const player of players) player.hp--;";
const WALL = "player.x = Math.min(player.x, 6);";
const SWAY = "input.dx = Math.floor(tick / 6) % 2 ? 1 : -1;";

async function play(parts, options = {}, meddle = (_stage) => {}) {
  const { program, spec } = await load(walkerFiles(parts), options);
  const stage = await Stage.create(program, spec);
  meddle(stage);
  return playOut(stage);
}

test.each([
  ["walking and turning is clean", {}, {}],
  ["a bot that stops for good is one stall", { bot: STOP }, { stall: 1 }],
  ["two stops are two stalls", { bot: "if (sec % 10 > 3) input.dx = 0;" }, { stall: 2 }],
  ["a short stop is no stall", { bot: "if (sec % 10 > 6) input.dx = 0;" }, {}],
  [
    "a project's threshold makes it one",
    { bot: "if (sec % 10 > 6) input.dx = 0;", more: "thresholds: { stallSec: 2 }" },
    { stall: 2 },
  ],
  ["an intended rest is neither stall nor drain", { bot: STOP, step: DRAIN, more: "rests: () => true" }, {}],
  [
    "a brief excuse does not split a stall in two",
    { bot: STOP, more: "rests: (_, { world }) => Math.abs(world.ticks - 220) < 10" },
    { stall: 1 },
  ],
  [
    "losing health while standing is a frozen drain",
    { bot: "if (sec > 16) input.dx = 0;", step: DRAIN },
    { frozenDrain: 1 },
  ],
  ["losing health on the move is not", { step: DRAIN }, {}],
  ["losing health in a fight is not", { bot: STOP, step: DRAIN, more: "fights: () => true" }, {}],
  ["walking into a wall is a held key", { move: WALL }, { heldKey: 1, stall: 1 }],
  ["a fight is no excuse for a held key", { move: WALL, more: "fights: () => true" }, { heldKey: 1 }],
  ["swaying on the spot is one oscillation", { bot: SWAY }, { oscillation: 1 }],
  ["dodging in a fight is not", { bot: SWAY, more: "fights: () => true" }, {}],
  ["a long patrol is not", { bot: "input.dx = Math.floor(sec / 2) % 2 ? 1 : -1;" }, {}],
  ["being put back again and again is oscillation", { move: "if (player.x > 1.5) player.x = 0;" }, { oscillation: 1 }],
  [
    "teleports are neither oscillation nor rotation",
    { move: "if (player.x > 1.5) { player.x = 0; player.angle += 2; ctx.teleport(player); }" },
    {},
  ],
  ["a turn that is applied twice is one rotation", { move: "player.angle += input.turn / 10;" }, { rotation: 1 }],
  ["being spun by step is not", { step: "for (const player of players) player.angle += 1;" }, {}],
])("%s", async (_, parts, expected) => {
  const { anomalies } = await play(parts);
  expect(anomalies.counts).toEqual({ ...CLEAN, ...expected });
  expect(Object.keys(anomalies.first).sort()).toEqual(Object.keys(expected).sort());
});

test("an episode is placed by tick and seat, and play is summed over players", async () => {
  const { anomalies, faults } = await play({ move: "if (player.seat === 1) player.x = 0;" }, { players: 2 });
  expect(anomalies.first.stall).toEqual({ seat: 1, tick: expect.closeTo(105, -1.5) });
  expect(anomalies.playSec).toBeCloseTo(40, 0);
  expect(faults).toEqual([]);
});

test.each(MODES)("in %s, the inputs that stand in for an absent player raise no alarm", async (mode) => {
  const { anomalies, seats } = await play(
    { step: DRAIN, graceMs: 60_000 },
    { mode, players: 2, seconds: 30 },
    (stage) => stage.clock.timer(() => stage.clients[1].network.cut("up", 9000)).at(6000),
  );
  expect(seats[1].counts.seatedTicks).toBeGreaterThan(590);
  expect(seats[1].inputs.filled).toBeGreaterThan(80);
  expect(anomalies.counts).toEqual(CLEAN);
});

test("a detector that lacks a reader reports null", async () => {
  const { anomalies } = await play({ readers: "position: (player) => player," });
  expect(anomalies.counts).toEqual({ ...CLEAN, frozenDrain: null, heldKey: null, rotation: null });
});

test.each([
  ["rests: () => { throw new Error('oops'); }", /^detectors\.rests threw .*oops/],
  ["position: () => ({ x: NaN })", /^detectors\.position threw .*an x of NaN/],
  ["heading: () => undefined", /^detectors\.heading threw .*undefined/],
])("the reader %s is a finding, and the match goes on", async (more, message) => {
  const { anomalies, faults, ticks } = await play({ more });
  expect(faults).toMatchObject([{ kind: "threw", message: expect.stringMatching(message) }]);
  expect([ticks, anomalies.counts.stall]).toEqual([400, null]);
});

test("a reader cannot change the match", async () => {
  const meddling = await play({
    more: "health: (player) => (player.hp = 1), asksToTurn: (input) => (input.dx = 0) + 1",
  });
  expect(meddling.digest).toBe((await play({})).digest);
});

test.each([
  [1, true],
  [0, false],
])("with a client's measured skew drifting by %i ms in 100, skew growth is %s", async (drift, grows) => {
  const { anomalies } = await play({}, {}, ({ judge, clock }) => {
    const { listener } = judge.clients[0];
    const { measured } = listener;
    listener.measured = (rttMs, skewMs, delayMs) => measured(rttMs, skewMs + (drift * clock.now()) / 100, delayMs);
  });
  expect(anomalies.counts.skewGrowth).toBe(Number(grows));
});

test.each([
  ["a steady rise", true, (sec) => sec, 4],
  ["a steady fall", true, (sec) => -sec, 4],
  ["a rise of less than a tick", false, (sec) => sec / 10, 0],
  ["a rise that is lost in its noise", false, (sec) => sec / 4, 100],
  ["a skew that closes", false, (sec) => 120 - sec, 4],
  ["an outage near the end", false, (sec) => (sec > 112 ? 900 : 0), 4],
])("for %s, skew growth is %s", (_, grows, skewAt, noiseMs) => {
  const [trend, random] = [new SkewTrend(), createRandom(1)];
  for (let sec = 0; sec < 120; sec += 0.05) trend.add(sec, skewAt(sec) + noiseMs * (random() - 0.5));
  expect(trend.grew(1000 / 60, 10)).toBe(grows);
  expect(trend.grew(1000 / 60, 200)).toBeNull();
});

test("a cell's rate is over the play that its detector looked at", () => {
  const tally = new AnomalyTally();
  const { counts } = unwatched();
  tally.add({ playSec: 600, counts, first: {} }, 1);
  tally.add({ playSec: 30, counts: { ...counts, stall: 0 }, first: {} }, 2);
  tally.add({ playSec: 90, counts: { ...counts, stall: 3 }, first: { stall: { tick: 7, seat: 1 } } }, 3);
  expect(tally.toAnomalies()).toEqual({
    ...counts,
    stall: { count: 3, perMin: 1.5, example: { seed: 3, tick: 7, seat: 1 } },
  });
});

test.each([
  [{ positon: () => 0 }, /no key "positon".*position/],
  [{ health: "hp" }, /detectors\.health is "hp"\. It must be a function/],
  [{ thresholds: { stalSec: 1 } }, /no key "stalSec".*stallSec/],
  [{ thresholds: { stallSec: 0 } }, /stallSec is 0\. It must be a number above 0/],
  [{ thresholds: { oscillationSec: 61 } }, /up to 60/],
  [[], /must be an object/],
])("the config %j is refused", (value, message) => {
  expect(() => checkDetectors(value)).toThrow(message);
});
