import { GUARD_LIMIT_MS } from "../faults/endless-loop.js";

/** Except in `startMs`, time is the thread's CPU time plus the time for which it is blocked. */
export interface ThreadLimits {
  /** A thread is replaced after this many tasks, or after a task that leaves `heapMb` on its heap. */
  readonly tasks: number;
  readonly heapMb: number;
  /** How long a thread may take to start and to load the project. */
  readonly startMs: number;
  /** A task that confirms no tick for this long is run again with guards in its loops, and that result counts. */
  readonly suspectMs: number;
  /** How long a guard lets a slow loop run with no tick confirmed. */
  readonly guardMs: number;
  /** How long a task with guards may confirm no tick. This ends what guards cannot, such as a regular expression. */
  readonly giveUpMs: number;
  /** How long a task may confirm no tick when the guards have shown that its loops are nearing their ends. */
  readonly patientMs: number;
  /** Stops a match that still ticks, but too slowly to finish: it may take `matchMs`, plus `msPerTick` for each tick. */
  readonly matchMs: number;
  readonly msPerTick: number;
  /** The same for an existing game, whose ticks are milliseconds: how many times slower than real time it may run. */
  readonly slowdown: number;
  /** How long the inspector may work on one recording or match. */
  readonly inspectMs: number;
}

const DEFAULTS: ThreadLimits = {
  // A new thread takes a few seconds to warm up, which is under 1% of this many matches of a small game.
  tasks: 5000,
  heapMb: 512,
  // This is several times what a project may take to load, because a computer may start many threads at once.
  startMs: 90_000,
  suspectMs: 2000,
  guardMs: GUARD_LIMIT_MS,
  giveUpMs: GUARD_LIMIT_MS + 5000,
  patientMs: 30_000,
  matchMs: 30_000,
  msPerTick: 250,
  slowdown: 15,
  inspectMs: 60_000,
};

let current = DEFAULTS;

/** The limits that a new pool takes. */
export function threadLimits(): ThreadLimits {
  return current;
}

/** Gives later pools the default limits with these changes. Tests use it to reach a limit without waiting for it. */
export function setThreadLimits(changes: Partial<ThreadLimits>): void {
  current = { ...DEFAULTS, ...changes };
}
