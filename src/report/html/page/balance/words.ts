import { NO_DATA } from "../../../../text/figures.js";
import { withInterval } from "../../../terminal/estimates.js";
import type { MetricView, Packed } from "../../data.js";

/** Such as "41.2 ±3.5". */
export function packedText(packed: Packed | undefined): string {
  if (!packed) return NO_DATA;
  const [value, low, high, matches] = packed;
  return withInterval({ value, low, high, matches });
}

/** What an axis of this metric is called. */
export function axisOf({ path, unit }: MetricView): string {
  const name = path.slice(path.indexOf(".") + 1);
  return unit === null ? name : `${name} (${unit})`;
}
