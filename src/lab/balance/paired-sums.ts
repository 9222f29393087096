import type { Sample } from "../../metrics/collector.js";
import type { Movement } from "../results/balance-report.js";
import { MAX_BLOCKS, rounded, studentT } from "./statistics.js";

/** The earlier match's sum and weight, and how much more of each the later one has. */
const TERMS = 4;
/** A smaller share of difference is rounding. It may fall the same way in every pair, and would then count as sure. */
const NOISE = 1e-11;

const excess = (from: number, to: number): number => (Math.abs(to - from) <= NOISE * Math.abs(from) ? 0 : to - from);

/** The running sums from which one metric's change, its interval and its test follow, for any number of pairs of matches. */
export class PairedSums {
  readonly before: Sample = [0, 0];
  readonly after: Sample = [0, 0];
  /** How many pairs have data in either match. */
  fedPairs = 0;
  #pairs = 0;
  /** Welford's means and co-moments of the terms, which lose nothing where the two runs are nearly the same. */
  readonly #means = new Float64Array(TERMS);
  readonly #comoments = new Float64Array(TERMS * TERMS);
  /** By block of pairs: the excess of sum, and of weight. */
  readonly #blocks: (Sample | undefined)[] = [];

  /** Every metric gives a pair the same `place`, so that flipping it flips it for all of them. */
  add([sum, weight]: Sample, [laterSum, laterWeight]: Sample, place: number): void {
    const [moreSum, moreWeight] = [excess(sum, laterSum), excess(weight, laterWeight)];
    this.before[0] += sum;
    this.before[1] += weight;
    this.after[0] += laterSum;
    this.after[1] += laterWeight;
    if (weight > 0 || laterWeight > 0) this.fedPairs++;
    this.#blocks[place % MAX_BLOCKS] ??= [0, 0];
    const block = this.#blocks[place % MAX_BLOCKS] as Sample;
    block[0] += moreSum;
    block[1] += moreWeight;

    const pairs = ++this.#pairs;
    const [means, comoments] = [this.#means, this.#comoments];
    const offs = [sum, weight, moreSum, moreWeight].map((term, index) => term - (means[index] as number));
    for (let i = 0; i < TERMS; i++) {
      const off = offs[i] as number;
      means[i] = (means[i] as number) + off / pairs;
      for (let j = 0; j < TERMS; j++) {
        const product = (off * (offs[j] as number) * (pairs - 1)) / pairs;
        comoments[i * TERMS + j] = (comoments[i * TERMS + j] as number) + product;
      }
    }
  }

  /** For each block, how far its later matches lie above its earlier ones. */
  differences(blocks: number): number[] {
    const pooled = (this.before[0] + this.after[0]) / (this.before[1] + this.after[1]);
    return Array.from({ length: blocks }, (_, block) => {
      const [sum, weight] = this.#blocks[block] ?? [0, 0];
      return sum - pooled * weight;
    });
  }

  /** The metric's change from the earlier run to the later one. Both runs must have data. */
  movement(metric: string): Omit<Movement, "p" | "moved"> {
    const [weightBefore, weightAfter, pairs] = [this.before[1], this.after[1], this.#pairs];
    const [before, after] = [this.before[0] / weightBefore, this.after[0] / weightAfter];
    // A pair's share of the change's error is its terms times these.
    const factors = [
      ...[1 / weightAfter - 1 / weightBefore, before / weightBefore - after / weightAfter],
      ...[1 / weightAfter, -after / weightAfter],
    ];
    let squares = 0;
    for (const [i, first] of factors.entries())
      for (const [j, second] of factors.entries())
        squares += first * second * (this.#comoments[i * TERMS + j] as number);
    const change = after - before;
    const reach = pairs < 2 ? null : studentT(pairs - 1) * Math.sqrt((Math.max(0, squares) * pairs) / (pairs - 1));
    const [low, high] = reach === null ? [null, null] : [rounded(change - reach), rounded(change + reach)];
    return {
      metric,
      before: rounded(before),
      after: rounded(after),
      change: { value: rounded(change), low, high, matches: pairs },
      changePct: before === 0 ? null : rounded((100 * change) / Math.abs(before)),
    };
  }
}
