import type { Grid } from "./node.js";

/** The most steps between the ends of a number's range: its index must fit 32 bits. */
export const MAX_STEPS = 2 ** 32 - 1;
const MAX_DECIMAL_SCALE = 1e15;

/**
 * From this far off an integer, a number counts as a tie. Sums such as 0.07 + 0.005 miss the exact half by an
 * error whose sign depends on the position, and that error must not pick the direction.
 */
export const TIE = 0.499999;

/** Rounds to the nearest integer, and a tie to the even one, so that no direction gains. */
export function roundEven(value: number): number {
  const nearest = Math.floor(value + 0.5);
  if (Math.abs(nearest - value) < TIE) return nearest;
  const below = Math.floor(value);
  return below % 2 === 0 ? below : below + 1;
}

/** Whether only floating-point error, in numbers as large as `magnitude`, keeps `value` from being an integer. */
export function isWhole(value: number, magnitude = value): boolean {
  return Math.abs(value - roundEven(value)) <= 1e-9 + Math.abs(magnitude) * 1e-15;
}

/** A factor that makes integers of the grid, or 0. One division of exact integers gives the double a user would type. */
function wholeScale(offset: number, step: number, reach: number): number {
  const fits = (scale: number): boolean =>
    reach * scale <= Number.MAX_SAFE_INTEGER && roundEven(step * scale) / scale === step && isWhole(offset * scale);
  const perUnit = roundEven(1 / step);
  if (perUnit >= 1 && fits(perUnit)) return perUnit;
  for (let scale = 1; scale <= MAX_DECIMAL_SCALE; scale *= 10) if (fits(scale)) return scale;
  return 0;
}

/** The grid of `t.fixed(min, max, step)`, for arguments that the builder has checked. */
export function fixedGrid(min: number, max: number, step: number): Grid {
  const steps = roundEven((max - min) / step);
  const reach = Math.max(-min, max);
  const alignedToZero = isWhole(min / step);
  const first = alignedToZero ? roundEven(min / step) + 0 : 0;
  const origin = alignedToZero ? 0 : min;
  const scale = wholeScale(origin, step, 2 * reach);
  return {
    min: min + 0,
    max: max + 0,
    step,
    offset: scale === 0 ? origin : roundEven(origin * scale) + 0,
    stride: scale === 0 ? step : roundEven(step * scale),
    scale: scale === 0 ? 1 : scale,
    first,
    last: first + steps,
  };
}

/** The grid of `t.angle(bits)`: from -π up to one step short of π. */
export function angleGrid(bits: number): Grid {
  const half = (1 << (bits - 1)) >>> 0;
  const step = Math.PI / half;
  const last = half - 1;
  return { min: -Math.PI, max: last * step, step, offset: 0, stride: step, scale: 1, first: -half, last };
}

/** The number at position `k`. The ends are the very numbers the user gave, even for a step such as π / 7. */
export function gridValue(grid: Grid, k: number): number {
  return k === grid.first ? grid.min : k === grid.last ? grid.max : (grid.offset + k * grid.stride) / grid.scale;
}

/** Where a number lies on the grid, before rounding. */
export function gridPosition(grid: Grid, value: number): number {
  return (value * grid.scale - grid.offset) / grid.stride;
}
