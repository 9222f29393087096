import type { Smoother } from "../../../kit/smoother.js";
import type { Ops } from "../../../schema/compile.js";

/**
 * Predicts one player or entity from its last known value up to the own player's time. It never mutates a value that it
 * holds.
 */
export class Forecast<T> {
  /** The last known value. */
  source: T | undefined;
  /** The predicted value after the newest input. Undefined once its rule has removed it. */
  now: T | undefined;

  readonly #ops: Ops<T>;
  readonly #smoother: Smoother<T>;
  readonly #maxTicks: number;
  readonly #next: (value: T) => T | undefined;
  #before: T | undefined;
  #ticksLeft = 0;
  /** How many teleports were predicted since the last known value. */
  #jumps = 0;

  /** It runs at most `maxTicks` to catch up with the present, and as many again while no new value arrives. */
  constructor(ops: Ops<T>, smoother: Smoother<T>, maxTicks: number, next: (value: T) => T | undefined) {
    this.#ops = ops;
    this.#smoother = smoother;
    this.#maxTicks = maxTicks;
    this.#next = next;
  }

  /** Whether `source` repeats the last known value, as it does when the bandwidth budget holds an update back. */
  knows(source: T): boolean {
    return this.source !== undefined && this.#ops.equal(this.source, source);
  }

  /** Starts again from a value that is `ticks` old, and eases away what that changes. */
  restart(source: T, ticks: number, nowMs: number): void {
    const [seen, jumps] = [this.now, this.#jumps];
    this.source = this.now = this.#before = this.#ops.clone(source);
    this.#jumps = 0;
    this.#ticksLeft = Math.min(ticks, this.#maxTicks);
    while (this.#ticksLeft > 0) this.advance();
    this.#ticksLeft = this.#maxTicks;
    const { now } = this;
    if (!seen || !now || jumps + this.#jumps > 0) this.#smoother.reset();
    else if (!this.#ops.equal(seen, now)) this.#smoother.correct(seen, now, nowMs);
  }

  advance(): void {
    const [now, jumps] = [this.now, this.#jumps];
    if (this.#ticksLeft-- > 0) this.now = now && this.#next(now);
    this.#before = this.#jumps === jumps ? now : this.now;
  }

  /** Notes a teleport, so that neither this tick nor the next known value is smoothed. */
  jump(): void {
    this.#jumps++;
    this.#smoother.reset();
  }

  /** A new value to draw, `behind` of a tick before the newest. */
  draw(behind: number, nowMs: number): T | undefined {
    const [ops, now] = [this.#ops, this.now];
    return now && ops.clone(this.#smoother.apply(ops.lerp(ops.create(), now, this.#before as T, behind), nowMs));
  }
}
