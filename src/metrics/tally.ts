import type { Meter, Sample } from "./run.js";

/** The most keys for one owner. Each key is a row of a report. */
const MAX_KEYS = 256;

/** How values become one. */
export type Fold = "sum" | "mean" | "min" | "max";

class KeyTotal {
  value = 0;
  count = 0;
  keys: Map<string, KeyTotal> | undefined = undefined;
}

/** Folds numbers, by owner and key. */
export class Tally implements Meter {
  readonly #fold: Fold;
  readonly #divisor: number;
  /** By owner + 1, which puts the team first. */
  #cells: (KeyTotal | undefined)[] = [];

  /** Time is added up in whole ticks and divided when read, so that it gathers no rounding error. */
  constructor(fold: Fold, divisor = 1) {
    this.#fold = fold;
    this.#divisor = divisor;
  }

  add(owner: number, key: string | null, value: unknown): void {
    if (typeof value !== "number" || !Number.isFinite(value)) {
      throw new TypeError(
        `it measured ${typeof value === "string" ? "a string" : String(value)}, not a finite number.`,
      );
    }
    this.#cells[owner + 1] ??= new KeyTotal();
    const total = this.#cells[owner + 1] as KeyTotal;
    this.#into(total, value);
    if (key === null) return;
    total.keys ??= new Map();
    let cell = total.keys.get(key);
    if (cell === undefined) {
      if (total.keys.size === MAX_KEYS) throw new RangeError(`it has over ${MAX_KEYS} keys. Group them more coarsely.`);
      cell = new KeyTotal();
      total.keys.set(key, cell);
    }
    this.#into(cell, value);
  }

  clear(): void {
    this.#cells = [];
  }

  isFed(): boolean {
    return this.#cells.length > 0;
  }

  read(owner: number): Map<string | null, Sample> {
    const total = this.#cells[owner + 1] ?? new KeyTotal();
    const samples = new Map<string | null, Sample>([[null, this.#sample(total)]]);
    for (const [key, cell] of total.keys ?? []) samples.set(key, this.#sample(cell));
    return samples;
  }

  #into(cell: KeyTotal, value: number): void {
    const fold = this.#fold;
    if (cell.count++ === 0) cell.value = value;
    else if (fold === "min") cell.value = Math.min(cell.value, value);
    else if (fold === "max") cell.value = Math.max(cell.value, value);
    else cell.value += value;
  }

  #sample({ value, count }: KeyTotal): Sample {
    const weight = this.#fold === "sum" ? 1 : this.#fold === "mean" ? count : Math.min(1, count);
    return [value / this.#divisor, weight];
  }
}
