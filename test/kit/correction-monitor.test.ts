import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { CorrectionMonitor } from "../../src/kit/correction-monitor.js";
import vectors from "../fixtures/correction-monitor-vectors.json";

test.each(vectors)("it matches the reference for $name with $options", ({ options, magnitudes, expect: wanted }) => {
  const monitor = new CorrectionMonitor(options);
  expect(magnitudes.flatMap((size, i) => (monitor.record(Number(size)) ? [i] : []))).toEqual(wanted.flagged);
  expect([monitor.samples, monitor.outliers]).toEqual([wanted.samples, wanted.outliers]);
  for (const name of ["norm", "band", "threshold", "peak"]) {
    expect(Math.abs(monitor[name] - wanted[name]), name).toBeLessThanOrEqual(wanted[name] * 1e-3);
  }
});

test.each([0, 7])("after a long spell of exactly %d, a lasting error becomes normal with no floor", (steady) => {
  const monitor = new CorrectionMonitor();
  for (let i = 0; i < 10_000; i++) monitor.record(steady);
  const verdicts = Array.from({ length: 200 }, () => monitor.record(steady + 5));
  expect(verdicts.slice(0, 20)).not.toContain(false);
  expect(verdicts.slice(60)).not.toContain(true);
  expect(monitor.isAbnormal(steady + 100)).toBe(true);
});

test("asking changes nothing, and a reset keeps the settings", () => {
  const monitor = new CorrectionMonitor({ warmup: 2, floor: 5 });
  monitor.record(1);
  expect(monitor.isAbnormal(100)).toBe(false);
  monitor.record(1);
  expect([monitor.isAbnormal(100), monitor.samples, monitor.outliers]).toEqual([true, 2, 0]);
  monitor.reset();
  expect([monitor.isWarmingUp, monitor.norm, monitor.peak, monitor.band]).toEqual([true, 0, 0, 5]);
});

test("settings out of range are clamped, and NaN is refused", () => {
  const monitor = new CorrectionMonitor({ smoothing: 7, sigma: -1, floor: -1 });
  monitor.record(2);
  monitor.record(9);
  expect([monitor.norm, monitor.band]).toEqual([9, 0]);
  expect(() => new CorrectionMonitor({ sigma: Number.NaN })).toThrow("sigma must be a number");
});

test("it ships in under 1 kB", async () => {
  const entryPoints = ["src/kit/correction-monitor.ts"];
  const { outputFiles } = await build({ entryPoints, bundle: true, minify: true, format: "esm", write: false });
  expect(gzipSync(outputFiles[0].contents).length).toBeLessThan(1000);
});
