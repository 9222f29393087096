// The part of random.ts that `ctx.random` needs, and so every page. Recorded matches depend on it, so it never changes.

export const UINT32_RANGE = 2 ** 32;

const COUNTER_SALT = 0x13198a2e;

export const bits = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

/** A permutation of the 32-bit integers in which each input bit flips about half of the output. */
export function mix(word: number): number {
  let x = Math.imul(word ^ (word >>> 16), 0x7feb352d);
  x = Math.imul(x ^ (x >>> 15), 0x846ca68b);
  return x ^ (x >>> 16);
}

/** Puts a number's 64 bits in `bits`, so that no two finite numbers are the same seed. */
export function load(name: string, value: number): void {
  if (!Number.isFinite(value)) throw new RangeError(`${name} must be a finite number, such as 1; got ${value}.`);
  bits.setFloat64(0, value + 0); // Adding zero turns -0 into 0.
}

/** A number in [0, 1) that depends on its arguments alone, so a replay has no generator to restore. */
export function randomAt(seed: number, slot: number, call: number, draw: number): number {
  load("seed", seed);
  let a = mix(bits.getInt32(0) ^ COUNTER_SALT);
  let b = mix(bits.getInt32(4) ^ a);
  a = mix(((a ^ slot) + b) | 0);
  b = mix(((b ^ call) + a) | 0);
  a = mix(((a ^ draw) + b) | 0);
  return (mix(a ^ b) >>> 0) / UINT32_RANGE;
}
