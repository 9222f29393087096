import { join } from "node:path";
import { writeWhole } from "../../node/saved-files.js";
import { BUILT_IN_METRICS } from "../../project/config/built-in-metrics.js";
import type { Campaign } from "../campaign/campaign.js";
import { BALANCE_FORMAT, type BalanceReport, isUnproven } from "../results/balance-report.js";
import type { Finding } from "../results/check-report.js";
import type { Description } from "../results/description.js";
import { applyAllow } from "../tally/allow.js";
import { CellTally } from "../tally/cell-tally.js";
import { verdictOf } from "../tally/conclude.js";
import type { CellRun } from "./cell-run.js";
import { compareInTurns } from "./compare.js";
import { MatchTable } from "./csv.js";
import { CellFigures } from "./figures.js";
import type { BalancePlan } from "./plan.js";
import { readingsOf } from "./readings.js";
import type { LocatedRun } from "./run-matches.js";
import { judgeBudgets, marginsOf, summariseCell } from "./summarise.js";

const CSV_PIECE_LENGTH = 2 ** 18;

/** A matrix that has been played. */
export interface PlayedMatrix {
  readonly plan: BalancePlan;
  readonly description: Description;
  readonly runs: readonly CellRun[];
  readonly findings: Finding[];
  readonly baseline: LocatedRun | undefined;
  readonly out: string;
  readonly wallSec: number;
  /** Undefined for a live run. */
  readonly campaign?: Campaign;
}

/** Makes the report, and saves it as report.json and matches.csv. */
export async function assembleReport({
  plan,
  description,
  runs,
  findings,
  baseline,
  out,
  wallSec,
  campaign,
}: PlayedMatrix): Promise<BalanceReport> {
  const { setup, seed } = plan;
  const { metrics: declared = [], budgets: bounds = {}, guards = {}, profiles = [] } = description.balance ?? {};
  const metrics = [...declared, ...BUILT_IN_METRICS];
  // A key that a match lacks may count as zero there, so nothing can be summed until all keys are known.
  const budgeted = Object.keys(bounds);
  const paths = runs.flatMap((run) => [...run.paths]);
  const readings = readingsOf(metrics, paths);
  const summed = readingsOf(metrics, [...paths, ...budgeted]);
  const figures = runs.map(({ cell }) => new CellFigures(summed, cell.profiles));
  const table = new MatchTable(readings, plan.cells);
  async function* sumAndTabulate(): AsyncGenerator<string> {
    let piece = table.head;
    for (const [index, run] of runs.entries()) {
      for (const row of run.rows(campaign?.results)) {
        figures[index]?.add(row);
        piece += table.linesOf(row);
        if (piece.length < CSV_PIECE_LENGTH) continue;
        yield piece;
        piece = "";
      }
    }
    yield piece;
  }
  await writeWhole(join(out, "matches.csv"), sumAndTabulate());

  const cells = runs.map((run, index) => summariseCell(run, figures[index] as CellFigures, readings, setup));
  const budgets = judgeBudgets(cells, figures, metrics, bounds);
  const matches = runs.flatMap(({ kept }) => kept);
  const measured = {
    digest: CellTally.digestOf(runs.map(({ tally }) => tally)),
    campaign: campaign?.figures ?? null,
    seed,
    setup,
    metrics,
    guards,
    budgets,
    cells,
    matches,
  };
  const comparison = baseline === undefined ? null : await compareInTurns(baseline, { ...measured, folders: [out] });
  const sumOf = (count: (run: CellRun) => number): number => runs.reduce((sum, run) => sum + count(run), 0);
  const qualified = sumOf((run) => run.qualified);
  const isBroken = budgets.some(({ broken }) => broken) || comparison?.verdict === "fail";
  const isProven = qualified > 0 && !budgets.some(isUnproven) && comparison?.verdict !== "invalid";
  const isBarren = cells.some(({ barren }) => barren);
  const report: BalanceReport = {
    format: BALANCE_FORMAT,
    kind: "balance",
    verdict: verdictOf(findings, campaign?.figures ?? null, { isBroken, isProven, isBarren }),
    attempts: sumOf(({ tally }) => tally.matches),
    qualified,
    simulatedSec: Math.round((1000 * sumOf(({ tally }) => tally.ticks)) / description.game.tickRate) / 1000,
    wallSec,
    out,
    serverOnly: description.serverOnly,
    unfed: declared.map(({ name }) => name).filter((name) => !runs.some(({ fed }) => fed.has(name))),
    ...applyAllow(findings, description.allow),
    comparison,
    margins: marginsOf(cells, figures, readings, profiles),
    ...measured,
  };
  return saveBalance(report);
}

export async function saveBalance(report: BalanceReport): Promise<BalanceReport> {
  await writeWhole(join(report.out, "report.json"), `${JSON.stringify(report)}\n`);
  return report;
}
