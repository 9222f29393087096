/** A source of time and timers. Code that is handed one runs unchanged in real time and in a simulation. */
export interface Clock {
  /** Milliseconds since an arbitrary start. It never goes back. */
  now(): number;
  /** Makes a timer, not yet armed. In the callback, `now()` is never earlier than the time it was armed for. */
  timer(callback: () => void): Timer;
}

/** A reusable one-shot timer, so that a loop allocates nothing per tick. */
export interface Timer {
  /** Arms or re-arms it, on its clock's time. A time in the past fires soon, and never inside this call. */
  at(timeMs: number): void;
  /** Disarms it, if it is armed. */
  cancel(): void;
}
