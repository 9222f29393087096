import type { Estimate } from "../../../../lab/results/balance-report.js";
import type { MetricView, Packed } from "../../data.js";

export function estimateOf(packed: Packed | undefined): Estimate {
  const [value, low, high, matches] = packed ?? [null, null, null, 0];
  return { value, low, high, matches };
}

/** What an axis of this metric is called. */
export function axisOf({ path, unit }: MetricView): string {
  const name = path.slice(path.indexOf(".") + 1);
  return unit === null ? name : `${name} (${unit})`;
}
