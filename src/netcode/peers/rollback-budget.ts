import type { Model } from "../../game/model.js";

/** The share of a tick that a rollback may take. The rest is for the new tick and for drawing. */
const ROLLBACK_SHARE = 0.5;
/** The measured cost follows a change over about this many ticks that were run again. */
const COST_TICKS = 16;
/** A sample counts as at most this many times what is usual, so that one slow call, such as a collection, costs no depth. */
const MAX_SURPRISE = 2;
/** A short bound may leave no rollback to measure, so the cost fades over about this long, and the bound is tried again. */
const FADE_MS = 10_000;

/** How far this machine may guess: the game's bound, or fewer ticks where running them all again takes too long. */
export class RollbackBudget {
  ticks: number;
  /** Rollbacks that ran while the bound was lowered. */
  overloads = 0;
  readonly #maxTicks: number;
  readonly #allowedMs: number;
  readonly #fading: number;
  #tickCostMs = 0;
  #countedTicks = 0;

  constructor({ netcode, tickMs }: Model) {
    this.ticks = this.#maxTicks = netcode.maxRollbackTicks;
    this.#allowedMs = tickMs * ROLLBACK_SHARE;
    this.#fading = 1 - tickMs / FADE_MS;
  }

  /** Takes the time that one packet cost, and how many ticks have been run again in all. */
  spent(durationMs: number, rollbackTicks: number): void {
    const depthTicks = rollbackTicks - this.#countedTicks;
    if (depthTicks === 0 && this.ticks === this.#maxTicks) return;
    this.#countedTicks = rollbackTicks;
    if (depthTicks === 0) this.#tickCostMs *= this.#fading;
    else {
      const usualMs = Math.max(this.#tickCostMs, this.#allowedMs / this.#maxTicks / MAX_SURPRISE);
      const costMs = Math.min(MAX_SURPRISE * usualMs, durationMs / depthTicks);
      this.#tickCostMs += Math.min(1, depthTicks / COST_TICKS) * (costMs - this.#tickCostMs);
    }
    this.ticks = Math.min(this.#maxTicks, Math.max(1, Math.round(this.#allowedMs / this.#tickCostMs)));
    if (depthTicks > 0 && this.ticks < this.#maxTicks) this.overloads++;
  }
}
