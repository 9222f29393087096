import { createRandom, installExactMath, pow } from "tickproof";
import { bitsOf } from "./inputs.js";

/** The functions that only `installExactMath` gives. */
export const DERIVED = "log2 log10 log1p expm1 cbrt sinh cosh tanh asinh acosh atanh".split(" ");

/** The special values, the thresholds of the formulas, and seeded numbers of every size and near 1, with both signs. */
export function derivedInputs(): number[] {
  const random = createRandom(1);
  const sizes = [0, 1, Number.NaN, Infinity, Number.MIN_VALUE, Number.MAX_VALUE, 40, 1e9, 709.9, 710.4, 710.5];
  for (let turn = 0; turn < 500; turn++) {
    sizes.push(50 * random(), random(), pow(2, 2000 * random() - 1000), pow(2, 120 * random() - 60));
    sizes.push(1 + (random() - 0.5) * pow(2, -50 * random()));
  }
  return sizes.flatMap((size) => [size, -size]);
}

export function derivedResults(math): string[] {
  return DERIVED.flatMap((name) => derivedInputs().map((x) => bitsOf(math[name](x))));
}

/** For an engine's shell: the results of its own `Math`, once the exact functions are on it. */
export function installedResults(): string[] {
  installExactMath();
  return derivedResults(Math);
}
