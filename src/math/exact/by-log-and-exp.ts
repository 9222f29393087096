// The functions of `Math` that follow from the logarithm and the exponential. Each avoids the cancellation in its
// textbook formula.
import { LN2_HEAD, LN2_TAIL } from "./constants.js";
import { exp, expOfPair } from "./exp.js";
import { quotientError, sumError } from "./float.js";
import { log, logarithm, takeLog } from "./log.js";

/** What `Math.LN2` and `Math.LN10` lack of their true values. */
const LN2_LOW = 2.3190468138462996e-17;
const LN10_LOW = -2.1707562233822494e-16;
/** Beyond this, e^-x is lost beside 1, and 1 beside e^x. */
const LARGE_EXPONENT = 40;
/** Beyond this, 1 is lost beside x². */
const LARGE_ROOT = 1e9;

function logInBase(x: number, lnBase: number, lnBaseLow: number): number {
  if (!(x > 0 && x < Infinity)) return log(x);
  takeLog(x);
  const quotient = (logarithm[0] as number) / lnBase;
  return quotient + quotientError(logarithm[0] as number, logarithm[1] as number, lnBase, lnBaseLow, quotient);
}

/** e^size / 2, which is finite for some sizes at which e^size is not. */
function halfExp(size: number): number {
  const high = size - LN2_HEAD;
  return expOfPair(high, sumError(size, -LN2_HEAD, high) - LN2_TAIL);
}

export function log2(x: number): number {
  return logInBase(+x, Math.LN2, LN2_LOW);
}

export function log10(x: number): number {
  return logInBase(+x, Math.LN10, LN10_LOW);
}

export function log1p(value: number): number {
  const x = +value;
  const sum = 1 + x;
  if (sum === 1) return x;
  if (!(sum > 0 && sum < Infinity)) return log(sum);
  takeLog(sum);
  return (logarithm[0] as number) + ((logarithm[1] as number) + sumError(1, x, sum) / sum);
}

export function expm1(value: number): number {
  const x = +value;
  const power = exp(x);
  if (power === 1) return x;
  const high = power - 1;
  if (!(Math.abs(x) < LARGE_EXPONENT)) return high;
  // The logarithm of the rounded power tells what the rounding took.
  takeLog(power);
  return high + (sumError(power, -1, high) + power * (x - (logarithm[0] as number) - (logarithm[1] as number)));
}

export function cbrt(x: number): number {
  const size = Math.abs(x);
  if (!(size > 0 && size < Infinity)) return +x;
  takeLog(size);
  const third = (logarithm[0] as number) / 3;
  return Math.sign(x) * expOfPair(third, quotientError(logarithm[0] as number, logarithm[1] as number, 3, 0, third));
}

export function sinh(x: number): number {
  const size = Math.abs(x);
  if (size > LARGE_EXPONENT) return Math.sign(x) * halfExp(size);
  const growth = expm1(size);
  return Math.sign(x) * ((growth + growth / (growth + 1)) / 2);
}

export function cosh(x: number): number {
  const size = Math.abs(x);
  if (size > LARGE_EXPONENT) return halfExp(size);
  const power = exp(size);
  return (power + 1 / power) / 2;
}

export function tanh(x: number): number {
  const size = Math.abs(x);
  if (size > LARGE_EXPONENT) return Math.sign(x);
  const growth = expm1(2 * size);
  return Math.sign(x) * (growth / (growth + 2));
}

export function asinh(x: number): number {
  const size = Math.abs(x);
  if (size > LARGE_ROOT) return Math.sign(x) * (log(size) + Math.LN2);
  return Math.sign(x) * log1p(size + (size * size) / (1 + Math.sqrt(1 + size * size)));
}

export function acosh(x: number): number {
  if (!(x >= 1)) return Number.NaN;
  if (x > LARGE_ROOT) return log(x) + Math.LN2;
  const excess = x - 1;
  return log1p(excess + Math.sqrt(2 * excess + excess * excess));
}

export function atanh(x: number): number {
  const size = Math.abs(x);
  return size > 1 ? Number.NaN : Math.sign(x) * (log1p((2 * size) / (1 - size)) / 2);
}
