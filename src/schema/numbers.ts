import { bitsFor, MalformedError } from "./bits.js";
import { mismatch } from "./faults.js";
import { angleGrid, gridPosition, gridValue, roundEven } from "./grid.js";
import { stir } from "./hash.js";
import { maxIndexBits, readChange, readIndex, sizeBitsFor, writeIndex } from "./index-code.js";
import type { Grid } from "./node.js";
import { type Part, scalarPart } from "./part.js";

/** The largest single-precision number. */
export const MAX_F32 = 3.4028234663852886e38;
/** Where a float is turned into words and back. */
export const floatView = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));
const TURN = 2 * Math.PI;

const clamp = (value: number, min: number, max: number): number => Math.max(min, Math.min(max, value));
const isNumber = (raw: unknown): raw is number => typeof raw === "number" && !Number.isNaN(raw);
const squaredGap = (a: number, b: number): number => (a - b) * (a - b);

function blend(a: number, b: number, alpha: number, min: number, max: number): number {
  if (alpha === 0 || alpha === 1) return alpha === 0 ? a : b;
  // Halving first keeps the gap between two huge numbers finite.
  return clamp(a + (b / 2 - a / 2) * alpha * 2, min, max);
}

function wrapAngle(radians: number): number {
  const rest = radians % TURN;
  return rest >= Math.PI ? rest - TURN : rest < -Math.PI ? rest + TURN : rest + 0;
}

/** The hash and codec of a scalar whose values are numbered from 0 to `last`. */
export function indexed<T>(
  last: number,
  indexOf: (value: T) => number,
  valueAt: (index: number) => T,
): Pick<Part<T>, "maxBits" | "hash" | "encode" | "decode"> {
  const width = bitsFor(last);
  const sizeBits = sizeBitsFor(width);
  return {
    maxBits: maxIndexBits(width),
    hash: (value, h) => stir(h, indexOf(value)),
    encode: (w, value, base) => writeIndex(w, indexOf(value), indexOf(base), width, sizeBits),
    decode: (r, _into, base) =>
      r.bool() ? valueAt(readChange(r, indexOf(base), width, sizeBits, last | 0) >>> 0) : base,
  };
}

function onGrid(grid: Grid): ReturnType<typeof indexed<number>> {
  return indexed<number>(
    grid.last - grid.first,
    (value) => (gridPosition(grid, value) - grid.first + 0.5) | 0,
    (index) => gridValue(grid, grid.first + index),
  );
}

/** `t.int` and `t.seat`. */
export function intPart(min: number, max: number): Part<number> {
  const initial = clamp(0, min, max);
  return scalarPart(initial, {
    ...indexed<number>(
      max - min,
      (value) => (value - min) | 0,
      (index) => min + index,
    ),
    settle(_into, raw, faults) {
      if (typeof raw === "number" && raw >= min && raw <= max && Math.floor(raw) === raw) return raw + 0;
      mismatch(faults, `an integer from ${min} to ${max}`, raw);
      if (!isNumber(raw)) return initial;
      return raw <= min ? min : raw >= max ? max : roundEven(raw) + 0;
    },
  });
}

/** `t.fixed`. */
export function fixedPart(grid: Grid): Part<number> {
  const { min, max, first, last } = grid;
  const nearestTo = (position: number): number => gridValue(grid, roundEven(clamp(position, first, last)));
  const initial = nearestTo(gridPosition(grid, 0));
  return scalarPart(initial, {
    ...onGrid(grid),
    precision: grid.step,
    settle(_into, raw, faults) {
      const position = typeof raw === "number" ? gridPosition(grid, raw) : Number.NaN;
      // The extra millionth lets exactly half a step pass despite floating-point error.
      if (position >= first - 0.500001 && position <= last + 0.500001) return nearestTo(position);
      mismatch(faults, `a number from ${min} to ${max}`, raw);
      return isNumber(raw) ? nearestTo(position) : initial;
    },
    lerp: (_into, a, b, alpha) => blend(a, b, alpha, min, max),
    distanceSquared: squaredGap,
  });
}

/** `t.angle`. */
export function anglePart(bits: number): Part<number> {
  const grid = angleGrid(bits);
  return scalarPart<number>(0, {
    ...onGrid(grid),
    precision: grid.step,
    settle(_into, raw, faults) {
      if (typeof raw !== "number" || !Number.isFinite(raw)) {
        mismatch(faults, "an angle in radians", raw);
        return 0;
      }
      const k = roundEven(gridPosition(grid, wrapAngle(raw)));
      return gridValue(grid, k > grid.last ? grid.first : k);
    },
    lerp: (_into, a, b, alpha) => (alpha === 1 ? b : wrapAngle(a + wrapAngle(b - a) * alpha)),
    distanceSquared: (a, b) => squaredGap(wrapAngle(b - a), 0),
  });
}

/** Refuses a decoded float that no schema allows. */
export function notFinite(): never {
  throw new MalformedError("A number is not finite.");
}

function floatRules(
  max: number,
  round: (value: number) => number,
): Pick<Part<number>, "settle" | "lerp" | "distanceSquared"> {
  const wanted = max === MAX_F32 ? "a finite number that fits t.f32()" : "a finite number";
  return {
    // Adding 0 turns -0 into 0, here and in the codecs, so numbers that are equal have the same bits.
    settle(_into, raw, faults) {
      if (typeof raw === "number" && raw >= -max && raw <= max) return round(raw) + 0;
      mismatch(faults, wanted, raw);
      return isNumber(raw) ? clamp(raw, -max, max) : 0;
    },
    lerp: (_into, a, b, alpha) => blend(a, b, alpha, -max, max),
    distanceSquared: squaredGap,
  };
}

function f32Word(value: number): number {
  floatView.setFloat32(0, value + 0);
  return floatView.getInt32(0);
}

function f64Word(value: number, at: 0 | 4): number {
  floatView.setFloat64(0, value + 0);
  return floatView.getInt32(at);
}

/** `t.f32`. Its bit pattern is its index, since close numbers have close patterns. */
export function f32Part(): Part<number> {
  return scalarPart(0, {
    ...floatRules(MAX_F32, Math.fround),
    ...indexed(2 ** 32 - 1, f32Word, (word) => {
      floatView.setUint32(0, word);
      const value = floatView.getFloat32(0);
      return Number.isFinite(value) ? value + 0 : notFinite();
    }),
  });
}

/** `t.f64`, sent as two indices. */
export function f64Part(): Part<number> {
  const sizeBits = sizeBitsFor(32);
  return scalarPart<number>(0, {
    ...floatRules(Number.MAX_VALUE, (value) => value),
    maxBits: 1 + 2 * maxIndexBits(32),
    hash: (value, h) => stir(stir(h, f64Word(value, 0)), f64Word(value, 4)),
    encode(w, value, base) {
      w.bool(value !== base);
      if (value === base) return;
      writeIndex(w, f64Word(value, 0), f64Word(base, 0), 32, sizeBits);
      writeIndex(w, f64Word(value, 4), f64Word(base, 4), 32, sizeBits);
    },
    decode(r, _into, base) {
      if (!r.bool()) return base;
      const high = readIndex(r, f64Word(base, 0), 32, sizeBits, -1);
      floatView.setInt32(4, readIndex(r, f64Word(base, 4), 32, sizeBits, -1));
      floatView.setInt32(0, high);
      const value = floatView.getFloat64(0);
      return Number.isFinite(value) ? value + 0 : notFinite();
    },
  });
}
