import type { Clock, Timer } from "../../kit/clock.js";

/** After this long, the timers that are still due wait until the sockets have had a turn. */
const MAX_TURN_MS = 5;

interface Alarm {
  atMs: number;
  readonly callback: () => void;
}

/**
 * A clock whose timers share one timer of another clock. Those that are due together run in one wake-up, each finding
 * in the processor's cache the code that the last one ran. A wake-up looks at all of them, so they should keep in step.
 */
export class SharedTimer implements Clock {
  readonly #clock: Clock;
  readonly #timer: Timer;
  /** In the order of their arming, so that one that had to wait goes first. */
  readonly #armed = new Set<Alarm>();
  readonly #runTurn: (turn: () => void) => void;
  #running: Alarm | undefined;
  #wakeAtMs = Number.POSITIVE_INFINITY;

  /** `runTurn` runs the callbacks of a wake-up. If it stops one halfway, that timer stays due unless it is cancelled. */
  constructor(clock: Clock, runTurn = (turn: () => void): void => turn()) {
    this.#runTurn = runTurn;
    this.#clock = clock;
    this.#timer = clock.timer(() => this.#wake());
  }

  now(): number {
    return this.#clock.now();
  }

  timer(callback: () => void): Timer {
    const alarm: Alarm = { atMs: 0, callback };
    return {
      at: (timeMs) => {
        alarm.atMs = timeMs;
        this.#armed.add(alarm);
        if (timeMs < this.#wakeAtMs) this.#wakeAt(timeMs);
      },
      cancel: () => {
        this.#armed.delete(alarm);
        if (this.#running === alarm) this.#running = undefined;
        // An armed timer would keep the process alive.
        if (this.#armed.size === 0) this.#wakeAt(Number.POSITIVE_INFINITY);
      },
    };
  }

  #wakeAt(timeMs: number): void {
    this.#wakeAtMs = timeMs;
    this.#timer.at(timeMs);
  }

  #wake(): void {
    // The timer is armed once, below, and not by each callback.
    this.#wakeAtMs = Number.NEGATIVE_INFINITY;
    try {
      this.#runTurn(() => this.#turn());
      if (this.#running !== undefined) this.#armed.add(this.#running);
    } finally {
      this.#running = undefined;
      let nextMs = Number.POSITIVE_INFINITY;
      for (const { atMs } of this.#armed) nextMs = Math.min(nextMs, atMs);
      this.#wakeAt(nextMs);
    }
  }

  #turn(): void {
    const startMs = this.now();
    for (const alarm of [...this.#armed]) {
      if (alarm.atMs > startMs || !this.#armed.has(alarm)) continue;
      this.#running = alarm;
      this.#armed.delete(alarm);
      alarm.callback();
      this.#running = undefined;
      if (this.now() - startMs >= MAX_TURN_MS) break;
    }
  }
}
