import type { MetricInfo } from "../../metrics/define.js";

/** The detectors that count episodes in every match. */
export const DETECTORS = ["stall", "frozenDrain", "heldKey", "oscillation", "rotation", "skewGrowth"] as const;

const info = (name: string, scope: MetricInfo["scope"], unit: string): MetricInfo => ({
  name,
  scope,
  unit,
  absentKey: "none",
  isYesOrNo: false,
});

/**
 * The metrics that every project has. Unlike its own metrics, these come from every match, whether or not it
 * qualified.
 */
export const BUILT_IN_METRICS: readonly MetricInfo[] = [
  { ...info("sampling.qualifiedPct", "team", "%"), isYesOrNo: true },
  info("netcodeHealth.rttMs", "player", "ms"),
  info("netcodeHealth.missedTickPct", "player", "%"),
  info("netcodeHealth.correctionsPerMin", "player", "/min"),
  info("netcodeHealth.tickSkewMs", "player", "ms"),
  info("netcodeHealth.inputDelayMs", "player", "ms"),
  info("netcodeHealth.bytesDownPerSec", "player", "B/s"),
  info("netcodeHealth.limitedPct", "player", "%"),
  ...DETECTORS.map((name) => info(`anomalies.${name}PerMin`, "team", "/min")),
];

/** Whether a metric comes from every match. */
export function isBuiltIn(name: string): boolean {
  return /^(sampling|netcodeHealth|anomalies)\./.test(name);
}
