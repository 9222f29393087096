import { join } from "node:path";
import {
  type BalanceCell,
  type BalanceReport,
  type Categories,
  settingText,
} from "../../lab/results/balance-report.js";
import { commaSeparated, counted, duration, figure, NO_DATA } from "../../text/figures.js";
import { showAllowed } from "./allowed.js";
import { showAnomalies } from "./anomalies.js";
import { campaignDoubt, campaignRemark, showBarren } from "./campaign.js";
import { INTERVAL_LEGEND, showBudgets, unusualSample, usualSample, withInterval } from "./estimates.js";
import { showFinding } from "./findings.js";
import { comparisonConclusionOf, gateOf, showComparison } from "./format-comparison.js";
import { type FormatOptions, Screen, verdictLabel } from "./screen.js";

/** What fits 80 columns beside a name. */
const COLUMNS = 3;
const CELL_COLUMNS = 2;
const MAX_REASONS_SHOWN = 8;

export function estimateIn(categories: Categories, path: string): Categories[string][string] | undefined {
  const dot = path.indexOf(".");
  return categories[path.slice(0, dot)]?.[path.slice(dot + 1)];
}

function shown(categories: Categories, path: string, usualMatches: number): string {
  const estimate = estimateIn(categories, path);
  return estimate === undefined
    ? NO_DATA
    : `${withInterval(estimate)} ${unusualSample(estimate, usualMatches)}`.trimEnd();
}

/** A balance report as a terminal shows it. `chosen` are the metrics to give for each cell. */
export function formatBalance(
  report: BalanceReport,
  chosen: readonly string[] | undefined,
  options: FormatOptions = {},
): string {
  const screen = new Screen(options);
  const { setup, cells, comparison } = report;
  const verdict = verdictLabel(report.verdict);
  screen.wrap(balanceScopeOf(report), verdict);
  const time = `${duration(report.simulatedSec)} of play in ${duration(report.wallSec)}${setup.live === null ? "" : ", live"}`;
  screen.wrap(`${time}${campaignRemark(report.campaign)}; ${INTERVAL_LEGEND}; n counts matches`, {
    label: " ".repeat(verdict.label.length),
    style: "dim",
  });
  for (const finding of report.findings) showFinding(screen, finding, report.attempts);
  showAllowed(screen, report.allowed);

  const gated = [...new Set([...Object.keys(report.guards), ...report.budgets.map(({ metric }) => metric)])];
  const own = report.metrics.map(({ name }) => name).filter((name) => !name.startsWith("anomalies."));
  const headline =
    chosen ?? [...new Set([...gated, ...own])].filter((name) => !name.startsWith("anomalies.")).slice(0, CELL_COLUMNS);
  // With a baseline, only the changes are shown. The values themselves are in the saved files.
  if (comparison === null) showMargins(screen, report, own, chosen ?? [...new Set([...headline, ...gated])]);
  if (comparison === null || chosen !== undefined) showCells(screen, cells, headline);
  showSampling(screen, report);
  const labelOf = labeller(cells);
  const labelled = cells.map((cell) => ({ ...cell, label: labelOf(cell) }));
  showBarren(screen, labelled);
  showAnomalies(screen, labelled);
  if (comparison !== null) showComparison(screen, comparison);
  showBudgets(screen, report.budgets);

  screen.blank();
  screen.wrap(balanceConclusionOf(report), verdict);
  for (const [label, file] of [
    ["Report: ", "report.json"],
    ["Rows:   ", "matches.csv"],
  ] as const) {
    screen.line(join(report.out, file), { label, labelStyle: "dim", style: "dim" });
  }
  return screen.toString();
}

export function balanceScopeOf({ setup, cells, qualified, attempts, seed }: BalanceReport): string {
  const count = `${figure(qualified)} of ${counted(attempts, "match", "matches")} qualified`;
  return `${setup.game}${setup.scan ? ", a scan" : ""}: ${counted(cells.length, "cell")}, ${count}, seed ${seed}`;
}

