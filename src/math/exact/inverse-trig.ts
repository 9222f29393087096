// All four are the direction of a point: asin x is that of (√(1 - x²), x).

import { ATAN_PAIRS, HALF_PI_LOW, RESCALE } from "./constants.js";
import { productError, quotientError, rootError, sumError } from "./float.js";

/** Below this, asin x and atan x both round to x. */
const NEGLIGIBLE = 1e-9;
/** Below this, a slope is its own angle to 100 bits. */
const FLAT_SLOPE = 1e-16;
const MAX_UNSCALED = 1e120;
const MIN_UNSCALED = 1e-120;

/** The pairs for x and y. An engine boxes a number passed to a call that it does not inline, but not one left here. */
const point = /* @__PURE__ */ new Float64Array(4);
const X = 0;
const Y = 2;

/** The direction of `point`, which has no negative coordinate, or with `leftward` that of its mirror image. */
function directionOfPoint(leftward: boolean): number {
  // The result is quarters × π/2 + sign × atan(rise / run), with a rise no greater than the run.
  const steep = (point[Y] as number) > (point[X] as number);
  const quarters = steep ? 1 : leftward ? 2 : 0;
  const sign = steep === leftward ? 1 : -1;
  const riseAt = steep ? X : Y;
  const runAt = steep ? Y : X;
  const rise = point[riseAt] as number;
  const run = point[runAt] as number;
  const slope = rise / run;
  const base = quarters * (Math.PI / 2);
  if (slope < FLAT_SLOPE) return base + (quarters * HALF_PI_LOW + sign * slope);
  const slopeLow = quotientError(rise, point[riseAt + 1] as number, run, point[runAt + 1] as number, slope);
  // atan s = atan c + atan u, where u = (s - c) / (1 + sc). The nearest sixteenth for c keeps u within 1/32.
  const index = (slope * 16 + 0.5) | 0;
  const near = index / 16;
  const product = slope * near;
  const bottom = 1 + product;
  const u = (slope - near) / bottom;
  const uLow = quotientError(slope - near, slopeLow, bottom, 1 - bottom + product, u);
  const z = u * u;
  const series = u * z * (-1 / 3 + z * (1 / 5 + z * (-1 / 7 + z * (1 / 9 - z * (1 / 11)))));
  const known = ATAN_PAIRS[2 * index] as number;
  const angle = known + u;
  const angleLow = known - angle + u + (ATAN_PAIRS[2 * index + 1] as number) + uLow + series;
  const total = base + sign * angle;
  return total + (base - total + sign * angle + quarters * HALF_PI_LOW + sign * angleLow);
}

function direction(y: number, x: number, leftward: boolean): number {
  point[X] = x;
  point[X + 1] = 0;
  point[Y] = y;
  point[Y + 1] = 0;
  return directionOfPoint(leftward);
}

/** Sets the other coordinate of `point`, given the one at `knownAt`, so that it lies on the unit circle. */
function completeOnCircle(knownAt: number): void {
  const size = point[knownAt] as number;
  const square = size * size;
  const head = 1 - square;
  const tail = 1 - head - square - productError(size, size, square);
  const remainder = head + tail;
  const other = Math.sqrt(remainder);
  point[knownAt + 1] = 0;
  const otherAt = knownAt === X ? Y : X;
  point[otherAt] = other;
  point[otherAt + 1] = other === 0 ? 0 : rootError(remainder, sumError(head, tail, remainder), other);
}

/** `Math.asin`, with the same bits on every engine. Within 0.55 ulp. */
export function asin(x: number): number {
  const size = Math.abs(x);
  if (size < NEGLIGIBLE) return +x;
  if (!(size <= 1)) return Number.NaN;
  point[Y] = size;
  completeOnCircle(Y);
  return directionOfPoint(false) * (x < 0 ? -1 : 1);
}

/** `Math.acos`, with the same bits on every engine. Within 0.55 ulp. */
export function acos(x: number): number {
  const size = Math.abs(x);
  if (!(size <= 1)) return Number.NaN;
  point[X] = size;
  completeOnCircle(X);
  return directionOfPoint(x < 0);
}

/** `Math.atan`, with the same bits on every engine. Within 0.55 ulp. */
export function atan(x: number): number {
  const size = Math.abs(x);
  if (size < NEGLIGIBLE) return +x;
  if (Number.isNaN(size)) return Number.NaN;
  return direction(size, 1, false) * (x < 0 ? -1 : 1);
}

function hasMinusSign(x: number): boolean {
  return x < 0 || (+x === 0 && 1 / x < 0);
}

/** `Math.atan2`, with the same bits on every engine. Within 0.55 ulp. */
export function atan2(y: number, x: number): number {
  let up = Math.abs(y);
  let across = Math.abs(x);
  if (Number.isNaN(up + across)) return Number.NaN;
  if (up === 0) across = 1;
  else if (up === across) up = across = 1;
  // A flat slope needs no products, and scaling down could round its smaller side.
  if ((up > MAX_UNSCALED || across > MAX_UNSCALED) && up > 1 && across > 1) {
    up /= RESCALE;
    across /= RESCALE;
  } else if (up < MIN_UNSCALED && across < MIN_UNSCALED) {
    up *= RESCALE;
    across *= RESCALE;
  }
  return direction(up, across, hasMinusSign(x)) * (hasMinusSign(y) ? -1 : 1);
}
