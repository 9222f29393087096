import type { Sample } from "../../game/metrics/collector.js";
import type { MetricInfo } from "../../game/metrics/define.js";
import { Summary, type SummaryData } from "../../kit/summary.js";
import { DETECTORS } from "../detectors/anomalies.js";
import type { MatchResult } from "../match/judge.js";
import type { SeatHealthData } from "../match/seat-health.js";

const info = (name: string, scope: MetricInfo["scope"], unit: string): MetricInfo => ({
  name,
  scope,
  unit,
  absentKey: "none",
  isYesOrNo: false,
});

/** What every project has. Unlike its own metrics, these come from every match, whether or not it qualified. */
export const BUILT_IN_METRICS: readonly MetricInfo[] = [
  { ...info("sampling.qualifiedPct", "team", "%"), isYesOrNo: true },
  info("netcodeHealth.rttMs", "player", "ms"),
  info("netcodeHealth.missedTickPct", "player", "%"),
  info("netcodeHealth.correctionsPerMin", "player", "/min"),
  info("netcodeHealth.tickSkewMs", "player", "ms"),
  info("netcodeHealth.inputDelayMs", "player", "ms"),
  info("netcodeHealth.bytesDownPerSec", "player", "B/s"),
  ...DETECTORS.map((name) => info(`anomalies.${name}PerMin`, "team", "/min")),
];

/** Whether a metric comes from every match. */
export function isBuiltIn(name: string): boolean {
  return /^(sampling|netcodeHealth|anomalies)\./.test(name);
}

function meanOf(data: SummaryData): Sample {
  const summary = new Summary();
  summary.merge(data);
  const { mean, samples } = summary.figures();
  return [(mean ?? 0) * samples, samples];
}

/** One seat's share of them. */
export function seatSamples({ counts, summaries }: SeatHealthData, tickRate: number): Record<string, Sample> {
  const seconds = counts.seatedTicks / tickRate;
  return {
    "netcodeHealth.rttMs": meanOf(summaries.rttMs),
    "netcodeHealth.missedTickPct": [100 * counts.missedTicks, counts.ticks],
    "netcodeHealth.correctionsPerMin": [counts.corrections, seconds / 60],
    "netcodeHealth.tickSkewMs": meanOf(summaries.tickSkewMs),
    "netcodeHealth.inputDelayMs": meanOf(summaries.inputDelayMs),
    "netcodeHealth.bytesDownPerSec": [counts.bytesDown, seconds],
  };
}

/** The team's. */
export function teamSamples({ anomalies }: MatchResult, qualified: boolean): Record<string, Sample> {
  const samples: Record<string, Sample> = { "sampling.qualifiedPct": [qualified ? 100 : 0, 1] };
  for (const name of DETECTORS) {
    const count = anomalies.counts[name];
    samples[`anomalies.${name}PerMin`] = count === null ? [0, 0] : [count, anomalies.playSec / 60];
  }
  return samples;
}
