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
  /** Released inputs. The last to be released is reused first, while it is still in the processor's cache. */
  readonly #spare: unknown[] = [];
  #releasedTick = -1;

  constructor(model: Model) {
    this.windowTicks = Math.max(8, model.ticksIn(INPUT_WINDOW_MS));
    this.#ops = model.input;
    this.#ticks = new Int32Array(2 * this.windowTicks + 1).fill(-1);
    this.#inputs = new Array(this.#ticks.length).fill(undefined);
  }

  /** Whether a tick's input was set, even if it has since been released. */
  had(tick: number): boolean {
    return this.#ticks[tick % this.#ticks.length] === tick;
  }

  inputAt(tick: number): unknown {
    const slot = tick % this.#ticks.length;
    return this.#ticks[slot] === tick ? this.#inputs[slot] : undefined;
  }

  /** Keeps a copy, and returns it. */
  set(tick: number, input: unknown): unknown {
    const slot = tick % this.#ticks.length;
    const old = this.#inputs[slot] ?? this.#spare.pop();
    this.#ticks[slot] = tick;
    this.#inputs[slot] = old === undefined ? this.#ops.clone(input) : this.#ops.copy(old, input);
    return this.#inputs[slot];
  }

  /** Lets go of the inputs up to a tick, which nobody will ask for again. */
  release(lastTick: number): void {
    const { length } = this.#ticks;
    for (let tick = Math.max(this.#releasedTick + 1, lastTick - length + 1); tick <= lastTick; tick++) {
      const input = this.inputAt(tick);
      if (input === undefined) continue;
      this.#spare.push(input);
      this.#inputs[tick % length] = undefined;
    }
    this.#releasedTick = lastTick;
  }

  clear(): void {
    this.#ticks.fill(-1);
  }
}
