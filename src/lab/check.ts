import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { conclude } from "./conclude.js";
import type { LoadedConfig } from "./config.js";
import { measureIsolation } from "./detectors/isolation.js";
import { Findings } from "./findings.js";
import { inOrder } from "./in-order.js";
import { matchesOf, specAt } from "./match/spec.js";
import type { CheckOptions } from "./options.js";
import { prepareOut } from "./out-folder.js";
import { makePlan } from "./plan.js";
import { MatchPool } from "./pool.js";
import { loadProject } from "./project/load.js";
import type { Finding, Report } from "./report.js";
import { reproduceCommand } from "./reproduce.js";
import { type Run, RunTally } from "./run-tally.js";

/** Enough matches in flight that no worker waits while one slow match holds up the order. */
const MATCHES_PER_WORKER = 16;

/**
 * Plays a project's game with bots over simulated networks, and returns the report that `tickproof check` prints.
 * A failed check is a report too. Only a wrong option or project throws.
 */
export async function check(options: CheckOptions = {}): Promise<Report> {
  const startMs = performance.now();
  const { bundle, config } = await loadProject(options.project ?? ".");
  const plan = makePlan(options, config);
  const out = await prepareOut(bundle.root, options.out);
  const tally = new RunTally(plan, config);
  const run = { bundle, plan, tally, out, onProgress: options.onProgress, startMs };
  // The server and its sockets are loaded only for a run that needs them.
  const report =
    plan.live === null
      ? await simulate(run, config)
      : await (await import("./live/check-live.js")).checkLive(run, plan.live);
  await writeFile(join(out, "report.json"), `${JSON.stringify(report, null, 2)}\n`);
  return report;
}

async function simulate({ bundle, plan, tally, out, onProgress, startMs }: Run, config: LoadedConfig): Promise<Report> {
  const findings = new Findings();
  const totalMatches = matchesOf(plan);
  const workers = Math.min(plan.workers, totalMatches);
  const pool = new MatchPool(bundle, workers);
  let rows: Finding[];
  try {
    await inOrder(
      totalMatches,
      workers * MATCHES_PER_WORKER,
      (index) => pool.play(specAt(plan, index)),
      (result, index) => {
        tally.add(specAt(plan, index), result);
        findings.add(specAt(plan, index), result.faults);
        const { matches, simulatedSec } = tally;
        onProgress?.({ matches, totalMatches, simulatedSec, findings: findings.size });
      },
    );
    // One match with no shrinking is a reproduce command, which is to show its fault and be quick.
    const cells = plan.matches === 1 && plan.shrinkSec === 0 ? 0 : totalMatches / plan.matches;
    const firsts = Array.from({ length: cells }, (_, index) => specAt(plan, index));
    await Promise.all(
      firsts.map(async (spec) => tally.isolate(spec, await measureIsolation((one) => pool.play(one), spec, config))),
    );
    rows = await conclude(findings.cases, pool, plan, (spec) => reproduceCommand(bundle.configFile, plan, spec), out);
  } finally {
    await pool.close();
  }

  return tally.toReport(rows, out, (performance.now() - startMs) / 1000);
}
