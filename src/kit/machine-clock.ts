// One machine's view of a shared clock: its own zero, its own speed, and spells in which it runs nothing. It is for
// simulating machines, and the wrong choice for pausing a game, since its time keeps passing.

import type { Clock, Timer } from "./clock.js";
import { requireDuration, requirePositive } from "./require-number.js";

/** Settings of a {@link MachineClock}. */
export interface MachineClockOptions {
  /** What it reads when the base clock reads 0. Default 0. */
  offsetMs?: number;
  /** How fast it runs: 1.001 gains a millisecond a second. Default 1. */
  rate?: number;
}

interface MachineAlarm {
  timeMs: number;
  isOverdue: boolean;
  readonly callback: () => void;
}

/** A clock that reads `offsetMs + rate × base`, and can be paused like a suspended process. */
export class MachineClock implements Clock {
  readonly #base: Clock;
  readonly #offsetMs: number;
  readonly #rate: number;
  readonly #wake: Timer;
  /** Timers that came due in a pause, oldest first. Each is here at most once. */
  readonly #overdue: MachineAlarm[] = [];
  #wakeAtBaseMs = Number.NEGATIVE_INFINITY;
  /** Converting to base time and back can round down, so the time of the last timer is kept as a floor. */
  #reachedMs = Number.NEGATIVE_INFINITY;

  constructor(base: Clock, { offsetMs = 0, rate = 1 }: MachineClockOptions = {}) {
    if (!Number.isFinite(offsetMs)) throw new RangeError(`offsetMs must be a finite number; got ${offsetMs}.`);
    this.#base = base;
    this.#offsetMs = offsetMs;
    this.#rate = requirePositive("rate", rate);
    this.#wake = base.timer(() => this.#fireOverdue());
  }

  /** True from `pause` until its duration has passed. */
  get isPaused(): boolean {
    return this.#base.now() < this.#wakeAtBaseMs;
  }

  now(): number {
    return Math.max(this.#offsetMs + this.#base.now() * this.#rate, this.#reachedMs);
  }

  timer(callback: () => void): Timer {
    const alarm: MachineAlarm = { timeMs: Number.POSITIVE_INFINITY, isOverdue: false, callback };
    const baseTimer = this.#base.timer(() => this.#comeDue(alarm));
    return {
      at: (timeMs) => {
        baseTimer.at((timeMs - this.#offsetMs) / this.#rate);
        if (alarm.isOverdue) this.#withdraw(alarm);
        alarm.timeMs = timeMs;
      },
      cancel: () => {
        baseTimer.cancel();
        if (alarm.isOverdue) this.#withdraw(alarm);
      },
    };
  }

  /** Holds its timers for this much base time, then fires those it missed, in order. It never shortens a pause. */
  pause(durationMs: number): void {
    const wakeAtMs = this.#base.now() + requireDuration("durationMs", durationMs);
    this.#wakeAtBaseMs = Math.max(this.#wakeAtBaseMs, wakeAtMs);
    this.#wake.at(this.#wakeAtBaseMs);
  }

  #comeDue(alarm: MachineAlarm): void {
    if (this.#overdue.length === 0 && !this.isPaused) {
      this.#fire(alarm);
      return;
    }
    alarm.isOverdue = true;
    this.#overdue.push(alarm);
  }

  #fireOverdue(): void {
    const alarm = this.#overdue[0];
    if (alarm === undefined) return;
    this.#withdraw(alarm);
    // One at a time, with the next already armed: the callback may throw, pause again or stop the base clock.
    if (this.#overdue.length > 0) this.#wake.at(this.#wakeAtBaseMs);
    this.#fire(alarm);
  }

  #fire(alarm: MachineAlarm): void {
    if (alarm.timeMs > this.#reachedMs) this.#reachedMs = alarm.timeMs;
    alarm.callback();
  }

  #withdraw(alarm: MachineAlarm): void {
    this.#overdue.splice(this.#overdue.indexOf(alarm), 1);
    alarm.isOverdue = false;
  }
}
