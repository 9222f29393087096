// A folder that someone sent: its figures come out whole, and its code runs only on request.
import { cpSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { balance, check } from "tickproof/lab";
import { expect, test } from "vitest";
import { CellRun, MAX_KEPT_MATCHES } from "../../src/lab/balance/cell-run.js";
import { describeBalance, planBalance } from "../../src/lab/balance/plan.js";
import { hasSameCode, manifestConditions } from "../../src/lab/campaign/differences.js";
import { Results } from "../../src/lab/campaign/results.js";
import { describeRun } from "../../src/lab/plan/plan.js";
import { merge } from "../../src/lab/saved/merge.js";
import { recoverDescription } from "../../src/lab/saved/recover-description.js";
import { reportCampaign } from "../../src/lab/saved/reopen.js";
import { UsageError } from "../../src/node/usage-error.js";
import { bundleProject } from "../../src/project/bundle.js";
import { loadProject } from "../../src/project/load.js";
import { dataIn } from "../html/support.js";
import { callCli } from "../support/call-cli.js";
import { runCli, writeProject } from "../support/project.js";
import { essence } from "./support.js";

const configOf = (keys = "", step = "if (tick === 5) players[0].x = 500;") => `
import { writeFileSync } from "node:fs";
import { defineGame, defineMetrics, t } from "tickproof";
import { defineConfig } from "tickproof/lab";
if (process.env.MARK) writeFileSync(process.env.MARK, "ran");
const RATE = 2 * 10;
const game = defineGame({
  name: "g", tickRate: RATE, seats: { min: 1, max: 4 }, netcode: { graceMs: 1000 },
  settings: t.struct({ pace: t.int(1, 3) }), events: { beat: t.struct({}), never: t.struct({}) },
  input: t.struct({ dx: t.int(-1, 1) }), player: t.struct({ x: t.int(0, 99) }), world: t.struct({}),
  setup: () => ({}), spawn: () => ({ x: 50 }),
  move(p, { dx }) { p.x = Math.max(0, Math.min(99, p.x + dx)); },
  step({ players }, { tick, emit }) { emit("beat", {}); ${step} },
});
const metrics = defineMetrics(game, (m) => ({ play: { x: m.player.end.mean("x").unit("m"), beats: m.perMinute(m.team.on("beat").count()) } }));
export default defineConfig({ game, metrics, profiles: ["weak", "strong"], matrix: { settings: { pace: [1, 2] } }, ${keys} });`;

const projectOf = (...parts) => writeProject({ "tickproof.config.ts": configOf(...parts) });
const QUICK = { matches: 2, seconds: 1, workers: 1 };
const CHECK = { ...QUICK, network: "wifi", shrinkSec: 1, players: 3 };

/** Runs a command, and says whether any copy of the project ran. */
async function watched(cwd, ...args) {
  const mark = join(writeProject({}), "mark");
  return { ...(await runCli(args, { cwd, env: { MARK: mark } })), ran: existsSync(mark) };
}

/** Leaves a folder as 0.1.0 wrote it. */
function withoutDescription(folder) {
  const { description, ...manifest } = JSON.parse(readFileSync(join(folder, "campaign.json"), "utf8"));
  writeFileSync(join(folder, "campaign.json"), JSON.stringify(manifest));
}

test("no command runs the code of a sent folder, even from inside it, until --trust-code is given", async () => {
  const [project, cwd] = [projectOf(), writeProject({})];
  const made = await balance({ ...QUICK, project, lineup: "2xweak" });
  const sent = join(cwd, "sent");
  cpSync(made.out, sent, { recursive: true });
  cpSync(join(project, "tickproof.config.ts"), join(sent, "tickproof.config.ts"));
  for (const [where, status, ...args] of [
    [cwd, 0, "compare", "sent", "sent"],
    [cwd, 1, "report", "sent/report.json"],
    [cwd, 1, "report", "sent"],
    [cwd, 1, "merge", "sent", "--out", "merged"],
    [sent, 1, "report", "."],
    [sent, 2, "report", "1-bad-value.tpr"],
    [sent, 2, "replay", "1-bad-value.tpr"],
  ]) {
    expect([args, await watched(where, ...args)]).toMatchObject([args, { status, ran: false }]);
  }
  const page = () => dataIn(readFileSync(join(sent, "report.html"), "utf8"));
  expect(page().inspections.leftOut).toEqual([expect.stringContaining("--trust-code")]);
  // What the sender's run found out is not lost by opening it.
  expect(page().findings).toMatchObject([{ site: made.findings[0].site, recording: join(sent, "1-bad-value.tpr") }]);
  expect(await watched(cwd, "report", "merged", "--trust-code")).toMatchObject({ status: 1, ran: true });
  expect(existsSync(join(cwd, "merged/1-bad-value.tpr"))).toBe(true);
});

test("only the project that played the matches is asked for lines, and any other leaves the figures as they are", async () => {
  const project = projectOf();
  const whole = await check({ ...CHECK, project });
  const merged = async (cwd) => {
    const { stdout, stderr } = await callCli(["merge", whole.out, "--json"], { cwd });
    return { report: JSON.parse(stdout), stderr };
  };
  const [own, other] = [await merged(project), await merged(projectOf(`mustHappen: ["never"]`, ""))];
  expect(own).toMatchObject({ stderr: "", report: { findings: [{ site: whole.findings[0].site }] } });
  expect(other.stderr).toMatch(/not shrunk.*name that project.*--trust-code/);
  expect(other.report.findings).toMatchObject([{ kind: "bad-value", count: 2, recording: null }]);
  expect(essence({ ...other.report, findings: [] })).toEqual(essence({ ...whole, findings: [] }));
});

test("a project is the one that played under any version of tickproof, and is not once its data differs", async () => {
  const files = {
    "tickproof.config.ts": `import size from "./size.json"; ${configOf("seed: size")}`,
    "size.json": "1",
  };
  const [same, other] = [writeProject(files), writeProject({ ...files, "size.json": "2" })];
  const bundle = await bundleProject(same);
  const older = { ...bundle, code: bundle.code.replace(/^var acos = .*\n/m, "") };
  expect(older.code).not.toBe(bundle.code);
  expect([hasSameCode(bundle, older), hasSameCode(await bundleProject(other), older)]).toEqual([true, false]);
});

test.each([
  ["check", check, CHECK],
  ["balance", balance, { ...QUICK, lineup: "weak+strong" }],
])("the shards of a %s from 0.1.0 merge with no code, with their reports or without", async (_, run, options) => {
  const gates = `mustHappen: ["beat", { event: "never", matchesPct: 5 }], guards: { "play.x": { maxRisePct: 5 } },
    budgets: { metrics: { "play.x": [{ min: 100, settings: { pace: 2 } }, { max: 100, profile: "weak" }] } }`;
  const project = projectOf(gates, "");
  const whole = await run({ ...options, project });
  const folders = [1, 2].map((number) => join(project, `shard ${number}`));
  for (const [index, out] of folders.entries()) await run({ ...options, project, out, shard: `${index + 1}/2` });
  folders.forEach(withoutDescription);
  expect(whole.verdict).not.toBe("pass");
  expect(essence(await merge(folders.toReversed(), { out: join(project, "a") }))).toEqual(essence(whole));
  for (const folder of folders) rmSync(join(folder, "report.json"));
  expect(essence(await merge(folders, { out: join(project, "b") }))).toEqual(essence(whole));
});

test("a balance folder from 0.1.0 that was run with --profile opens with its project", async () => {
  // The computed budget makes the folder's text insufficient, so only planning from the saved options can describe it.
  const project = projectOf(`budgets: { metrics: JSON.parse('{ "play.x": { "min": 0 } }') }`, "");
  const whole = await balance({ ...QUICK, project, lineupsWith: "weak" });
  withoutDescription(whole.out);
  rmSync(join(whole.out, "report.json"));
  const manifest = join(whole.out, "campaign.json");
  writeFileSync(manifest, readFileSync(manifest, "utf8").replace('"lineupsWith"', '"profile"'));
  expect(essence(await merge([whole.out], { project, out: join(project, "again") }))).toEqual(essence(whole));
});

test("a folder from 0.1.0 whose config cannot be read from its text says what would open it", async () => {
  const { out } = await check({ ...QUICK, network: "wifi", project: projectOf(`mustHappen: "never".split(",")`, "") });
  withoutDescription(out);
  expect((await reportCampaign(out)).verdict).toBe("invalid");
  rmSync(join(out, "report.json"));
  await expect(reportCampaign(out)).rejects.toThrow(/only its code can tell the config's mustHappen.*--trust-code/);
});

test.each(["duel", "arena", "crawler"])("the text of the %s tells all that its reports need", async (name) => {
  const { bundle, config } = await loadProject(fileURLToPath(new URL(`../../examples/${name}`, import.meta.url)));
  const recover = (manifest) => recoverDescription([writeProject({})], manifest, bundle, "");
  const { game, mustHappen } = describeRun(config);
  expect(await recover({ command: "check" })).toMatchObject({ game, mustHappen });
  const plan = planBalance({}, config);
  const names = plan.cells.map(({ name, profiles }, index) => [`cell ${index + 1}`, `${name} (${profiles})`]);
  const conditions = manifestConditions(Object.fromEntries(names), plan.cells[0].plan.settings);
  const recovered = await recover({
    command: "balance",
    conditions,
    options: { seed: 1, seconds: plan.setup.seconds },
  });
  const { metrics, ...rest } = describeBalance(config, plan).balance;
  // The duel declares with an option that 0.1.0 did not have.
  expect(recovered.balance).toMatchObject({ ...rest, metrics: metrics.map(({ isYesOrNo, ...info }) => info) });
});

test("damaged or endless code is read or refused, and nothing else happens", async () => {
  const { code } = JSON.parse(readFileSync(new URL("../formats/1/check/project.json", import.meta.url), "utf8"));
  const folder = writeProject({});
  const open = (text) =>
    recoverDescription([folder], { command: "check" }, { code: text }, "").then(
      () => "read",
      (error) => (error instanceof UsageError ? "refused" : Promise.reject(error)),
    );
  for (const name of ["((f) => f(f))((f) => f(f))", "((f) => f(f, 'a'))((f, s) => f(f, s + s))", "[].constructor"])
    expect(await open(code.replace('name: "coins"', `name: ${name}`))).toBe("refused");
  const words = code.split(/\b/);
  const at = fc.nat(words.length - 1);
  await fc.assert(
    fc.asyncProperty(at, at, async (a, b) => Boolean(await open(words.with(a, words[b]).join("")))),
    { seed: 1, numRuns: 200 },
  );
});

test("a project in the working directory that no longer loads costs no figures", async () => {
  const project = projectOf(`mustHappen: process.env.MARK ? ["nonsense"] : []`, "");
  const { out, digest } = await check({ ...QUICK, network: "wifi", project });
  const { stdout, ran } = await watched(project, "merge", out, "--json");
  expect([JSON.parse(stdout).digest, ran]).toEqual([digest, true]);
  expect(await watched(project, "merge", out, "--project", ".")).toMatchObject({ status: 2 });
});

test("a moved balance run keeps the verdict of its baseline", async () => {
  const guards = `guards: { "play.beats": { maxRisePct: 5 } }`;
  const options = { ...QUICK, matches: 10, lineup: "2xweak" };
  const before = await balance({ ...options, project: projectOf(guards, "") });
  const after = await balance({ ...options, project: projectOf(guards, `emit("beat", {});`), baseline: before.out });
  renameSync(after.out, `${after.out} moved`);
  const { stdout } = await callCli(["report", `${after.out} moved`, "--json"]);
  expect(JSON.parse(stdout)).toMatchObject({ verdict: "fail", comparison: after.comparison });
});

test("a cell's rows are the matches that it counted, whatever a running campaign has saved since", async () => {
  const project = projectOf("", "");
  const { out } = await balance({ ...QUICK, project, matches: 1, lineup: "2xweak" });
  const { config } = await loadProject(project);
  const { cells, setup } = planBalance({ lineup: "2xweak", matches: 20 }, config);
  const run = new CellRun(cells[0], 0, { ...setup, cells: new Array(MAX_KEPT_MATCHES).fill("") }, config);
  const results = new Results(out);
  const result = results.read("0", 0, () => run.specAt(0).seed);
  for (let index = 1; index < 20; index++) results.write("0", index, run.specAt(index).seed, result);
  const counted = [0, 2, 3, 17];
  for (const index of counted) run.add(run.specAt(index), result, index);
  expect([...run.rows(results)].map(({ seed }) => seed)).toEqual(counted.map((index) => run.specAt(index).seed));
});
