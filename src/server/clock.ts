// The only place where a server learns the time. Everything else is handed a `Clock`, so it also runs on virtual time.

import type { Clock, Timer } from "../kit/clock.js";
import { systemClock } from "../transport/system-clock.js";

/** The clock that a test or a benchmark has given, or else the system's. */
export function chooseClock(given?: Clock): Clock {
  return given ?? systemClock;
}

/** Calls back once, `delayMs` from now, unless the timer is cancelled first. */
export function after(clock: Clock, delayMs: number, callback: () => void): Timer {
  const timer = clock.timer(callback);
  timer.at(clock.now() + delayMs);
  return timer;
}

/** Calls back every `periodMs` until the timer is cancelled. Calls that a freeze made it miss are not made up for. */
export function every(clock: Clock, periodMs: number, callback: () => void): Timer {
  const timer = after(clock, periodMs, () => {
    timer.at(clock.now() + periodMs);
    callback();
  });
  return timer;
}

/** The date and time for a file's name, such as "20240131T235959Z". A `Clock` has no calendar. */
export function fileTimestamp(): string {
  return new Date().toISOString().replace(/[-:]|\.\d+/g, "");
}

/** What a hook returns. Rejects if it throws, rejects or takes longer than `limitMs`. */
export async function within(clock: Clock, limitMs: number, name: string, hook: () => unknown): Promise<unknown> {
  let expire: (error: Error) => void;
  const deadline = clock.timer(() => expire(new Error(`${name} did not answer within ${limitMs / 1000} s.`)));
  try {
    return await new Promise((resolve, reject) => {
      expire = reject;
      deadline.at(clock.now() + limitMs);
      Promise.resolve(hook()).then(resolve, reject);
    });
  } finally {
    deadline.cancel();
  }
}
