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

  // Defined in one order, all machines' objects share a fast shape, and the engine inlines the exact functions.
  // So many plain assignments by key would turn each object into a dictionary.
  const math: Math = Object.create(Math);
  for (const { key, name, real, inexact } of MEMBERS) {
    let value = real;
    if (inexact) value = watched(name, real as MathFunction);
    else if (key === "random") value = seeded;
    else if (key === "pow") value = pow;
    Object.defineProperty(math, key, { value, writable: true, configurable: true });
  }
  return math;
}
