import type { Model } from "../../game/model.js";
import type { Ops } from "../../schema/compile.js";

/** No input is for a tick further ahead of the sequencer than this, nor counts once it is further behind. */
export const INPUT_WINDOW_MS = 2000;

/** One seat's inputs, by the tick that each is for. It holds the newest two windows of them. */
export class InputRing {
  readonly windowTicks: number;
  readonly #ops: Ops<unknown>;
  readonly #ticks: Int32Array;
  readonly #inputs: unknown[];

  constructor(model: Model) {
    this.windowTicks = Math.max(8, model.ticksIn(INPUT_WINDOW_MS));
    this.#ops = model.input;
    this.#ticks = new Int32Array(2 * this.windowTicks + 1).fill(-1);
    this.#inputs = new Array(this.#ticks.length).fill(undefined);
  }

  inputAt(tick: number): unknown {
    const slot = tick % this.#ticks.length;
    return this.#ticks[slot] === tick ? this.#inputs[slot] : undefined;
  }

  /** Keeps a copy, and returns it. */
  set(tick: number, input: unknown): unknown {
    const slot = tick % this.#ticks.length;
    const old = this.#inputs[slot];
    this.#ticks[slot] = tick;
    this.#inputs[slot] = old === undefined ? this.#ops.clone(input) : this.#ops.copy(old, input);
    return this.#inputs[slot];
  }

  clear(): void {
    this.#ticks.fill(-1);
  }
}
