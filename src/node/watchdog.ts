// Notices when work in another thread or process does not start, stops answering, or takes too long.
import { type Meter, workedMs } from "./work-clock.js";

/** How often the watchdog reads the heartbeat. Each limit is rounded up to a multiple of this. */
const POLL_MS = 250;

/** What the watched work has reported so far. */
export interface Heartbeat {
  /** Zero until the work has started. After that, it changes at every sign of life. */
  readonly beats: number;
  /** How far the work has got, such as the last confirmed tick of a match. */
  readonly tick: number;
}

export interface WatchdogLimits {
  /** The longest wait for the first beat. */
  readonly startMs: number;
  /** The longest wait between two beats. */
  readonly silenceMs: number;
  /** Takes the place of `silenceMs` while the tick is 0. */
  readonly firstSilenceMs?: number;
  /** The longest time from the first beat, for work that has reached this tick. Default: no limit. */
  readonly totalMs?: ((tick: number) => number) | undefined;
}

/** How the work's time is measured. */
export interface WorkTimer {
  readonly meter: Meter;
  /** Told at each poll how long the work has taken since its first beat. */
  readonly onWorked?: (totalMs: number) => void;
}

export type ExceededLimit = "start" | "silence" | "total";

/**
 * Calls `onExceeded` once, when the work first exceeds a limit. Returns the function that stops watching. Time is
 * counted in polls and not by a clock, so that a computer that wakes from sleep raises no false alarm. With a `timer`,
 * work that has started and is not blocked is charged only its CPU time, so that a busy computer raises none either.
 */
export function startWatchdog(
  readHeartbeat: () => Heartbeat,
  { startMs, silenceMs, firstSilenceMs = silenceMs, totalMs }: WatchdogLimits,
  onExceeded: (limit: ExceededLimit) => void,
  timer?: WorkTimer,
): () => void {
  let lastBeats = 0;
  let silentMs = 0;
  let runningMs = 0;
  const poll = (): ExceededLimit | undefined => {
    const { beats, tick } = readHeartbeat();
    const usage = timer?.meter(POLL_MS);
    const spentMs = beats === 0 ? POLL_MS : workedMs(usage, POLL_MS);
    silentMs = beats === lastBeats ? silentMs + spentMs : 0;
    lastBeats = beats;
    if (beats === 0) return silentMs >= startMs ? "start" : undefined;
    runningMs += spentMs;
    timer?.onWorked?.(runningMs);
    if (silentMs >= (tick === 0 ? firstSilenceMs : silenceMs)) return "silence";
    return totalMs !== undefined && runningMs >= totalMs(tick) ? "total" : undefined;
  };
  const polling = setInterval(() => {
    const limit = poll();
    if (limit === undefined) return;
    clearInterval(polling);
    onExceeded(limit);
  }, POLL_MS);
  return () => clearInterval(polling);
}
