import type { Sample } from "../../metrics/collector.js";
import type { MetricInfo } from "../../metrics/define.js";
import { isBuiltIn } from "../../project/config/built-in-metrics.js";
import type { Categories, MatchRow } from "../results/balance-report.js";
import { total } from "./statistics.js";

const EMPTY_SAMPLE: Sample = [0, 0];

/** A metric, or one key of it. */
export interface Reading {
  /** "category.name", or "category.name[key]". */
  readonly path: string;
  readonly info: MetricInfo;
}

/** The metrics that some matches have, with their keys. */
export function pathsIn(rows: readonly MatchRow[]): string[] {
  return rows.flatMap(({ team, players }) => [team, ...players.map(({ values }) => values)].flatMap(Object.keys));
}

/** Every metric in the order of its declaration, each followed by those of its keys that are among `paths`. */
export function readingsOf(metrics: readonly MetricInfo[], paths: Iterable<string>): Reading[] {
  const keyed = [...new Set(paths)].filter((path) => path.endsWith("]")).sort();
  return metrics.flatMap((info) =>
    [info.name, ...keyed.filter((path) => path.startsWith(`${info.name}[`))].map((path) => ({ path, info })),
  );
}

/** The reading of a path, whether or not a match has it. */
export function readingAt(metrics: readonly MetricInfo[], path: string): Reading | undefined {
  const info = metrics.find(({ name }) => path === name || path.startsWith(`${name}[`));
  return info && { path, info };
}

/** A reading among one player's values, or the team's. */
export function sampleIn(values: Readonly<Record<string, Sample>>, { path, info }: Reading): Sample {
  // A saved report may call a metric "constructor".
  const own = (name: string): Sample | undefined => (Object.hasOwn(values, name) ? values[name] : undefined);
  return own(path) ?? (info.absentKey === "zero" ? [0, own(info.name)?.[1] ?? 0] : EMPTY_SAMPLE);
}

/**
 * A reading in one match, over its players or those of one profile. A team's metric is a profile's only where the whole
 * team has it. A match that did not qualify has nothing but the built-in metrics.
 */
export function sampleOf(row: MatchRow, reading: Reading, profile?: string): Sample {
  if (row.failure !== null && !isBuiltIn(reading.path)) return EMPTY_SAMPLE;
  const players = row.players.filter((player) => profile === undefined || player.profile === profile);
  if (reading.info.scope === "player") return total(players.map(({ values }) => sampleIn(values, reading)));
  return players.length === row.players.length ? sampleIn(row.team, reading) : EMPTY_SAMPLE;
}

/** Every reading, by category. `of` gives one's figures. */
export function byCategory(
  readings: readonly Reading[],
  of: (reading: Reading) => Categories[string][string],
): Categories {
  const categories = new Map<string, [string, Categories[string][string]][]>();
  for (const reading of readings) {
    const dot = reading.path.indexOf(".");
    const category = reading.path.slice(0, dot);
    categories.set(category, [...(categories.get(category) ?? []), [reading.path.slice(dot + 1), of(reading)]]);
  }
  return Object.fromEntries([...categories].map(([name, entries]) => [name, Object.fromEntries(entries)]));
}
