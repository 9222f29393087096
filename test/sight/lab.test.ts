import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { check, replay, scenario } from "tickproof/lab";
import { expect, test } from "vitest";
import { programOf } from "../../src/lab/machine/program.js";
import { playOut } from "../../src/lab/match/run-match.js";
import { Stage } from "../../src/lab/match/stage.js";
import { loadProject } from "../../src/project/load.js";
import { Recorder } from "../../src/recording/recorder.js";
import { writeProject } from "../support/project.js";

/** Players in fog bump off whoever `move` finds near, and `step` scores by what each had on screen. */
function project(when = "true") {
  const source = `import { defineGame, t } from "tickproof";
const place = t.fixed(0, 40, 1 / 16);
let asked = 0;
export default { game: defineGame({
  name: "fog", tickRate: 30, seats: { min: 1, max: 8 }, netcode: { maxRewindMs: 400, maxBytesPerSec: 1500 },
  input: t.struct({ dx: t.int(-1, 1), fire: t.press() }),
  player: t.struct({ x: place, y: place, score: t.ownerOnly(t.unpredicted(t.int(0, 1e9))) }),
  world: t.struct({ sparks: t.entities(t.struct({ x: place, y: place, heat: t.ownerOnly(t.int(0, 9)) }), 200) }),
  events: { shot: t.struct({ x: place }) },
  visibility: { players: { within: 8, when: () => ${when} }, entities: { sparks: { within: 12 } }, events: { shot: (me, { data }) => Math.abs(me.x - data.x) < 8 } },
  setup: () => ({ sparks: [] }),
  spawn: (seat) => ({ x: 4 * seat, y: 0, score: 0 }),
  move(player, { dx, fire }, { players, world }, ctx) {
    player.x = Math.min(40, Math.max(0, player.x + dx / 2));
    if (!fire) return;
    player.y = players.filter(({ x }) => Math.abs(x - player.x) < 10).length;
    ctx.emit("shot", { x: player.x });
    ctx.create(world.sparks, { x: player.x, y: 0, heat: 9 });
  },
  step({ world, players }, ctx) {
    for (const spark of world.sparks) spark.y += 1 / 8;
    world.sparks = world.sparks.filter(({ y }) => y < 10).slice(-150);
    for (const event of ctx.events) {
      const shooter = players.find(({ seat }) => seat === event.seat);
      for (const { x } of ctx.seenBy(event).players) shooter.score += Math.round(16 * x);
    }
  },
}) };`;
  return writeProject({ "tickproof.config.ts": source });
}

const OPTIONS = { players: 5, seconds: 20, workers: 1, shrinkSec: 0 };

test("a game with fog, a tight budget and rewinding passes on chaos, and every correction is explained", async () => {
  const { verdict, findings, corrections } = await check({
    ...OPTIONS,
    project: project(),
    network: "chaos,websocket",
    matches: 4,
  });
  expect([verdict, findings.filter(({ severity }) => severity === "error")]).toEqual(["pass", []]);
  expect(corrections.byCause.roster + corrections.byCause["stale-view"]).toBeGreaterThan(50);
});

test("the lab too holds that a seat's next player does not own what the last one left", async () => {
  const match = await scenario({ project: project(), players: 2 });
  const seat = match.seat(1);
  seat.press({ fire: true });
  await match.runUntil(({ world }) => world.sparks.length > 0);
  seat.leave();
  await match.runUntil(({ players }) => players.length === 1);
  seat.join();
  await match.run(500);
  expect(seat.state.world.sparks.map(({ heat }) => heat)).toEqual([0]);
  expect((await match.end()).findings).toEqual([]);
});

test("a visibility rule that depends on more than its arguments is found", async () => {
  const { findings } = await check({
    ...OPTIONS,
    project: project("asked++ % 7 > 0"),
    network: "wifi",
    matches: 1,
    seconds: 3,
  });
  expect(findings).toContainEqual(
    expect.objectContaining({ kind: "desync", message: expect.stringContaining("visibility allows") }),
  );
});

test("a game that hides things is not checked between peers", async () => {
  await expect(check({ project: project(), mode: "lockstep" })).rejects.toThrow(
    "this game hides some. Use --mode server.",
  );
});

test.each([undefined, 5])(
  "a recording of it replays the same, with its corrections, when it keeps %s seconds",
  async (keepSec) => {
    const folder = project();
    const { bundle } = await loadProject(folder);
    const spec = { mode: "server", network: "mobile", without: [], players: 4, seconds: 20, seed: 3, settings: {} };
    const stage = await Stage.create(await programOf(bundle), spec);
    const recorder = new Recorder({
      model: stage.judge.host.model,
      match: stage.judge.setup,
      codeHash: bundle.hash,
      keepSec,
    });
    stage.judge.tickListeners.push((tick) => recorder.addTick(tick));
    stage.judge.onExplained = (_, claim) => recorder.addMisprediction(claim);
    await playOut(stage);
    writeFileSync(join(folder, "fog.tpr"), recorder.finish({}));
    const report = await replay(join(folder, "fog.tpr"), { project: folder });
    expect(report).toMatchObject({
      verdict: "pass",
      difference: null,
      findings: [],
      corrections: { byCause: { unexplained: 0 } },
    });
    expect(report.corrections.total).toBeGreaterThan(0);
  },
);
