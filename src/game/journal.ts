import type { Model } from "./model.js";
import { Tick } from "./tick.js";

/** The authority's most recent ticks, each with its calls in order and what they wrote. */
export class Journal {
  readonly #model: Model;
  readonly #ticks: Tick[] = [];
  readonly #capacity: number;
  #newest = -1;

  /** Two ticks are the least that a match can run on: the one being made and the one before. */
  constructor(model: Model, capacityTicks = 2) {
    this.#model = model;
    this.#capacity = Math.max(2, capacityTicks);
  }

  /** The number of the newest tick, or −1. */
  get newest(): number {
    return this.#newest;
  }

  /** Starts a tick, in the place of the oldest. */
  begin(number: number): Tick {
    const slot = number % this.#capacity;
    this.#ticks[slot] ??= new Tick(this.#model);
    this.#newest = number;
    return this.#ticks[slot].begin(number);
  }

  /** A tick, if it is still kept. */
  at(number: number): Tick | undefined {
    const tick = this.#ticks[number % this.#capacity];
    return tick?.number === number ? tick : undefined;
  }
}
