// Taylor series on an eighth of a turn either side of zero. Each is a head and a small tail, added last.

import { productError, quotientError, sumError } from "./float.js";
import { reduce, rest } from "./reduce.js";

/** Below this, sin x and tan x both round to x. */
const NEGLIGIBLE = 1e-9;

/** sin(high + low) - high. */
function sineTail(high: number, low: number): number {
  const z = high * high;
  const late = 1 / 6227020800 + z * (-1 / 1307674368000 + z * (1 / 355687428096000));
  const series = 1 / 120 + z * (-1 / 5040 + z * (1 / 362880 + z * (-1 / 39916800 + z * late)));
  const cube = z * high;
  return cube * z * series + low * (1 - 0.5 * z) - cube / 6;
}

/** cos(high + low) - head, where head is 1 - high² / 2 as rounded. */
function cosineTail(high: number, low: number, head: number): number {
  const z = high * high;
  const late = 1 / 479001600 + z * (-1 / 87178291200 + z * (1 / 20922789888000 - z * (1 / 6402373705728000)));
  const series = 1 / 24 + z * (-1 / 720 + z * (1 / 40320 + z * (-1 / 3628800 + z * late)));
  return z * z * series + (1 - head - 0.5 * z - 0.5 * productError(high, high, z) - high * low);
}

/** The sine of `rest` plus some quarter turns. */
function sineOfRest(quarters: number): number {
  const high = rest[0] as number;
  const low = rest[1] as number;
  const sign = 1 - (quarters & 2);
  if ((quarters & 1) === 0) return sign * (high + sineTail(high, low));
  const head = 1 - 0.5 * (high * high);
  return sign * (head + cosineTail(high, low, head));
}

function divide(topHead: number, topTail: number, bottomHead: number, bottomTail: number): number {
  const top = topHead + topTail;
  const bottom = bottomHead + bottomTail;
  const quotient = top / bottom;
  const topLow = sumError(topHead, topTail, top);
  return quotient + quotientError(top, topLow, bottom, sumError(bottomHead, bottomTail, bottom), quotient);
}

/** `Math.sin`, with the same bits on every engine. Within 0.85 ulp. */
export function sin(radians: number): number {
  const size = Math.abs(radians);
  if (size < NEGLIGIBLE) return +radians;
  if (!(size < Infinity)) return Number.NaN;
  return sineOfRest(reduce(size) + (radians < 0 ? 2 : 0));
}

/** `Math.cos`, with the same bits on every engine. Within 0.85 ulp. */
export function cos(radians: number): number {
  const size = Math.abs(radians);
  if (!(size < Infinity)) return Number.NaN;
  return sineOfRest(reduce(size) + 1);
}

/** `Math.tan`, with the same bits on every engine. Within 1 ulp. */
export function tan(radians: number): number {
  const size = Math.abs(radians);
  if (size < NEGLIGIBLE) return +radians;
  if (!(size < Infinity)) return Number.NaN;
  const odd = (reduce(size) & 1) === 1;
  const high = rest[0] as number;
  const low = rest[1] as number;
  const head = 1 - 0.5 * (high * high);
  const sine = sineTail(high, low);
  const cosine = cosineTail(high, low, head);
  const result = odd ? -divide(head, cosine, high, sine) : divide(high, sine, head, cosine);
  return radians < 0 ? -result : result;
}
