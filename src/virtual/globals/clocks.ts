import { createDate, createPerformance } from "../../project/globals/machine-clock.js";
import type { Machine } from "../core/machine.js";

const ignore = (): void => {};

/** It is told of nothing, since a machine's `performance` keeps no entries. */
class IdleObserver {
  static readonly supportedEntryTypes: readonly string[] = [];
  observe(): void {}
  disconnect(): void {}
  takeRecords(): never[] {
    return [];
  }
}

/** The globals that read a machine's clocks. */
export function clockGlobals(machine: Machine): object {
  const MachineDate = createDate(() => machine.wallMs(), ignore);
  return {
    Date: Object.defineProperty(MachineDate, "name", { value: "Date" }),
    performance: performanceOf(machine),
    PerformanceObserver: IdleObserver,
    AbortSignal: abortSignalOf(machine),
    File: new Proxy(File, {
      construct: (real, [parts, name, options], target) =>
        Reflect.construct(real, [parts, name, { lastModified: machine.wallMs(), ...options }], target),
    }),
  };
}

function performanceOf(machine: Machine): Performance {
  const now = (): number => machine.uptimeMs();
  const marks = new Map<unknown, number>();
  const timeOf = (mark: unknown): number | undefined => (typeof mark === "number" ? mark : marks.get(mark));
  return Object.assign(createPerformance(now, machine.originMs, ignore), {
    now,
    mark(name: string, { startTime = now(), detail = null }: PerformanceMarkOptions = {}) {
      marks.set(name, startTime);
      return { name, entryType: "mark", startTime, duration: 0, detail };
    },
    measure(name: string, from?: string | PerformanceMeasureOptions, to?: string) {
      const { start, end = to, duration, detail = null } = from instanceof Object ? from : { start: from };
      const [startMs, endMs] = [timeOf(start), timeOf(end) ?? now()];
      const startTime = startMs ?? (duration === undefined ? 0 : endMs - duration);
      return { name, entryType: "measure", startTime, duration: duration ?? endMs - startTime, detail };
    },
    clearMarks: (name?: string) => void (name === undefined ? marks.clear() : marks.delete(name)),
    clearResourceTimings: ignore,
    setResourceTimingBufferSize: ignore,
    markResourceTiming: ignore,
    addEventListener: ignore,
    removeEventListener: ignore,
    timerify: (timed: unknown) => timed,
    eventLoopUtilization: () => ({ idle: now(), active: 0, utilization: 0 }),
    toJSON: () => ({ timeOrigin: machine.originMs }),
  });
}

function abortSignalOf(machine: Machine): typeof AbortSignal {
  const timeout = (delayMs: number): AbortSignal => {
    if (!(delayMs >= 0)) throw new TypeError(`AbortSignal.timeout takes a delay of 0 or more, not ${delayMs}.`);
    const controller = new AbortController();
    const abort = (): void =>
      controller.abort(new DOMException("The operation was aborted due to timeout", "TimeoutError"));
    machine.timer(abort).after(delayMs);
    return controller.signal;
  };
  return new Proxy(AbortSignal, { get: (real, key) => (key === "timeout" ? timeout : Reflect.get(real, key)) });
}
