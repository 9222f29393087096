// Turns uneven wake-ups into evenly spaced ticks. After a long freeze it drops time rather than race through it, so
// it is the wrong choice where every tick must run, as in a replay: count those out in a plain loop.

import { requireKnownOptions } from "../text/known-options.js";
import { requireInteger, requirePositive } from "./require-number.js";

/** Longer than a garbage collection or a slow frame, and short enough that catching up is no freeze itself. */
const DEFAULT_CATCH_UP_MS = 250;
/** A wake-up this much early is on time: converting between clocks loses the last bits. */
const ROUNDING_MS = 1e-6;

/** Settings of a {@link FixedTimestep}. */
export interface FixedTimestepOptions {
  /** Ticks per second. */
  tickRate: number;
  /** The most ticks that one call to `due` returns. Default: 250 ms of them. */
  maxCatchUpTicks?: number;
}

/** A drift-free schedule of ticks. It owns no timer: tell it the time. */
export class FixedTimestep {
  readonly #tickRate: number;
  readonly #maxCatchUpTicks: number;
  #rate = 1;
  #periodMs: number;
  // Tick times are multiples of the period from an anchor, so rounding errors do not add up.
  #anchorMs = Number.NEGATIVE_INFINITY;
  #ticksSinceAnchor = 0;
  /** The length of the interval now running, which a change of rate leaves alone. */
  #intervalMs: number;
  #droppedTicks = 0;

  constructor(options: FixedTimestepOptions) {
    requireKnownOptions("FixedTimestep", options, ["tickRate", "maxCatchUpTicks"]);
    const { tickRate, maxCatchUpTicks } = options;
    this.#tickRate = requirePositive("tickRate", tickRate);
    const cap = maxCatchUpTicks ?? Math.ceil((DEFAULT_CATCH_UP_MS * tickRate) / 1000);
    this.#maxCatchUpTicks = requireInteger("maxCatchUpTicks", cap, 1);
    this.#periodMs = this.#intervalMs = 1000 / tickRate;
  }

  /** When the next tick is due. Before the first call to `due` it is -Infinity: at once. */
  get nextAtMs(): number {
    return this.#anchorMs + this.#ticksSinceAnchor * this.#periodMs;
  }

  /** How many ticks were skipped because more than `maxCatchUpTicks` were due. */
  get droppedTicks(): number {
    return this.#droppedTicks;
  }

  /** The speed, where 1 is nominal. A change applies after the next tick, so `nextAtMs` and `alpha` never jump. */
  get rate(): number {
    return this.#rate;
  }

  set rate(rate: number) {
    if (rate === this.#rate) return;
    this.#rate = requirePositive("rate", rate);
    this.#anchorMs = this.nextAtMs;
    this.#ticksSinceAnchor = 0;
    this.#periodMs = 1000 / (this.#tickRate * rate);
  }

  /** How many ticks to run now. The first call starts the schedule and returns 1. */
  due(nowMs: number): number {
    if (!Number.isFinite(nowMs)) throw new RangeError(`nowMs must be a finite number; got ${nowMs}.`);
    if (this.#anchorMs === Number.NEGATIVE_INFINITY) this.#anchorMs = nowMs;
    const lateMs = nowMs - this.nextAtMs + ROUNDING_MS;
    if (lateMs < 0) return 0;
    const owed = Math.floor(lateMs / this.#periodMs) + 1;
    const ticks = Math.min(owed, this.#maxCatchUpTicks);
    this.#ticksSinceAnchor += owed;
    this.#droppedTicks += owed - ticks;
    this.#intervalMs = this.#periodMs;
    return ticks;
  }

  /** How far `nowMs` is from the last tick to the next, from 0 to 1, for drawing between two states. */
  alpha(nowMs: number): number {
    if (this.#anchorMs === Number.NEGATIVE_INFINITY) return 0;
    return Math.min(Math.max(1 - (this.nextAtMs - nowMs) / this.#intervalMs, 0), 1);
  }

  /** Returns to the state it was made in: no schedule, nominal rate, nothing dropped. */
  reset(): void {
    this.rate = 1;
    this.#anchorMs = Number.NEGATIVE_INFINITY;
    this.#ticksSinceAnchor = 0;
    this.#droppedTicks = 0;
  }
}
