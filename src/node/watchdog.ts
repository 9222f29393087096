// Notices when work in another thread or process does not start, stops answering, or takes too long.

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

export type ExceededLimit = "start" | "silence" | "total";

/**
 * Calls `onExceeded` once, when the work first exceeds a limit. Returns the function that stops watching. Time is
 * counted in polls and not by a clock, so that a computer that wakes from sleep raises no false alarm.
 */
export function startWatchdog(
  readHeartbeat: () => Heartbeat,
  { startMs, silenceMs, firstSilenceMs = silenceMs, totalMs }: WatchdogLimits,
  onExceeded: (limit: ExceededLimit) => void,
): () => void {
  let lastBeats = 0;
  let silentMs = 0;
  let runningMs = 0;
  const poll = (): ExceededLimit | undefined => {
    const { beats, tick } = readHeartbeat();
    silentMs = beats === lastBeats ? silentMs + POLL_MS : 0;
    lastBeats = beats;
    if (beats === 0) return silentMs >= startMs ? "start" : undefined;
    runningMs += POLL_MS;
    if (silentMs >= (tick === 0 ? firstSilenceMs : silenceMs)) return "silence";
    return totalMs !== undefined && runningMs >= totalMs(tick) ? "total" : undefined;
  };
  const timer = setInterval(() => {
    const limit = poll();
    if (limit === undefined) return;
    clearInterval(timer);
    onExceeded(limit);
  }, POLL_MS);
  return () => clearInterval(timer);
}
