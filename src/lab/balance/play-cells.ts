import { conclude } from "../conclude.js";
import { measureIsolation } from "../detectors/isolation.js";
import { Findings } from "../findings.js";
import type { MatchResult } from "../match/judge.js";
import { type MatchSpec, specAt } from "../match/spec.js";
import { MatchPool } from "../pool.js";
import type { Project } from "../project/load.js";
import type { Cell, Finding } from "../report.js";
import { reproduceCommand } from "../reproduce.js";
import { RunTally } from "../run-tally.js";
import type { CellRun } from "./cell-run.js";
import type { BalanceOptions, BalancePlan } from "./plan.js";

/** What playing a matrix needs. */
export interface Job {
  readonly project: Project;
  readonly plan: BalancePlan;
  readonly runs: readonly CellRun[];
  readonly out: string;
  readonly onProgress: BalanceOptions["onProgress"];
}

/** What it gives, beside the matches that it adds to the runs. */
export interface Played {
  readonly findings: Finding[];
  /** By cell. */
  readonly isolations: readonly Cell["isolation"][];
}

/** Plays every cell in simulated time. */
export async function playSimulated({ project, plan, runs, out, onProgress }: Job): Promise<Played> {
  const { bundle, config } = project;
  const pool = new MatchPool(bundle, plan.workers);
  const play = (spec: MatchSpec): Promise<MatchResult> => pool.play(spec);
  const sumOf = (count: (run: CellRun) => number): number => runs.reduce((sum, run) => sum + count(run), 0);
  const progress = (): void =>
    onProgress?.({
      matches: sumOf(({ rows }) => rows.length),
      totalMatches: sumOf(({ rows, wanted }) => rows.length + wanted),
      simulatedSec: sumOf(({ rows }) => rows.reduce((sum, { seconds }) => sum + seconds, 0)),
      findings: new Set(runs.flatMap((run) => run.faults.flatMap(({ faults }) => faults.map(({ key }) => key)))).size,
    });
  try {
    await Promise.all(runs.map((run) => run.play(play, progress)));
    // How a leaver bears on the others depends on the link and on how many there are, and not on their skill.
    const isFirstOfItsKind = ({ cell }: CellRun, index: number): boolean =>
      index ===
      runs.findIndex(
        ({ cell: other }) =>
          other.mode === cell.mode && other.network === cell.network && other.profiles.length === cell.profiles.length,
      );
    const isolations = await Promise.all(
      runs.map((run, index) =>
        isFirstOfItsKind(run, index) ? measureIsolation(play, specAt(run.cell.plan, 0), config) : null,
      ),
    );

    const findings = new Findings();
    const plans = new Map(
      runs.flatMap(({ cell, faults }) => faults.map(({ spec }) => [spec.seed, cell.plan] as const)),
    );
    for (const run of runs) for (const { spec, faults } of run.faults) findings.add(spec, faults);
    const reproduce = (spec: MatchSpec): string =>
      reproduceCommand(bundle.configFile, plans.get(spec.seed) ?? firstPlan, spec);
    const firstPlan = (runs[0] as CellRun).cell.plan;
    return { findings: await conclude(findings.cases, pool, firstPlan, reproduce, out), isolations };
  } finally {
    await pool.close();
  }
}

/** Plays the one cell in real time, as a live check that also keeps each match. */
export async function playLive({ project, runs, out, onProgress }: Job): Promise<Played> {
  const run = runs[0] as CellRun;
  const { plan } = run.cell;
  const tally = new (class extends RunTally {
    override add(spec: MatchSpec, result: MatchResult): void {
      super.add(spec, result);
      run.add(spec, result);
    }
  })(plan, project.config);
  // The server and its sockets are loaded only for a run that needs them.
  const { checkLive } = await import("../live/check-live.js");
  const job = { bundle: project.bundle, plan, tally, out, onProgress, startMs: performance.now() };
  const { findings } = await checkLive(job, plan.live as NonNullable<typeof plan.live>);
  return { findings, isolations: [null] };
}
