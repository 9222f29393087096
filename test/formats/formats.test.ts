// Each numbered folder here was written by a version of tickproof that had those formats. Never write one anew: when a
// format changes, add a folder, and keep this passing on the old ones.
import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { check, compare, replay } from "tickproof/lab";
import { expect, test } from "vitest";
import { openPlayedProject } from "../../src/lab/campaign/trusted-code.js";
import { inspectReport } from "../../src/lab/inspect/index.js";
import { readSaved } from "../../src/lab/saved/read-saved.js";
import { reportCampaign } from "../../src/lab/saved/reopen.js";
import { counterFiles, counterProject } from "../existing/reports-support.js";
import { ballFiles, SPELL, wandFiles } from "../explain/games.js";
import { play, read } from "../recording/support.js";
import { writeProject } from "../support/project.js";

const sample = (path: string) => fileURLToPath(new URL(`./1/${path}`, import.meta.url));

test.each(["check/report.json", "balance/report.json", "comparison.json"])(
  "the report %s opens whole",
  async (path) => {
    expect(await readSaved(sample(path))).toMatchObject(JSON.parse(readFileSync(sample(path), "utf8")));
  },
);

test.each([
  ["1-corrections/wand.tpr", wandFiles(SPELL), /^charged: predicted false, was true; step set charged at tick 60$/],
  ["2/wand.tpr", wandFiles(SPELL), /at tick 60; the player saw spell change from spark to storm$/],
  ["2/ball.tpr", ballFiles(), /^world\.ball\.x: predicted .*kick: guessed false, was true/],
])("the corrections of %s are explained", async (path, files, explanation) => {
  const { corrections } = await replay(sample(`../${path}`), { project: writeProject(files) });
  expect(corrections.skipped).toBe(0);
  expect(corrections.nearest[0].explanation).toMatch(explanation);
});

test("a recording with a server command and a peer's evidence gives its desync", async () => {
  const config = `import { defineGame, t } from "tickproof";
const game = defineGame({
  name: "gold", tickRate: 30, seats: { min: 1, max: 2 }, netcode: { mode: "lockstep" },
  input: t.struct({}), player: t.struct({}), world: t.struct({ gold: t.int(0, 99) }),
  serverCommands: { grant: t.int(1, 9) },
  setup: () => ({ gold: 0 }), spawn: () => ({}), move() {},
  step({ world }, { commands }) { for (const { data } of commands) world.gold += data; },
});
export default { game };`;
  const report = await replay(sample("../2/desync.tpr"), { project: writeProject({ "tickproof.config.ts": config }) });
  expect(report).toMatchObject({ difference: null, findings: [{ kind: "desync", field: "world.gold" }] });
  expect(report.findings[0].message).toContain("world.gold: the peer has 5, the sequencer 4.");
});

test("a live room's recording is rebuilt whole from its inputs and hashes", () => {
  const results = (entries) => entries.map((entry) => ({ ...entry, leaveEventsTo: 0 }));
  expect(results(read(readFileSync(sample("../2/room.tpr"))))).toEqual(results(play(7, 130).entries));
});

test("a balance report can be compared", async () => {
  expect(await compare(sample("balance"), sample("balance"))).toMatchObject({ verdict: "pass", pairs: 2 });
});

test.each(["check", "balance"])("the campaign of a %s gives the figures that it gave", async (command) => {
  const folder = join(writeProject({}), command);
  cpSync(sample(command), folder, { recursive: true });
  const saved = await readSaved(join(folder, "report.json"));
  // Its recording must show as it was saved, before a new report replaces it.
  expect((await inspectReport(saved, folder, { maxBytes: 1e6, trustCode: true })).links.findings).toEqual([
    expect.stringContaining("#/inspect/"),
  ]);
  const { out, wallSec, findings, campaign, ...figures } = saved;
  // A later version may have more built-in metrics.
  const metrics = saved.metrics && { metrics: expect.arrayContaining(saved.metrics) };
  const expected = { ...figures, ...metrics, campaign: { finished: true, resumedMatches: 2 } };
  expect(await reportCampaign(folder, { earlier: saved })).toMatchObject({
    ...expected,
    findings: [{ ...findings[0], recording: join(folder, "1-ambient-random.tpr") }],
  });
  for (const project of [undefined, await openPlayedProject(folder, { trustCode: true })]) {
    rmSync(join(folder, "report.json"));
    expect(await reportCampaign(folder, { project })).toMatchObject({ ...expected, findings: [{ count: 2 }] });
  }
});

test("the campaign, the report and the recording of an existing game open whole", async () => {
  const folder = join(writeProject({}), "check");
  cpSync(sample("../1-existing"), folder, { recursive: true });
  const saved = await readSaved(join(folder, "report.json"));
  const { out, wallSec, findings, campaign, ...figures } = saved;
  const recording = join(folder, "1-threw.tpr");
  expect(findings[0].logs[0].lines).toHaveLength(10);
  expect(await reportCampaign(folder, { earlier: saved })).toMatchObject({
    ...figures,
    findings: [{ ...findings[0], recording }],
  });
  expect(await replay(recording, { project: counterProject() })).toMatchObject({
    savedFor: { kind: "threw", tick: findings[0].tick, showsNow: true },
    existing: { seed: 1, network: "wifi", players: 2 },
  });
});

test("a chaos match is replayed with dips only if it was recorded with them", async () => {
  const files = counterFiles();
  const server = files["server.ts"]
    .replace("total === 12", "total === 650")
    .replace("Buffer.of(total % 256)", "Buffer.alloc(3000, total % 256)");
  const project = writeProject({ ...files, "server.ts": server });
  const options = { network: "chaos", matches: 1, seconds: 45, settings: { bug: true }, shrinkSec: 0, workers: 1 };
  const { findings, cells } = await check({ project, ...options, out: join(project, "out") });
  expect(cells[0].netcodeHealth[0].rttMs.max).toBeGreaterThan(1000);
  for (const recording of [sample("../1-chaos/1-threw.tpr"), findings[0].recording])
    expect((await replay(recording, { project })).existing.sameDigest).toBe(true);
});
