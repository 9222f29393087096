import { createRandom } from "../../math/random.js";
import type { Sample } from "../../metrics/collector.js";

/** How many standard errors a 95% interval reaches each way, for a large sample. */
export const Z = 1.959964;
/** Student's t at 97.5%, for the few degrees of freedom at which the series below is not yet close. */
const SMALL_T = [12.7062, 4.3027, 3.1824, 2.7764];
/** This many random flips estimate a chance of a few per cent to within a tenth of its value. */
const FLIPS = 3999;
/** More pairs than this are flipped in as many blocks, which is as exact and bounds the work. */
export const MAX_BLOCKS = 256;
/** A comparison of unchanged code says that something moved no more often than this. */
export const FALSE_ALARM_RATE = 0.025;
/** All of n pairs fall one way by chance in 2 of 2ⁿ runs, which is below that rate from here on. */
export const MIN_PAIRS = 7;

/** How many standard errors a 95% interval reaches each way. */
export function studentT(degrees: number): number {
  const terms = [
    Z,
    (Z ** 3 + Z) / 4,
    (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / 96,
    (3 * Z ** 7 + 19 * Z ** 5 + 17 * Z ** 3 - 15 * Z) / 384,
  ];
  return SMALL_T[degrees - 1] ?? terms.reduce((sum, term, power) => sum + term / degrees ** power, 0);
}

export function total(samples: readonly Sample[]): Sample {
  return samples.reduce<Sample>((all, [sum, weight]) => [all[0] + sum, all[1] + weight], [0, 0]);
}

/** Rounds to six significant figures, which is more than any interval supports and keeps the report short. */
export function rounded(value: number): number {
  return Number(value.toPrecision(6));
}

/**
 * For each metric, the chance that some metric would differ as clearly if nothing had changed. `differences` has a
 * row for each metric, with an entry for each block of pairs of matches.
 *
 * If nothing changed, either match of a pair could have been the later one. So the signs of whole pairs are flipped at
 * random, and each metric is held against the largest score of all (Westfall and Young's maximum). That assumes nothing
 * of the distributions, and charges less for metrics that move together than counting them would.
 */
export function adjustedChances(differences: readonly (readonly number[])[]): number[] {
  const blocks = differences[0]?.length ?? 0;
  const rows = differences.map((row) => {
    const size = Math.hypot(...row);
    return Float64Array.from(row, (sum) => (size === 0 ? 0 : sum / size));
  });
  const signs = new Float64Array(blocks).fill(1);
  const scoreOf = (row: Float64Array): number => {
    let sum = 0;
    for (let block = 0; block < blocks; block++) sum += (row[block] as number) * (signs[block] as number);
    return Math.abs(sum);
  };
  const scores = rows.map(scoreOf);
  const random = createRandom(1);
  const largest = Array.from({ length: FLIPS }, () => {
    for (let block = 0; block < blocks; block++) signs[block] = random() < 0.5 ? -1 : 1;
    return rows.reduce((most, row) => Math.max(most, scoreOf(row)), 0);
  });
  return scores.map((score) => (1 + largest.filter((most) => most >= score - 1e-9).length) / (1 + FLIPS));
}
