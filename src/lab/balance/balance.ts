import { createHash } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describeMetrics } from "../../game/metrics/define.js";
import { prepareOut } from "../out-folder.js";
import { loadProject } from "../project/load.js";
import { BUILT_IN_METRICS } from "./built-in.js";
import { CellRun } from "./cell-run.js";
import { compareRuns, requireAlike } from "./compare.js";
import { metricNamesOf, requireMetric } from "./config.js";
import { csvOf } from "./csv.js";
import { type BalanceOptions, planBalance } from "./plan.js";
import { playLive, playSimulated } from "./play-cells.js";
import { readReport } from "./read-report.js";
import { readingsOf } from "./readings.js";
import { BALANCE_FORMAT, type BalanceReport } from "./report.js";
import { judgeBudgets, marginsOf, summariseCell } from "./summarise.js";

const DIGEST_LENGTH = 16;

/**
 * Plays a project's matrix with bots, and returns the report that `tickproof balance` prints. It also saves that as
 * report.json and matches.csv. A broken gate is a report too. Only a wrong option, project or baseline throws.
 */
export function balance(options: BalanceOptions = {}): Promise<BalanceReport> {
  return runBalance(options, []);
}

/** The same, but first it makes sure that the project has the metrics that its caller is going to print. */
export async function runBalance(options: BalanceOptions, wanted: readonly string[]): Promise<BalanceReport> {
  const startMs = performance.now();
  const project = await loadProject(options.project ?? ".");
  const { config } = project;
  const plan = planBalance(options, config);
  const { setup, seed } = plan;
  for (const name of wanted) requireMetric(name, metricNamesOf(config), "--metric: ");
  // Before the folder is made, which may clear away an old run, and before any time is spent.
  const baseline = options.baseline === undefined ? undefined : await readReport(options.baseline);
  if (baseline !== undefined) requireAlike(baseline.setup, setup);
  const out = await prepareOut(project.bundle.root, options.out, ["matches.csv"]);

  const runs = plan.cells.map((cell, index) => new CellRun(cell, index, setup, config));
  const job = { project, plan, runs, out, onProgress: options.onProgress };
  const { findings, isolations } = await (setup.live === null ? playSimulated(job) : playLive(job));

  const matches = runs.flatMap(({ rows }) => rows);
  const declared = config.metrics === undefined ? [] : describeMetrics(config.metrics);
  const metrics = [...declared, ...BUILT_IN_METRICS];
  const readings = readingsOf(metrics, matches);
  const cells = runs.map((run, index) => summariseCell(run, readings, setup, isolations[index] ?? null));
  const budgets = judgeBudgets(cells, matches, metrics, config);
  const measured = { seed, setup, metrics, guards: { ...config.guards }, budgets, cells, matches };
  const comparison = baseline === undefined ? null : compareRuns(baseline, measured);
  const qualified = matches.filter(({ failure }) => failure === null).length;
  const failed =
    findings.some(({ severity }) => severity === "error") ||
    budgets.some(({ broken }) => broken) ||
    comparison?.verdict === "fail";
  const report: BalanceReport = {
    format: BALANCE_FORMAT,
    kind: "balance",
    verdict: failed ? "fail" : qualified === 0 ? "invalid" : "pass",
    attempts: matches.length,
    qualified,
    simulatedSec: Math.round(1000 * matches.reduce((sum, { seconds }) => sum + seconds, 0)) / 1000,
    wallSec: Math.round(performance.now() - startMs) / 1000,
    digest: createHash("sha256")
      .update(JSON.stringify(runs.map(({ digests }) => digests)))
      .digest("hex")
      .slice(0, DIGEST_LENGTH),
    out,
    unfed: declared.map(({ name }) => name).filter((name) => !runs.some(({ fed }) => fed.has(name))),
    findings,
    comparison,
    margins: marginsOf(cells, matches, readings, config),
    ...measured,
  };
  await writeFile(join(out, "report.json"), `${JSON.stringify(report)}\n`);
  await writeFile(join(out, "matches.csv"), csvOf(report));
  return report;
}
