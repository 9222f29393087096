import { type Reading, readingAt, sampleOf } from "../../lab/balance/readings.js";
import { rounded } from "../../lab/balance/statistics.js";
import {
  type BalanceCell,
  type BalanceReport,
  type Estimate,
  type Measured,
  settingText,
} from "../../lab/results/balance-report.js";
import { estimateIn } from "../terminal/format-balance.js";
import type { BalanceView, MetricView, Packed, Spread } from "./data.js";
import type { Trimmer } from "./limits.js";

const BINS = 24;
const MAX_SPREAD_PROFILES = 12;

function packed(estimate: Estimate | undefined): Packed {
  if (estimate?.value == null) return null;
  // Rounding these again would make the page differ from the terminal.
  return [estimate.value, estimate.low, estimate.high, estimate.matches];
}

/** Makes what the balance page shows, under any limits. Each metric is worked out once. */
export function balanceViewer(report: BalanceReport, before: Measured | undefined): (trim: Trimmer) => BalanceView {
  const paths = new Set<string>();
  for (const [category, entries] of Object.entries(report.cells[0]?.categories ?? {}))
    for (const name of Object.keys(entries)) paths.add(`${category}.${name}`);
  const readings = [...paths].flatMap((path) => readingAt(report.metrics, path) ?? []);
  const gated = new Set([...Object.keys(report.guards), ...report.budgets.map(({ metric }) => metric)]);
  const gates = [...report.budgets, ...(report.comparison?.guards ?? [])];
  const broken = new Set(gates.filter((gate) => gate.broken).map(({ metric }) => metric));
  const rank = ({ path, info }: Reading): number => (gated.has(path) ? 0 : path === info.name ? 1 : 2);
  const ranked = readings.toSorted((a, b) => rank(a) - rank(b));
  const profiles = report.margins.filter(({ by }) => by === "profile").map(({ value }) => value);
  const known = new Map<Reading, MetricView>();
  const viewOf = (reading: Reading): MetricView => {
    const { path, info } = reading;
    const view = known.get(reading) ?? {
      path,
      unit: info.unit,
      scope: info.scope,
      byCell: report.cells.map(({ categories }) => packed(estimateIn(categories, path))),
      byMargin: report.margins.map(({ categories }) => packed(estimateIn(categories, path))),
      spreads: spreadsOf(reading, profiles.slice(0, MAX_SPREAD_PROFILES), report, before),
    };
    known.set(reading, view);
    return view;
  };

  return (trim) => {
    const cells = report.cells.slice(0, trim.limits.cells);
    const margins = trim.first(report.margins, "names", "profiles and values of settings");
    const kept = new Set(trim.first(ranked, "metrics", "metrics and keys of metrics"));
    if (profiles.length > MAX_SPREAD_PROFILES)
      trim.notes.add(`The distributions of profiles after the first ${MAX_SPREAD_PROFILES}.`);
    const metrics = readings
      .filter((reading) => kept.has(reading))
      .map(viewOf)
      .map((view) => ({
        ...view,
        byCell: view.byCell.slice(0, cells.length),
        byMargin: view.byMargin.slice(0, margins.length),
      }));
    const fed = metrics.filter(({ byCell }) => byCell.some((value) => value?.[0]));
    return {
      ...placesOf(cells),
      margins: margins.map(({ by, value }) => ({ by, value })),
      metrics,
      first:
        (fed.find(({ path }) => broken.has(path)) ?? fed.find(({ path }) => gated.has(path)) ?? fed[0] ?? metrics[0])
          ?.path ?? "",
      unfed: trim.first(report.unfed, "names", "metrics for which nothing was counted"),
      keptMatches: report.matches.length,
    };
  };
}

/** A row for each line-up, and a column for each combination of whatever else varies. */
function placesOf(cells: readonly BalanceCell[]): Pick<BalanceView, "places" | "columnsBy"> {
  const partsOf = ({ settings, network, mode }: BalanceCell): [string, unknown][] => [
    ...Object.entries(settings),
    ["network", network],
    ["mode", mode],
  ];
  const all = cells.map((cell) => partsOf(cell).map(([, value]) => settingText(value)));
  const names = cells[0] === undefined ? [] : partsOf(cells[0]).map(([name]) => name);
  const varying = [...names.keys()].filter((part) => all.some((parts) => parts[part] !== all[0]?.[part]));
  const shown = varying.length > 0 ? varying : [names.length - 2];
  return {
    columnsBy: shown.map((part) => names[part]).join(", "),
    places: cells.map(({ lineup, qualified }, cell) => ({
      row: lineup,
      column: shown.map((part) => all[cell]?.[part]).join(", "),
      qualified,
    })),
  };
}

/** One value for each match and profile. */
function spreadsOf(
  reading: Reading,
  profiles: readonly string[],
  after: Measured,
  before: Measured | undefined,
): Spread[] {
  const groups = profiles.flatMap((profile) =>
    [before, after].flatMap((run, side) => {
      const values: number[] = [];
      for (const row of run?.matches ?? []) {
        if (!row.players.some((player) => player.profile === profile)) continue;
        const [sum, weight] = sampleOf(row, reading, profile);
        if (weight > 0) values.push(sum / weight);
      }
      return values.length === 0 ? [] : [{ profile, isBefore: side === 0, values: Float64Array.from(values).sort() }];
    }),
  );
  const least = Math.min(...groups.map(({ values }) => quantile(values, 0)));
  const width = Math.max(...groups.map(({ values }) => quantile(values, 1))) - least || 1;
  return groups.map(({ values, ...group }) => {
    const bins = new Array<number>(BINS).fill(0);
    for (const value of values) {
      const bin = Math.min(BINS - 1, Math.floor((BINS * (value - least)) / width));
      bins[bin] = (bins[bin] as number) + 1;
    }
    const quartiles = [0, 0.25, 0.5, 0.75, 1].map((share) => rounded(quantile(values, share))) as Spread["quartiles"];
    return { ...group, matches: values.length, quartiles, bins };
  });
}

function quantile(sorted: Float64Array, share: number): number {
  const place = share * (sorted.length - 1);
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]] as [number, number];
  return below + (above - below) * (place % 1);
}
