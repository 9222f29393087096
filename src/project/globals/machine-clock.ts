import type { OnAmbient } from "./globals.js";

/** The global name leads to a slower guard while an existing game plays. */
const RealDate = Date;

/** A `Date` whose present is `wallMs`. Its instances are real dates. */
export function createDate(wallMs: () => number, onAmbient: OnAmbient): DateConstructor {
  const read = (name: string): number => {
    onAmbient("clock", name);
    return wallMs();
  };
  function MachineDate(...parts: unknown[]): Date | string {
    if (new.target === undefined) return new RealDate(read("Date")).toString();
    const target = new.target === MachineDate ? RealDate : new.target;
    return Reflect.construct(RealDate, parts.length === 0 ? [read("new Date")] : parts, target);
  }
  const statics = { prototype: Date.prototype, parse: Date.parse, UTC: Date.UTC, now: () => read("Date.now") };
  return Object.assign(MachineDate, statics) as unknown as DateConstructor;
}

const ignore = (): void => {};
const noEntries = (): never[] => [];

/** A `performance` that reads `uptimeMs`. It takes profiling marks and keeps none. */
export function createPerformance(uptimeMs: () => number, originMs: number, onAmbient: OnAmbient): Performance {
  const now = (): number => {
    onAmbient("clock", "performance.now");
    return uptimeMs();
  };
  return {
    now,
    get timeOrigin() {
      onAmbient("clock", "performance.timeOrigin");
      return originMs;
    },
    mark: ignore,
    measure: ignore,
    clearMarks: ignore,
    clearMeasures: ignore,
    getEntries: noEntries,
    getEntriesByName: noEntries,
    getEntriesByType: noEntries,
  } as unknown as Performance;
}

const NS_PER_SEC = 1_000_000_000n;

/** The real `process`, but for its clocks, which read `uptimeMs`. */
export function createProcess(uptimeMs: () => number, onAmbient: OnAmbient): NodeJS.Process {
  const read = (name: string): number => {
    onAmbient("clock", name);
    return uptimeMs();
  };
  const bigint = (): bigint => BigInt(Math.round(read("process.hrtime") * 1e6));
  const hrtime = ([sec, ns]: readonly [number, number] = [0, 0]): [number, number] => {
    const sinceNs = bigint() - BigInt(sec) * NS_PER_SEC - BigInt(ns);
    return [Number(sinceNs / NS_PER_SEC), Number(sinceNs % NS_PER_SEC)];
  };
  const own: Record<PropertyKey, unknown> = {
    // The lab replaces these two on some machines, which must not reach the real ones.
    nextTick: process.nextTick,
    exit: (code?: number) => process.exit(code),
    hrtime: Object.assign(hrtime, { bigint }),
    uptime: () => read("process.uptime") / 1000,
  };
  // Some of its accessors refuse any receiver but the real one.
  return new Proxy(process, {
    get: (real, key) => Reflect.get(Object.hasOwn(own, key) ? own : real, key),
    set: (real, key, value) => Reflect.set(Object.hasOwn(own, key) ? own : real, key, value),
  });
}
