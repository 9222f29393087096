// Seeded arguments for each exact function. They are made with exact operations, so every engine gets the same ones.

import { createRandom } from "../../src/math/random.js";

const view = new DataView(new ArrayBuffer(8));

/** The values at which a function of `Math` has a rule of its own, or a double runs out. */
export const SPECIAL = [0, Number.MIN_VALUE, 1e-310, 1e-200, 0.5, 1, 1.5, 2, 3, 1075, 9007199254740991, 1e200]
  .concat(Number.MAX_VALUE, Infinity)
  .flatMap((x) => [x, -x])
  .concat(Number.NaN);

function makers(random) {
  const whole = (min, max) => min + Math.floor(random() * (max - min + 1));
  const between = (min, max) => min + (random() + random() / 4294967296) * (max - min);
  const signed = (x) => (random() < 0.5 ? -x : x);
  /** Any mantissa, with an exponent in this range. That of the subnormals is -1023. */
  const sized = (min, max) => {
    view.setUint32(0, ((whole(min, max) + 1023) << 20) | whole(0, 0xfffff));
    view.setUint32(4, whole(0, 0xffffffff));
    return view.getFloat64(0);
  };
  const any = () => signed(sized(-1023, 1023));
  const alike = (count) => {
    const exponent = whole(-1023, 1017);
    return Array.from({ length: count }, () => signed(sized(exponent, exponent + 6)));
  };
  const nearOne = () => 1 + signed(sized(-52, -2));
  const angles = [
    () => [between(-7, 7)],
    () => [signed(sized(-35, 35))],
    () => [any()],
    () => [Math.floor(sized(0, 24)) * (Math.PI / 2)],
    () => [whole(-40, 40) * (Math.PI / 4) + between(-0.02, 0.02)],
  ];
  const ratios = [
    () => [between(-1, 1)],
    () => [signed(1 - sized(-53, -2))],
    () => [signed(sized(-35, -1))],
    () => [signed(sized(-1023, -1))],
  ];
  const points = [() => [between(-100, 100), between(-100, 100)], () => [any(), any()], () => alike(2)];
  return {
    sin: angles,
    cos: angles,
    tan: angles,
    asin: ratios,
    acos: ratios,
    atan: [() => [between(-2, 2)], () => [signed(sized(-60, 60))], () => [any()]],
    atan2: [...points, () => [signed(sized(-40, 40)), signed(sized(-40, 40))]],
    exp: [
      () => [between(-5, 5)],
      () => [between(-746, 710)],
      () => [signed(sized(-60, 3))],
      () => [between(-712, -707)],
    ],
    log: [() => [between(0, 4)], () => [nearOne()], () => [sized(-1023, 1023)], () => [sized(-1023, -1023)]],
    pow: [
      () => [between(0, 10), between(-10, 10)],
      () => [between(-20, 20), whole(-40, 40)],
      () => [sized(-1023, 1023), between(-1.1, 1.1)],
      () => [sized(-1023, -1022), between(0.999, 1.001)],
      () => {
        const base = random() < 0.5 ? nearOne() : between(0.95, 1.05);
        return [base, between(-740, 710) / (base - 1)];
      },
    ],
    hypot: [...points, () => alike(whole(1, 9)), () => [sized(-1023, -1023), sized(-1023, -1023)]],
  };
}

/** The names of the exact functions. */
export const NAMES = Object.keys(makers(createRandom(0)));

/** `count` lists of arguments for one function, from everyday ranges and from those where it is hardest. */
export function inputsFor(name, count, seed = 1) {
  const kinds = makers(createRandom(seed))[name];
  return Array.from({ length: count }, (_, i) => kinds[i % kinds.length]());
}

/** Every special value, or every pair of them, as the function takes. */
export function specialInputsFor(name) {
  const takesTwo = name === "atan2" || name === "pow" || name === "hypot";
  return SPECIAL.flatMap((a) => (takesTwo ? SPECIAL.map((b) => [a, b]) : [[a]]));
}

/** A number's 64 bits in hexadecimal. The language leaves those of NaN to the engine. */
export function bitsOf(x) {
  if (Number.isNaN(x)) return "NaN";
  view.setFloat64(0, x);
  return view.getUint32(0).toString(16).padStart(8, "0") + view.getUint32(4).toString(16).padStart(8, "0");
}
