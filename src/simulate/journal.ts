import type { Model } from "../game/model.js";
import { Tick } from "./tick.js";

/** The authority's most recent ticks, each with its calls in order and what they wrote. */
export class Journal {
  readonly #model: Model;
  readonly #ticks: (Tick | undefined)[] = [];
  /** Forgotten ticks. The last to be forgotten is reused first, while it is still in the processor's cache. */
  readonly #spare: Tick[] = [];
  readonly #capacity: number;
  #newest = -1;
  #forgottenBefore = 0;

  /** Two ticks are the least that a match can run on: the one being made and the one before. Rewinding needs more. */
  constructor(model: Model, capacityTicks = 2) {
    this.#model = model;
    this.#capacity = Math.max(2, capacityTicks, model.historyTicks + 1);
  }

  /** The number of the newest tick, or −1. */
  get newest(): number {
    return this.#newest;
  }

  /** Starts a tick, in the place of the oldest. */
  begin(number: number): Tick {
    const slot = number % this.#capacity;
    const tick = this.#ticks[slot] ?? this.#spare.pop() ?? new Tick(this.#model);
    this.#ticks[slot] = tick;
    this.#newest = number;
    return tick.begin(number);
  }

  /** Lets go of the ticks before this one, which nobody will ask for again. The newest two stay. */
  forgetBefore(number: number): void {
    const end = Math.min(number, this.#newest - 1);
    for (let old = Math.max(this.#forgottenBefore, end - this.#capacity); old < end; old++) {
      const tick = this.at(old);
      if (tick === undefined) continue;
      this.#ticks[old % this.#capacity] = undefined;
      this.#spare.push(tick);
    }
    this.#forgottenBefore = Math.max(this.#forgottenBefore, end);
  }

  /** A tick, if it is still kept. */
  at(number: number): Tick | undefined {
    const tick = this.#ticks[number % this.#capacity];
    return tick?.number === number ? tick : undefined;
  }
}
