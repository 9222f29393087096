import { isDeepStrictEqual } from "node:util";
import type { MetricInfo } from "../../game/metrics/define.js";
import type { LoadedConfig } from "../config.js";
import { addCounts } from "../match/seat-health.js";
import type { Cell } from "../report.js";
import type { CellRun } from "./cell-run.js";
import { profilesOf } from "./config.js";
import { byCategory, estimateOf, type Reading, readingAt } from "./readings.js";
import {
  type BalanceCell,
  type BalanceReport,
  type BudgetResult,
  type MatchRow,
  type Setup,
  settingText,
} from "./report.js";

/** One cell of the report. */
export function summariseCell(
  run: CellRun,
  readings: readonly Reading[],
  setup: Setup,
  isolation: Cell["isolation"],
): BalanceCell {
  const { plan, ...cell } = run.cell;
  const { rows, qualified } = run;
  const { netcodeHealth, anomalies } = run.tally.toCell();
  const failures: Record<string, number> = Object.create(null);
  for (const { failure } of rows) if (failure !== null) addCounts(failures, { [failure]: 1 });
  const profiles = [...new Set(cell.profiles)];
  const categories = byCategory(readings, (reading) => {
    const whole = estimateOf(rows, reading);
    if (profiles.length === 1 || reading.info.scope === "team") return whole;
    return {
      ...whole,
      byProfile: Object.fromEntries(profiles.map((profile) => [profile, estimateOf(rows, reading, profile)])),
    };
  });
  return {
    ...cell,
    allSettings: plan.settings as Record<string, unknown>,
    attempts: rows.length,
    qualified,
    failures: { ...failures },
    capped: qualified < (setup.qualifying ?? 0),
    ...{ categories, netcodeHealth, anomalies, isolation },
  };
}

/** The figures for each profile, and for each value of each setting that varies. */
export function marginsOf(
  cells: readonly BalanceCell[],
  rows: readonly MatchRow[],
  readings: readonly Reading[],
  config: LoadedConfig,
): BalanceReport["margins"] {
  const played = profilesOf(config).filter((profile) => cells.some(({ profiles }) => profiles.includes(profile)));
  const margins = played.map((value) => ({
    by: "profile",
    value,
    categories: byCategory(readings, (reading) => estimateOf(rows, reading, value)),
  }));
  for (const by of Object.keys(cells[0]?.settings ?? {})) {
    const values = [...new Set(cells.map(({ settings }) => settingText(settings[by])))];
    for (const value of values.length > 1 ? values : []) {
      const some = rows.filter(({ cell }) => settingText(cells[cell]?.settings[by]) === value);
      margins.push({ by, value, categories: byCategory(readings, (reading) => estimateOf(some, reading)) });
    }
  }
  return margins;
}

/** Holds a run against the project's budgets. */
export function judgeBudgets(
  cells: readonly BalanceCell[],
  rows: readonly MatchRow[],
  metrics: readonly MetricInfo[],
  config: LoadedConfig,
): BudgetResult[] {
  return Object.entries(config.budgets?.metrics ?? {}).flatMap(([metric, given]) =>
    [given].flat().map((budget) => {
      const { min = Number.NEGATIVE_INFINITY, max = Number.POSITIVE_INFINITY, profile, settings = {} } = budget;
      const applies = ({ cell }: MatchRow): boolean =>
        Object.entries(settings).every(([name, value]) => isDeepStrictEqual(cells[cell]?.allSettings[name], value));
      const estimate = estimateOf(rows.filter(applies), readingAt(metrics, metric) as Reading, profile);
      return {
        metric,
        ...budget,
        estimate,
        broken: estimate.value === null ? null : estimate.value < min || estimate.value > max,
      };
    }),
  );
}
