// Time that passes only when told to, so that a test is quick and repeatable. Callbacks take no virtual time and
// promises do not settle between them: it is the wrong choice for measuring speed, or for code that awaits.

import type { Clock, Timer } from "./clock.js";
import { requireDuration, requireTime } from "./require-number.js";

/** Past this many callbacks at one instant, some timer is re-arming itself for ever. */
const MAX_FIRINGS_PER_INSTANT = 1_000_000;
const UNARMED = -1;

class VirtualTimer implements Timer {
  timeMs = Number.POSITIVE_INFINITY;
  order = 0;
  position = UNARMED;

  constructor(
    private readonly schedule: TimerHeap,
    readonly callback: () => void,
  ) {}

  at(timeMs: number): void {
    this.schedule.arm(this, timeMs);
  }

  cancel(): void {
    this.schedule.disarm(this);
  }
}

function firesBefore(a: VirtualTimer, b: VirtualTimer): boolean {
  return a.timeMs < b.timeMs || (a.timeMs === b.timeMs && a.order < b.order);
}

/** A binary heap of armed timers. Each knows its position, so re-arming leaves nothing stale behind. */
class TimerHeap {
  readonly heap: VirtualTimer[] = [];
  size = 0;
  nowMs = 0;
  private armings = 0;

  arm(timer: VirtualTimer, timeMs: number): void {
    requireTime(timeMs);
    if (timeMs === Number.POSITIVE_INFINITY) {
      this.disarm(timer);
      return;
    }
    timer.timeMs = Math.max(timeMs, this.nowMs);
    timer.order = this.armings++;
    this.settle(timer, timer.position === UNARMED ? this.size++ : timer.position);
  }

  disarm(timer: VirtualTimer): void {
    if (timer.position === UNARMED) return;
    const last = this.heap[--this.size] as VirtualTimer;
    if (last !== timer) this.settle(last, timer.position);
    timer.position = UNARMED;
  }

  private settle(timer: VirtualTimer, start: number): void {
    const { heap, size } = this;
    let hole = start;
    while (hole > 0) {
      const parent = heap[(hole - 1) >> 1] as VirtualTimer;
      if (!firesBefore(timer, parent)) break;
      heap[hole] = parent;
      parent.position = hole;
      hole = (hole - 1) >> 1;
    }
    for (let next = 2 * hole + 1; next < size; next = 2 * hole + 1) {
      if (next + 1 < size && firesBefore(heap[next + 1] as VirtualTimer, heap[next] as VirtualTimer)) next++;
      const child = heap[next] as VirtualTimer;
      if (!firesBefore(child, timer)) break;
      heap[hole] = child;
      child.position = hole;
      hole = next;
    }
    heap[hole] = timer;
    timer.position = hole;
  }
}

/** A clock that starts at 0 and is advanced by hand. Timers for equal times fire in the order they were armed. */
export class VirtualClock implements Clock {
  readonly #schedule = new TimerHeap();
  #isRunning = false;
  #isStopping = false;

  now(): number {
    return this.#schedule.nowMs;
  }

  timer(callback: () => void): Timer {
    return new VirtualTimer(this.#schedule, callback);
  }

  /** Lets this much time pass. See {@link runUntil}. */
  advance(durationMs: number): void {
    this.runUntil(this.now() + requireDuration("durationMs", durationMs));
  }

  /**
   * Fires every timer up to and including `timeMs`; with Infinity, until none is armed. An exception from a callback
   * comes out of this call, and leaves the clock at that callback's time, ready to go on.
   */
  runUntil(timeMs: number): void {
    requireTime(timeMs);
    if (this.#isRunning) throw new Error("A timer's callback cannot advance its own clock. Arm a timer instead.");
    const schedule = this.#schedule;
    this.#isRunning = true;
    this.#isStopping = false;
    try {
      let firings = 0;
      while (schedule.size > 0) {
        const timer = schedule.heap[0] as VirtualTimer;
        if (timer.timeMs > timeMs) break;
        if (timer.timeMs > schedule.nowMs) firings = 0;
        if (++firings > MAX_FIRINGS_PER_INSTANT) {
          throw new Error(`Time is stuck at ${schedule.nowMs} ms: a timer keeps re-arming. Arm it for a later time.`);
        }
        schedule.nowMs = timer.timeMs;
        schedule.disarm(timer);
        timer.callback();
        if (this.#isStopping) return;
      }
      if (timeMs > schedule.nowMs && Number.isFinite(timeMs)) schedule.nowMs = timeMs;
    } finally {
      this.#isRunning = false;
    }
  }

  /** Makes the running `advance` or `runUntil` return after the current callback, at that callback's time. */
  stop(): void {
    this.#isStopping = true;
  }
}