export function balanceConclusionOf({
  verdict,
  findings,
  campaign,
  comparison,
  budgets,
  cells,
  qualified,
}: BalanceReport): string {
  const doubt = campaignDoubt(campaign, cells) ?? (qualified === 0 && "No match qualified, so nothing was measured.");
  if (verdict === "invalid" && doubt) return doubt;
  const errors = findings.filter(({ severity }) => severity === "error").length;
  const gate = campaign?.shard
    ? "The merge will judge the budgets."
    : comparison !== null
      ? comparisonConclusionOf(comparison, budgets)
      : (gateOf(budgets) ?? "No budget is set. To see what a change moves, give this run to the next as --baseline.");
  return `${errors > 0 ? `${counted(errors, "error")}. ` : ""}${gate}`;
}

/** Every metric by profile, and the chosen few by each setting. */
function showMargins(
  screen: Screen,
  { margins, metrics }: BalanceReport,
  all: readonly string[],
  few: readonly string[],
): void {
  for (const by of new Set(margins.map((margin) => margin.by))) {
    const groups = margins.filter((margin) => margin.by === by);
    const isProfile = groups[0] === margins[0];
    screen.section(
      `By ${by}`,
      isProfile ? "over all cells; * is the team's, from teams of one profile" : "over all cells",
    );
    for (let first = 0; first < groups.length; first += COLUMNS) {
      const some = groups.slice(first, first + COLUMNS);
      const paths = isProfile ? all : few;
      const samples = some.map(({ categories }) => usualSample(paths.map((path) => estimateIn(categories, path))));
      const rows = paths.map((path) => {
        const mark = isProfile && metrics.find(({ name }) => name === path)?.scope === "team" ? "*" : "";
        return [
          path + mark,
          ...some.map(({ categories }, column) => shown(categories, path, samples[column] as number)),
        ];
      });
      screen.table(
        [
          ["", ...some.map(({ value }) => value)],
          ["", ...samples.map((matches) => `n=${figure(matches)}`)],
        ],
        rows,
      );
    }
  }
}

/** Names a cell by what sets it apart from the others. */
export function labeller(cells: readonly BalanceCell[]): (cell: BalanceCell) => string {
  const partsOf = ({ settings, network, mode }: BalanceCell): string[] =>
    [...Object.values(settings), network, mode].map(settingText);
  const [first = [], ...others] = cells.map(partsOf);
  const varies = first.map((part, index) => others.some((parts) => parts[index] !== part));
  return (cell) => [cell.lineup, ...partsOf(cell).filter((_, index) => varies[index])].join(", ");
}

function showCells(screen: Screen, cells: readonly BalanceCell[], paths: readonly string[]): void {
  const labelOf = labeller(cells);
  const halves = paths.map((path) => [path.slice(0, path.indexOf(".") + 1), path.slice(path.indexOf(".") + 1)]);
  const headings = [0, 1].map((line) => [
    "",
    line === 0 ? "" : "qualified",
    ...halves.map((half) => half[line] as string),
  ]);
  screen.section("By cell", "--metric chooses the columns");
  screen.table(
    headings,
    cells.map((cell) => [
      labelOf(cell),
      `${cell.qualified} of ${cell.attempts}`,
      ...paths.map((path) => shown(cell.categories, path, cell.qualified)),
    ]),
  );
}

function showSampling(screen: Screen, { cells, unfed, setup }: BalanceReport): void {
  const reasons = new Map<string, number>();
  for (const { failures } of cells)
    for (const [reason, count] of Object.entries(failures)) reasons.set(reason, (reasons.get(reason) ?? 0) + count);
  const phrases = [...reasons].sort((a, b) => b[1] - a[1]).map(([reason, count]) => `${figure(count)}× ${reason}`);
  const labelOf = labeller(cells);
  const capped = cells
    .filter((cell) => cell.capped)
    .map((cell) => `${labelOf(cell)} (${cell.qualified} of ${setup.qualifying})`);
  if (phrases.length + unfed.length > 0) screen.blank();
  const more = phrases.length > MAX_REASONS_SHOWN ? [`and ${phrases.length - MAX_REASONS_SHOWN} more reasons`] : [];
  if (phrases.length > 0)
    screen.wrap(commaSeparated([...phrases.slice(0, MAX_REASONS_SHOWN), ...more]), {
      label: "Did not qualify  ",
      labelStyle: "bold",
    });
  if (capped.length > 0)
    screen.wrap(commaSeparated(capped), { label: `Ended at the cap of ${setup.attempts}  `, labelStyle: "yellow" });
  if (unfed.length > 0) screen.wrap(commaSeparated(unfed), { label: "Nothing counted for  ", labelStyle: "yellow" });
}
