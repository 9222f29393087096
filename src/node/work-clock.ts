// Measures how long work has taken, without the time in which it waited for a CPU, was stopped, or the computer slept.
import { readFileSync, readlinkSync } from "node:fs";

/** Taken as this module loads, because a match of an existing game puts a slow check around the global ones. */
const realNowMs = performance.now.bind(performance);
const cpuUsage = process.cpuUsage.bind(process);

/** The unit of the times in Linux's /proc, on every architecture. */
const PROC_TICK_MS = 10;
/** Work that gets less than this share of a CPU is taken to be blocked, where the system does not say. */
const BLOCKED_SHARE = 0.02;
/** How often a thread that times itself asks the system for its CPU time. */
const SAMPLE_MS = 100;

/** What some work has done since it was last looked at. */
export interface Usage {
  readonly cpuMs: number;
  /** Whether it waits for something other than a CPU, such as a lock or a pipe. */
  readonly isBlocked: boolean;
}

/** Takes the time since its last call. Undefined if nothing is known of that time. */
export type Meter = (elapsedMs: number) => Usage | undefined;

/** How much of an interval counts against a limit: all of it for blocked work, and otherwise its CPU time. */
export function workedMs(usage: Usage | undefined, intervalMs: number): number {
  return usage === undefined || usage.isBlocked ? intervalMs : usage.cpuMs;
}

/** The id by which Linux knows the calling thread. Other systems give 0. */
export function ownThreadId(): number {
  try {
    return Number(readlinkSync("/proc/thread-self").split("/").at(-1));
  } catch {
    return 0;
  }
}

/**
 * Measures a thread of this process, once `threadId` gives its `ownThreadId`. Only Linux tells one thread's CPU time.
 * Elsewhere the process's is shared equally between the `busyThreads`.
 */
export function threadMeter(threadId: () => number, busyThreads: () => number = () => 1): Meter {
  const own = procMeter(() => `/proc/self/task/${threadId()}/stat`);
  const shared = processMeter(busyThreads);
  return (elapsedMs) => (threadId() === 0 ? shared : own)(elapsedMs);
}

/** Measures the main thread of another process. It knows nothing except on Linux. */
export function childMeter(pid: number | undefined): Meter {
  return procMeter(() => `/proc/${pid}/task/${pid}/stat`);
}

/** Measures a thread by its `stat` file. */
export function procMeter(path: () => string): Meter {
  let lastMs: number | undefined;
  return () => {
    let stat: string;
    try {
      stat = readFileSync(path(), "latin1");
    } catch {
      return undefined;
    }
    // The thread's name is in brackets, and may hold anything. The state follows, and later the user and system times.
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const totalMs = (Number(fields[11]) + Number(fields[12])) * PROC_TICK_MS;
    const cpuMs = totalMs - (lastMs ?? totalMs);
    lastMs = totalMs;
    return Number.isNaN(cpuMs) ? undefined : { cpuMs, isBlocked: fields[0] !== "R" };
  };
}

/** Measures one of the `busyThreads` of this process by its share of the process's CPU time. */
export function processMeter(busyThreads: () => number, readCpuMs = processCpuMs): Meter {
  let lastMs = readCpuMs();
  return (elapsedMs) => {
    const usedMs = readCpuMs() - lastMs;
    lastMs += usedMs;
    return { cpuMs: Math.min(elapsedMs, usedMs / busyThreads()), isBlocked: usedMs < BLOCKED_SHARE * elapsedMs };
  };
}

function processCpuMs(): number {
  const { user, system } = cpuUsage();
  return (user + system) / 1000;
}

/** A clock of the calling thread's work, for a process that has one busy thread and no watchdog to time it. */
export function ownWorkClock(meter = processMeter(() => 1), nowMs = realNowMs): () => number {
  let sampledMs = nowMs();
  let totalMs = 0;
  return () => {
    const elapsedMs = nowMs() - sampledMs;
    if (elapsedMs < SAMPLE_MS) return totalMs;
    sampledMs += elapsedMs;
    // A long gap with no CPU time is a stop or a sleep, so only its start counts.
    totalMs += workedMs(meter(elapsedMs), Math.min(elapsedMs, 10 * SAMPLE_MS));
    return totalMs;
  };
}
