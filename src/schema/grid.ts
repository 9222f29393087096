import { type Grid, SchemaError } from "./node.js";

/** The most steps between the ends of a number's range: its index must fit 32 bits. */
export const MAX_STEPS = 2 ** 32 - 1;
/** Further from zero than this many steps, a double no longer tells neighbouring grid points well apart. */
const MAX_STEPS_FROM_ZERO = 2 ** 40;
const MAX_DECIMAL_SCALE = 1e15;
const MIN_STEP = 1e-30;
const MAX_STEP = 1e30;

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
function isWhole(value: number, magnitude = value): boolean {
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

/** The grid of `t.fixed(min, max, step)`, for finite arguments with `min <= max`. */
export function fixedGrid(min: number, max: number, step: number): Grid {
  const refuse = (reason: string): SchemaError => new SchemaError(`t.fixed(${min}, ${max}, ${step}): ${reason}`);
  if (step <= 0) throw refuse("step must be above 0. Give the smallest difference that matters, such as 0.01.");
  if (step < MIN_STEP || step > MAX_STEP) throw refuse(`step must be from ${MIN_STEP} to ${MAX_STEP}. Use t.f64().`);
  const span = (max - min) / step;
  const steps = roundEven(span);
  const reach = Math.max(-min, max);
  if (!(steps <= MAX_STEPS))
    throw refuse("this needs more than 32 bits. Use a larger step, a smaller range or t.f64().");
  if (reach / step > MAX_STEPS_FROM_ZERO) {
    throw refuse("the step is too fine for numbers this large. Use a larger step or a range nearer 0.");
  }
  if (!isWhole(span, (2 * reach) / step) || (steps === 0 && min !== max)) {
    const reachable = Number((min + Math.ceil(span) * step).toPrecision(15));
    throw refuse(
      `whole steps from min never land on max. Use a max of ${reachable}, or a step that divides the range.`,
    );
  }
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
