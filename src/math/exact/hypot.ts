import { RESCALE } from "./constants.js";
import { productError, rootError, sumError } from "./float.js";

/** Between these, neither a square nor its rounding error leaves the range of a double. */
const MIN_UNSCALED = 1e-120;
const MAX_UNSCALED = 1e120;

/**
 * `Math.hypot`, with the same bits on every engine. Within 0.51 ulp, or 0.8 if the result is subnormal.
 * A result that a double can hold, such as `hypot(3, 4)`, is exact.
 */
export function hypot(...values: number[]): number {
  let largest = 0;
  let hasNaN = false;
  // Indexed loops let an optimising engine read the arguments where they lie, with no array.
  for (let i = 0; i < values.length; i++) {
    const size = Math.abs(values[i] as number);
    if (size > largest) largest = size;
    else if (Number.isNaN(size)) hasNaN = true;
  }
  if (largest === Infinity) return Infinity;
  if (hasNaN) return Number.NaN;
  if (largest === 0) return 0;
  const scale = largest > MAX_UNSCALED ? 1 / RESCALE : largest < MIN_UNSCALED ? RESCALE : 1;
  let high = 0;
  let low = 0;
  for (let i = 0; i < values.length; i++) {
    const value = (values[i] as number) * scale;
    const square = value * value;
    const sum = high + square;
    low += sumError(high, square, sum) + productError(value, value, square);
    high = sum;
  }
  const root = Math.sqrt(high);
  return (root + rootError(high, low, root)) / scale;
}
