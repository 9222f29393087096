import type { Sample } from "../../metrics/collector.js";
import { Summary, type SummaryData } from "../../metrics/summary.js";
import { DETECTORS } from "../../project/config/built-in-metrics.js";
import type { MatchRow } from "../results/balance-report.js";
import type { MatchResult } from "../results/match-result.js";
import type { SeatHealthData } from "../results/seat-health.js";

/** What a row needs to know of the cell that played it. */
export interface RowSetup {
  /** The cell's index. */
  readonly cell: number;
  readonly profiles: readonly string[];
  readonly tickRate: number;
  readonly scan: boolean;
  readonly isExisting?: boolean | undefined;
}

/** A match's result as a row of a balance report. */
export function rowOf(
  { cell, profiles, tickRate, scan, isExisting }: RowSetup,
  seed: number,
  result: MatchResult,
): MatchRow {
  const failure = failureOf(result, scan);
  const metrics = result.measurement?.metrics;
  const players = profiles.map((profile, seat) => {
    const health = result.seats[seat];
    return { profile, values: { ...metrics?.players[seat], ...(health && seatSamples(health, tickRate, isExisting)) } };
  });
  const team = { ...metrics?.team, ...teamSamples(result, failure === null) };
  return { cell, seed, seconds: result.ticks / tickRate, failure, team, players };
}

function failureOf({ faults, ticks, measurement }: MatchResult, scan: boolean): string | null {
  if (faults.some(({ kind }) => kind === "threw" || kind === "hung")) return "crashed";
  if (faults.some(({ kind }) => kind === "slow")) return "too slow";
  if (ticks === 0) return "never started";
  // A scan's matches are cut short, so they are not held to what a whole one must reach.
  return scan ? null : (measurement?.unqualified ?? null);
}

function meanOf(data: SummaryData): Sample {
  const summary = new Summary();
  summary.merge(data);
  const { mean, samples } = summary.figures();
  return [(mean ?? 0) * samples, samples];
}

/** One seat's values of the built-in metrics. */
export function seatSamples(
  { counts, summaries, measured, limitedTicks = 0 }: SeatHealthData,
  tickRate: number,
  isExisting = false,
): Record<string, Sample> {
  const seconds = counts.seatedTicks / tickRate;
  return {
    "netcodeHealth.rttMs": meanOf(summaries.rttMs),
    "netcodeHealth.missedTickPct": [100 * counts.missedTicks, counts.ticks],
    "netcodeHealth.correctionsPerMin":
      isExisting && !measured?.includes("corrections") ? [0, 0] : [counts.corrections, seconds / 60],
    "netcodeHealth.tickSkewMs": meanOf(summaries.tickSkewMs),
    "netcodeHealth.inputDelayMs": meanOf(summaries.inputDelayMs),
    "netcodeHealth.bytesDownPerSec": [counts.bytesDown, seconds],
    "netcodeHealth.limitedPct": isExisting ? [0, 0] : [100 * limitedTicks, counts.seatedTicks],
  };
}

/** The team's values of the built-in metrics. */
export function teamSamples({ anomalies }: MatchResult, qualified: boolean): Record<string, Sample> {
  const samples: Record<string, Sample> = { "sampling.qualifiedPct": [qualified ? 100 : 0, 1] };
  for (const name of DETECTORS) {
    const count = anomalies.counts[name];
    samples[`anomalies.${name}PerMin`] = count === null ? [0, 0] : [count, anomalies.playSec / 60];
  }
  return samples;
}
