// Seeded random numbers from 32-bit integer operations, on which all engines agree. Recorded matches depend on
// these sequences, so they never change. They are predictable: the wrong choice for keys and tokens.

import { bits, load, mix, UINT32_RANGE } from "./random-at.js";

const GOLDEN = 0x9e3779b9 | 0;
// Each function starts from its own salt, as does `randomAt`, so one seed can feed all three.
const SEQUENCE_SALT = 0x243f6a88;
const NUMBER_LABEL_SALT = 0x03707344;
const TEXT_LABEL_SALT = 0x299f31d0;

/** A generator of numbers in [0, 1). One seed gives one sequence, on every engine and in every version. */
export function createRandom(seed: number): () => number {
  load("seed", seed);
  let a = mix(bits.getInt32(0) ^ SEQUENCE_SALT);
  let b = mix(bits.getInt32(4) ^ a);
  let c = mix((a + b + GOLDEN) | 0);
  a = mix(a ^ c);
  let counter = 1;
  // The SFC32 construction: its counter rules out short cycles, whatever the seed.
  return () => {
    const result = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + result) | 0;
    return (result >>> 0) / UINT32_RANGE;
  };
}

/** An unsigned 32-bit seed for one named use of `seed`, unrelated to those for other labels. */
export function deriveSeed(seed: number, label: string | number): number {
  load("seed", seed);
  let a = mix(bits.getInt32(0) ^ (typeof label === "string" ? TEXT_LABEL_SALT : NUMBER_LABEL_SALT));
  let b = mix(bits.getInt32(4) ^ a);
  if (typeof label === "string") {
    for (let i = 0; i < label.length; i++) {
      a = mix(((a ^ label.charCodeAt(i)) + b) | 0);
      b = mix((b + a + GOLDEN) | 0);
    }
  } else {
    load("label", label);
    a = mix(((a ^ bits.getInt32(0)) + b) | 0);
    b = mix(((b ^ bits.getInt32(4)) + a) | 0);
  }
  return mix(a ^ b) >>> 0;
}
