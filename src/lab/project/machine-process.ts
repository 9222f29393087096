import type { OnAmbient } from "./globals.js";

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
    hrtime: Object.assign(hrtime, { bigint }),
    uptime: () => read("process.uptime") / 1000,
  };
  // Some of its accessors refuse any receiver but the real one.
  return new Proxy(process, {
    get: (real, key) => Reflect.get(Object.hasOwn(own, key) ? own : real, key),
    set: (real, key, value) => Reflect.set(Object.hasOwn(own, key) ? own : real, key, value),
  });
}
