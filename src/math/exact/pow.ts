import { expOfPair } from "./exp.js";
import { productError } from "./float.js";
import { logarithm, takeLog } from "./log.js";

function powOfSize(size: number, exponent: number): number {
  if (size === 1) return Math.abs(exponent) === Infinity ? Number.NaN : 1;
  if (size === 0) return exponent > 0 ? 0 : Infinity;
  if (size === Infinity) return exponent > 0 ? Infinity : 0;
  if (exponent === 0.5) return Math.sqrt(size);
  takeLog(size);
  const high = logarithm[0] as number;
  const product = exponent * high;
  return expOfPair(product, productError(exponent, high, product) + exponent * (logarithm[1] as number));
}

/**
 * `Math.pow` and `**`, with the same bits on every engine. Within 0.6 ulp, or 0.8 if the result is subnormal.
 * A result that a double can hold, such as `pow(10, 2)`, is exact.
 */
export function pow(base: number, exponent: number): number {
  const x = +base;
  const y = +exponent;
  if (y === 2) return x * x;
  if (y === 0) return 1;
  if (y === -1) return 1 / x;
  if (Number.isNaN(x) || Number.isNaN(y)) return Number.NaN;
  const size = powOfSize(Math.abs(x), y);
  if (x > 0 || 1 / x > 0) return size;
  if (Math.floor(y) !== y) return x === 0 || x === -Infinity ? size : Number.NaN;
  return Math.floor(y / 2) === y / 2 ? size : -size;
}
