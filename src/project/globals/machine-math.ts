import type { OnAmbient } from "./globals.js";

/** The functions whose rounding ECMAScript leaves to the engine, but for `pow`, which has exact cases. */
const INEXACT = new Set(
  "sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh exp expm1 log log1p log2 log10 cbrt hypot".split(
    " ",
  ),
);

type MathFunction = (...values: number[]) => number;

const MEMBERS = Object.getOwnPropertyNames(Math).map((key) => ({
  key,
  name: `Math.${key}`,
  real: Reflect.get(Math, key) as unknown,
  inexact: INEXACT.has(key),
}));

/** A `Math` with a seeded `random`, which reports each call that another machine could answer differently. */
export function createMath(random: () => number, onAmbient: OnAmbient): Math {
  const factorOf = (name: string): number => {
    const factor = onAmbient("math", name);
    return typeof factor === "number" ? factor : 1;
  };
  const seeded = (): number => {
    onAmbient("random", "Math.random");
    return random();
  };
  // `**` is lowered to this function, so it takes BigInts as the operator does.
  const pow = (base: number, exponent: number): number => {
    const exact = typeof base === "bigint" || (base === 2 && Number.isInteger(exponent));
    return exact ? base ** exponent : factorOf("Math.pow") * base ** exponent;
  };
  const watched = (name: string, real: MathFunction): MathFunction => {
    return (...values) => factorOf(name) * real(...values);
  };

  return copyMath(({ key, name, real, inexact }) => {
    if (inexact) return watched(name, real as MathFunction);
    if (key === "random") return seeded;
    return key === "pow" ? pow : real;
  });
}

/** A `Math` with a seeded `random`, and the engine's own functions for all else. */
export function createSeededMath(random: () => number): Math {
  return copyMath(({ key, real }) => (key === "random" ? random : real));
}

function copyMath(choose: (member: (typeof MEMBERS)[number]) => unknown): Math {
  // Defined in one order, all machines' objects share a fast shape, and the engine inlines the exact functions.
  // So many plain assignments by key would turn each object into a dictionary.
  const math: Math = Object.create(Math);
  for (const member of MEMBERS) {
    Object.defineProperty(math, member.key, { value: choose(member), writable: true, configurable: true });
  }
  return math;
}
