import { writeFileSync } from "node:fs";
import { inflateSync } from "node:zlib";
import { defineGame, t } from "tickproof";
import { replay } from "tickproof/lab";
import { expect, it } from "vitest";
import { modelOf } from "../../src/game/model.js";
import { excerptOf } from "../../src/lab/inspect/excerpt.js";
import { Recording } from "../../src/recording/recording.js";
import { formatReplay } from "../../src/report/terminal/format-replay.js";
import { writeProject } from "../support/project.js";
import { player, serveInMemory, until } from "./support.js";

/** The game is text, so that a project and the test can both make it. */
const source = ({ step = "", world = "", setup = "", netcode = "" }) => `(() => { let calls = 0; return defineGame({
  name: "ball", tickRate: 20, seats: { min: 1, max: 2 }, netcode: { ${netcode} },
  input: t.struct({ dx: t.int(0, 1) }), player: t.struct({ x: t.int(0, 9999) }),
  world: t.struct({ ball: t.int(0, 99999), ${world} }),
  setup: () => ({ ball: 0, ${setup} }), spawn: () => ({ x: 0 }),
  move(player, { dx }) { player.x += dx; },
  step({ world, players }, ctx) { world.ball++; ${step} },
}); })()`;
const make = (parts) => new Function("defineGame", "t", `return ${source(parts)}`)(defineGame, t);

/** A room's recording after 260 ticks. */
async function record(parts, options = {}) {
  let bytes: Uint8Array | undefined;
  const onTick = ({ number }, room) => {
    if (number === 260) bytes = room.recording();
  };
  player(await serveInMemory({ game: make(parts), ...options }, { rooms: { onTick } }), { game: make(parts) });
  return until(() => bytes);
}

function replayWith(bytes, parts, tick?: number) {
  const config = `import { defineGame, t } from "tickproof"; export default { game: ${source(parts)} };`;
  const project = writeProject({ "tickproof.config.ts": config });
  writeFileSync(`${project}/room.tpr`, bytes);
  return replay(`${project}/room.tpr`, { project, tick });
}

function pageOf(bytes, parts, fromTick = 0, rules = "same") {
  const opened = { recording: new Recording(bytes), model: modelOf(make(parts)), rules };
  const { notes, log } = excerptOf(opened as never, { fromTick, toTick: 1e9, maxBytes: 1e6 }).inspection;
  return { notes, frames: JSON.parse(inflateSync(Buffer.from(log, "base64")).toString()).frames };
}

const storedWhole = (bytes, parts) =>
  Array.from(new Recording(bytes).storedEntries(modelOf(make(parts))), ({ kind, tick }: any) =>
    kind === "tick" ? [tick.number] : [],
  ).flat();

it.each([
  ["rewinds", { netcode: "maxRewindMs: 200", step: "if (players[0]) world.ball = ctx.seenBy(0).world.ball + 2;" }],
  [
    "has a t.opaque",
    {
      world: "engine: t.opaque({ save: (cells) => cells, load: (bytes) => bytes })",
      setup: "engine: new Uint8Array(8)",
      step: "world.ball += world.engine[ctx.tick % 8]++;",
    },
  ],
])("a game that %s is rebuilt, also when its oldest ticks are dropped", async (_name, parts) => {
  const limits = { recordingSec: 6 };
  const [sparse, full] = [await record(parts, { limits }), await record(parts, { limits, fullRecordings: true })];
  expect(storedWhole(full, parts)).toHaveLength(161);
  expect(storedWhole(sparse, parts).length).toBeLessThan(80);
  const worlds = (bytes) => pageOf(bytes, parts).frames.map(({ state }) => state?.world?.ball);
  expect(worlds(sparse)).toEqual(worlds(full));
  expect(pageOf(sparse, parts).notes).toEqual(pageOf(full, parts).notes);
  expect(await replayWith(sparse, parts)).toMatchObject({ verdict: "pass", firstTick: 100, difference: null });
});

it("to save a recording runs no rule, though a join in the journal has no bytes of its t.opaque", async () => {
  let steps = 0;
  const parts = { world: "engine: t.opaque({ save: (v) => v, load: (v) => v })", setup: "engine: new Uint8Array(8)" };
  const game = { ...make(parts), step: () => void steps++ };
  const seen: number[][] = [];
  const onTick = ({ number }, room) => {
    if (number === 10) seen.push([steps, room.recording().length && steps]);
  };
  player(await serveInMemory({ game: defineGame(game) }, { rooms: { onTick } }), { game: make(parts) });
  expect(await until(() => seen[0])).toEqual([10, 10]);
});

it("changed code is named by its tick and the next keyframe's fields", async () => {
  const bytes = await record({});
  const changed = { step: "if (ctx.tick === 12) world.ball += 5;" };
  const report = await replayWith(bytes, changed, 150);
  expect(report).toMatchObject({ verdict: "fail", findings: [], state: { world: { ball: 155 } } });
  expect(formatReplay(report).replace(/\s+/g, " ")).toMatch(
    /Tick 12 is the first that differs.*At tick 100, .* world.ball is now 105, where the recording has 100.*may not be the server's/,
  );
  const { notes, frames } = pageOf(bytes, changed, 50);
  expect(notes[0]).toContain("do not rebuild 50 of these ticks, from tick 50 on");
  expect(JSON.stringify(frames[0])).toMatch(/could not be rebuilt.*"ball":11\b/);
  expect(pageOf(bytes, {}, 0, "unusable").notes[0]).toContain("from tick 1 on");
});

it("a crash's recording passes after a fix that first changes a tick with only a hash", async () => {
  const crash = "if (world.ball > 900) throw new Error('out');";
  const broken = { step: `if (ctx.tick === 12) world.ball += 700; ${crash}` };
  let bytes: Uint8Array | undefined;
  const onError = (_error, { room }) => {
    bytes = room.recording();
  };
  player(await serveInMemory({ game: make(broken), onError }), { game: make(broken) });
  await until(() => bytes);
  expect(await replayWith(bytes, broken)).toMatchObject({ verdict: "fail", findings: [{ kind: "threw", tick: 201 }] });
  expect(await replayWith(bytes, { step: crash })).toMatchObject({ verdict: "pass", difference: { tick: 12 } });
});

it.each([
  ["ambient-random", "world.ball += Math.floor(Math.random() * 99);"],
  ["hidden-state", "world.ball += ++calls % 7;"],
])("a room with %s has that finding alone", async (kind, step) => {
  const { verdict, findings } = await replayWith(await record({ step }), { step });
  expect([verdict, findings]).toMatchObject(["fail", [{ kind }]]);
});

it.each([
  ["threw", "throw new Error('no');"],
  ["hung", "for (;;);"],
])("a rule that %s in a tick with only a hash is a finding", async (kind, code) => {
  const report = await replayWith(await record({}), { step: `if (ctx.tick === 150) ${code}` });
  expect(report).toMatchObject({ verdict: "fail", findings: [{ kind, tick: 150 }], difference: { tick: 150 } });
});

it("around a bad value, a difference has its rule, its field and both values", async () => {
  const bytes = await record({ step: "if (ctx.tick === 150) world.ball = -1;" });
  expect(storedWhole(bytes, {})).toEqual(expect.arrayContaining([130, 150, 205]));
  const { difference } = await replayWith(bytes, {});
  expect(difference).toEqual({ tick: 150, rule: "step", field: "world.ball", recorded: 0, now: 150 });
});
