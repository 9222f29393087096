import type { OnAmbient } from "./globals.js";

/** A `Date` whose present is `wallMs`. Its instances are real dates. */
export function createDate(wallMs: () => number, onAmbient: OnAmbient): DateConstructor {
  const read = (name: string): number => {
    onAmbient("clock", name);
    return wallMs();
  };
  function MachineDate(...parts: unknown[]): Date | string {
    if (new.target === undefined) return new Date(read("Date")).toString();
    const target = new.target === MachineDate ? Date : new.target;
    return Reflect.construct(Date, parts.length === 0 ? [read("new Date")] : parts, target);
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
