import { LN2_HEAD, LN2_TAIL, LOG_PAIRS, RESCALE } from "./constants.js";
import { exponentOf, powerOfTwo, quotientError, sumError } from "./float.js";

/** Outside these, a number may be subnormal, or the power of two that scales it may be. */
const MIN_UNSCALED = 1e-300;
const MAX_UNSCALED = 1e300;
const FIRST_SIXTY_FOURTH = 48;

/** The pair that `takeLog` leaves. Read it before the next call. */
export const logarithm = /* @__PURE__ */ new Float64Array(2);

/** Leaves ln x, for a finite x above 0, in `logarithm`. It is good to 68 bits, as `pow` magnifies its error 746-fold. */
export function takeLog(x: number): void {
  const scaled = x < MIN_UNSCALED ? x * RESCALE : x > MAX_UNSCALED ? x / RESCALE : x;
  // A mantissa from 0.75 to 1.5 has no doublings to cancel against when x is near 1.
  const exponent = exponentOf(scaled * (4 / 3));
  const mantissa = scaled * powerOfTwo(-exponent);
  const doublings = exponent + (x < MIN_UNSCALED ? -600 : x > MAX_UNSCALED ? 600 : 0);
  // ln m = ln c + 2 atanh s, where s = (m - c) / (m + c). The nearest 64th for c keeps s within 1/192.
  const index = (mantissa * 64 + 0.5) | 0;
  const near = index / 64;
  const bottom = mantissa + near;
  const s = (mantissa - near) / bottom;
  const sLow = quotientError(mantissa - near, 0, bottom, sumError(mantissa, near, bottom), s);
  const z = s * s;
  const series = 2 * sLow * (1 + z) + s * z * (2 / 3 + z * (2 / 5 + z * (2 / 7 + z * (2 / 9))));
  const at = 2 * (index - FIRST_SIXTY_FOURTH);
  const known = LOG_PAIRS[at] as number;
  const whole = doublings * LN2_HEAD;
  // Each sum adds a smaller term to a larger one or to 0, so one subtraction recovers what it rounded off.
  const coarse = whole + known;
  const high = coarse + 2 * s;
  const roundedOff = whole - coarse + known + (coarse - high + 2 * s);
  const low = roundedOff + (LOG_PAIRS[at + 1] as number) + doublings * LN2_TAIL + series;
  const sum = high + low;
  logarithm[0] = sum;
  logarithm[1] = high - sum + low;
}

/** `Math.log`, with the same bits on every engine. Within 0.51 ulp. */
export function log(x: number): number {
  if (!(x > 0)) return +x === 0 ? -Infinity : Number.NaN;
  if (!(x < Infinity)) return Infinity;
  takeLog(+x);
  return logarithm[0] as number;
}
