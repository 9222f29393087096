// The other values of chance and the clock that the audit tries. All follow from a seed.
import { createRandom, deriveSeed } from "../../math/random.js";
import { FAR_AHEAD_MS, type Variation } from "./ambient-values.js";

const MINUTE_MS = 60_000;
const YEAR_MS = 31_557_600_000;

/** The extremes. The clock's shifts grow, so that a loop which catches up with the clock shows itself while it is short. */
export function extremes(seed: number): Variation[] {
  return [
    { chance: "any", aheadMs: 1009, jumpMs: 17, seed },
    { chance: "lowest", aheadMs: 61 * MINUTE_MS, jumpMs: 0, seed },
    { chance: "highest", aheadMs: 0, jumpMs: 61 * MINUTE_MS, seed },
    { chance: "extremes", aheadMs: FAR_AHEAD_MS, jumpMs: 0, seed },
    { chance: "lowest", aheadMs: FAR_AHEAD_MS, jumpMs: YEAR_MS, seed },
  ];
}

/** The lowest and the highest chance, at the authority's time. */
export function extremeChances(seed: number): Variation[] {
  return (["lowest", "highest"] as const).map((chance) => ({ chance, aheadMs: 0, jumpMs: 0, seed }));
}

/** Some day of the next three years, with a clock that jumps by anything from a millisecond to a year. */
export function drawn(seed: number, turn: number): Variation {
  const own = deriveSeed(seed, `variation ${turn}`);
  const dice = createRandom(own);
  return {
    chance: turn % 2 === 0 ? "any" : "extremes",
    aheadMs: Math.floor(dice() * 3 * YEAR_MS),
    jumpMs: 2 ** Math.floor(dice() * 36),
    seed: own,
  };
}

/** For the one run that every tick gets: past every deadline, and with a clock that jumps. */
export function farAhead(seed: number, tick: number): Variation {
  const some = drawn(seed, tick);
  return { ...some, chance: "any", aheadMs: FAR_AHEAD_MS + some.aheadMs, jumpMs: 61 * MINUTE_MS + some.jumpMs };
}

const MATH_FACTORS = [1.1, 0.5, 4, 1 / 16];

/** The engine's maths, distorted ever more, so that even a comparison comes out the other way. */
export function distorted(turn: number): Variation {
  return {
    chance: "any",
    aheadMs: 0,
    jumpMs: 0,
    seed: 0,
    mathFactor: MATH_FACTORS[turn % MATH_FACTORS.length] as number,
  };
}
