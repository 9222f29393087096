import { isDeepStrictEqual } from "node:util";
import type { MetricInfo } from "../../metrics/define.js";
import type { Budget } from "../../project/config/balance.js";
import {
  type BalanceCell,
  type BalanceReport,
  type BudgetResult,
  type Estimate,
  type Setup,
  settingText,
  someOf,
} from "../results/balance-report.js";
import type { CellRun } from "./cell-run.js";
import { CellFigures } from "./figures.js";
import { byCategory, type Reading, readingAt } from "./readings.js";

/** One cell of the report. */
export function summariseCell(
  run: CellRun,
  figures: CellFigures,
  readings: readonly Reading[],
  setup: Setup,
): BalanceCell {
  const { plan, ...cell } = run.cell;
  const { qualified, failures } = run;
  const { mode, netcodeHealth, closeUp, anomalies, isolation, barren, matches } = run.tally.toCell();
  const profiles = [...new Set(cell.profiles)];
  const categories = byCategory(readings, (reading) => {
    const whole = CellFigures.estimate([figures], reading);
    if (profiles.length === 1 || reading.info.scope === "team") return whole;
    return {
      ...whole,
      byProfile: Object.fromEntries(
        profiles.map((profile) => [profile, CellFigures.estimate([figures], reading, profile)]),
      ),
    };
  });
  return {
    ...cell,
    mode,
    allSettings: plan.settings as Record<string, unknown>,
    attempts: matches,
    qualified,
    failures: Object.fromEntries(failures),
    capped: qualified < (setup.qualifying ?? 0) && matches >= setup.attempts,
    categories,
    netcodeHealth,
    closeUp,
    anomalies,
    isolation,
    barren,
  };
}

/** The figures for each profile, and for each value of each setting that varies. */
export function marginsOf(
  cells: readonly BalanceCell[],
  figures: readonly CellFigures[],
  readings: readonly Reading[],
  all: readonly string[],
): BalanceReport["margins"] {
  const played = all.filter((profile) => cells.some(({ profiles }) => profiles.includes(profile)));
  const margins = played.map((value) => ({
    by: "profile",
    value,
    categories: byCategory(readings, (reading) => CellFigures.estimate(figures, reading, value)),
  }));
  for (const by of Object.keys(cells[0]?.settings ?? {})) {
    const values = [...new Set(cells.map(({ settings }) => settingText(settings[by])))];
    for (const value of values.length > 1 ? values : []) {
      const some = figures.filter((_, cell) => settingText(cells[cell]?.settings[by]) === value);
      margins.push({ by, value, categories: byCategory(readings, (reading) => CellFigures.estimate(some, reading)) });
    }
  }
  return margins;
}

/** Holds a run against the project's budgets. */
export function judgeBudgets(
  cells: readonly BalanceCell[],
  figures: readonly CellFigures[],
  metrics: readonly MetricInfo[],
  budgets: Readonly<Record<string, Budget | readonly Budget[]>>,
): BudgetResult[] {
  return Object.entries(budgets).flatMap(([metric, given]) =>
    [given].flat().map((budget): BudgetResult => {
      const { min = Number.NEGATIVE_INFINITY, max = Number.POSITIVE_INFINITY, profile } = budget;
      const reading = readingAt(metrics, metric) as Reading;
      const covered = [...cells.keys()].filter((cell) => covers(budget, reading, cells[cell] as BalanceCell));
      const estimateOf = (some: readonly number[]): Estimate =>
        CellFigures.estimate(
          some.map((cell) => figures[cell] as CellFigures),
          reading,
          profile,
        );
      const estimate = estimateOf(covered);
      const result = { metric, ...budget, estimate };
      if (covered.length === 0)
        return { ...result, broken: null, reason: "this run has none of its cells", skipped: true };
      if (estimate.value === null) return { ...result, broken: null, reason: "it has no data" };
      if (estimate.value < min || estimate.value > max) return { ...result, broken: true };
      const empty = covered.filter((cell) => estimateOf([cell]).value === null).map((cell) => cells[cell]?.name ?? "");
      if (empty.length === 0) return { ...result, broken: false };
      const fix = "If it cannot have any there, narrow the budget by profile, players or settings";
      return { ...result, broken: null, reason: `it has no data in ${someOf(empty)}. ${fix}` };
    }),
  );
}

/** Whether a budget is about a cell. A team's metric is a profile's only where the whole team has it. */
function covers({ profile, players, settings = {} }: Budget, { info }: Reading, cell: BalanceCell): boolean {
  const seats = cell.profiles.filter((each) => profile === undefined || each === profile).length;
  return (
    (info.scope === "team" ? seats === cell.profiles.length : seats > 0) &&
    (players === undefined || players === cell.profiles.length) &&
    Object.entries(settings).every(([name, value]) => isDeepStrictEqual(cell.allSettings[name], value))
  );
}
