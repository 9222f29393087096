import type { Clock, Timer } from "../kit/clock.js";
import { requireTime } from "../kit/require-number.js";

/** `setTimeout` fires at once when given more than this. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;

function systemTimer(callback: () => void): Timer {
  let handle: ReturnType<typeof setTimeout> | undefined;
  let dueAtMs = 0;

  function wait(): void {
    handle = setTimeout(wake, Math.min(Math.max(Math.ceil(dueAtMs - performance.now()), 0), MAX_TIMEOUT_MS));
  }

  function wake(): void {
    // Timeouts run on a coarser clock than performance.now(), and can fire a little early by it.
    if (performance.now() < dueAtMs) wait();
    else callback();
  }

  return {
    at(timeMs) {
      requireTime(timeMs);
      clearTimeout(handle);
      dueAtMs = timeMs;
      if (timeMs !== Number.POSITIVE_INFINITY) wait();
    },
    cancel: () => clearTimeout(handle),
  };
}

/** Real time, in a browser or in Node. An armed timer keeps a Node process alive. */
export const systemClock: Clock = { now: () => performance.now(), timer: systemTimer };
