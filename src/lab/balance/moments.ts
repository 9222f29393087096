import type { Sample } from "../../metrics/collector.js";
import type { MetricInfo } from "../../metrics/define.js";
import type { Estimate } from "../results/balance-report.js";
import { rounded, studentT, Z } from "./statistics.js";

/** What rounding leaves of a difference of sums of squares that should be zero, as a share of them. */
const NOISE = 1e-13;

/** The running sums from which a pooled value and its interval follow, for one sample from each of any number of matches. */
export class Moments {
  /** Matches with a weight, and those with either a weight or a sum. */
  #matches = 0;
  #terms = 0;
  #sum = 0;
  #weight = 0;
  #sumSquares = 0;
  #products = 0;
  #weightSquares = 0;
  #min = Number.POSITIVE_INFINITY;
  #max = Number.NEGATIVE_INFINITY;

  static of(parts: readonly (Moments | undefined)[]): Moments {
    const all = new Moments();
    for (const part of parts) {
      if (part === undefined) continue;
      all.#matches += part.#matches;
      all.#terms += part.#terms;
      all.#sum += part.#sum;
      all.#weight += part.#weight;
      all.#sumSquares += part.#sumSquares;
      all.#products += part.#products;
      all.#weightSquares += part.#weightSquares;
      all.#min = Math.min(all.#min, part.#min);
      all.#max = Math.max(all.#max, part.#max);
    }
    return all;
  }

  add([sum, weight]: Sample): this {
    if (sum !== 0 || weight !== 0) this.#terms++;
    this.#sum += sum;
    this.#weight += weight;
    this.#sumSquares += sum * sum;
    this.#products += sum * weight;
    this.#weightSquares += weight * weight;
    if (weight <= 0) return this;
    const value = sum / weight;
    this.#matches++;
    this.#min = Math.min(this.#min, value);
    this.#max = Math.max(this.#max, value);
    return this;
  }

  /** The interval treats each match as one sample, because the players of a match are not independent. */
  estimate({ name, unit, isYesOrNo }: MetricInfo): Estimate {
    const [matches, terms] = [this.#matches, this.#terms];
    if (matches === 0) return { value: null, low: null, high: null, matches };
    const value = this.#sum / this.#weight;
    if (isYesOrNo) return { value: rounded(value), ...wilson(value / 100, matches), matches };
    if (terms < 2) return { value: rounded(value), low: null, high: null, matches };
    const squares = this.#sumSquares - 2 * value * this.#products + value ** 2 * this.#weightSquares;
    const spread = squares < NOISE * this.#sumSquares ? 0 : Math.sqrt((squares * terms) / (terms - 1));
    const reach = (studentT(terms - 1) * spread) / this.#weight;
    const floor = this.#min >= 0 ? 0 : Number.NEGATIVE_INFINITY;
    const ceiling = (name.endsWith("Pct") || unit === "%") && this.#max <= 100 ? 100 : Number.POSITIVE_INFINITY;
    return {
      value: rounded(value),
      low: rounded(Math.max(floor, value - reach)),
      high: rounded(Math.min(ceiling, value + reach)),
      matches,
    };
  }
}

/**
 * For a yes or no of each match, where two out of two must not read as certain. A draw, or players who differ, can only
 * lessen the spread, so the interval holds for them too.
 */
function wilson(share: number, count: number): { low: number; high: number } {
  const scale = 1 + Z ** 2 / count;
  const middle = (share + Z ** 2 / (2 * count)) / scale;
  const reach = (Z * Math.sqrt(Math.max(0, share * (1 - share)) / count + Z ** 2 / (4 * count ** 2))) / scale;
  return {
    low: share <= 0 ? 0 : rounded(100 * (middle - reach)),
    high: share >= 1 ? 100 : rounded(100 * (middle + reach)),
  };
}
