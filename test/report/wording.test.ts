import { expect, test } from "vitest";
import { withInterval } from "../../src/report/terminal/estimates.js";
import { comparisonConclusionOf } from "../../src/report/terminal/format-comparison.js";
import { formatReport } from "../../src/report/terminal/format-report.js";
import { cell, report } from "./sample.js";

/** The report of one cell, on one line. */
const textOf = (changes) => formatReport(report({ cells: [{ ...cell("wifi", 80), ...changes }] })).replace(/\s+/g, " ");

const isolation = (changes) => ({
  ...{ score: 98, longestGapMs: 120, corrections: 3, control: { longestGapMs: 100, corrections: 2 } },
  ...{ removedAfterMs: null, removalDueMs: 35_000, ...changes },
});

test("detectors that did not run are named, with how to turn them on", () => {
  const anomalies = { ...cell("wifi", 80).anomalies, skewGrowth: { count: 0, perMin: 0, example: null } };
  expect(textOf({ anomalies })).toContain(
    'none found (1 of 6 detectors ran) To look for stall, frozen drain, held key, oscillation and rotation, fill in the config\'s "detectors"',
  );
  expect(textOf({ isolation: isolation({}) })).toMatch(/Anomalies no detector ran .* Skew growth needs longer matches/);
});

test.each([
  [{}, "Play ended during the 35 s that its seat is kept for it."],
  [{ score: 80 }, "Its seat, due to be freed after 35 s, was still held"],
  [{ removedAfterMs: 35_100 }, "Its seat was freed after 35.1 s."],
])("the leaver's seat, given %j", (changes, sentence) => {
  expect(textOf({ isolation: isolation(changes) })).toContain(sentence);
});

test.each([
  [41.2, 37.7, 44.7, "41.2 ±3.5"],
  [123_451, 122_221, 124_680, "123,451 ±1,230"],
  [100, 72.25, 100, "100 (72–100)"],
  [100, 99.3, 100, "100.0 (99.3–100.0)"],
  [0, 0, 3.7, "0.00 (0.00–3.70)"],
  [39.9, 39.87, 39.93, "39.90 ±0.03"],
  [2302, 2301.8, 2302.2, "2,302.0 ±0.2"],
  [100, 99.96, 100, "100.00 (99.96–100.00)"],
  [38.9, 38.9, 38.9, "38.9 (same)"],
])("%d from %d to %d reads %s", (value, low, high, text) => {
  expect(withInterval({ value, low, high, matches: 10 })).toBe(text);
});

test.each([
  [38.9, null, null, 1, "38.9 ±?"],
  [38.9, 38.9, 38.9, 2, "38.9 ±?"],
  [38.9, 38.5, 39.3, 4, "38.9 ±?"],
  [0, 0, 0, 2, "0 ±?"],
  [38.9, 28.9, 48.9, 2, "38.9 ±10.0"],
  [100, 34.24, 100, 2, "100 (34–100)"],
])("%d from %d to %d over %d matches reads %s", (value, low, high, matches, text) => {
  expect(withInterval({ value, low, high, matches })).toBe(text);
});

test("a comparison ends on what moved, after what broke", () => {
  const movements = [..."abcde"].map((metric) => ({ metric, changePct: 12, moved: metric !== "b" }));
  const conclude = (changes) =>
    comparisonConclusionOf({ movements, canTell: true, guards: [], budgets: [], ...changes });
  expect(conclude({})).toBe("Moved: a +12%, c +12%, d +12% and 1 more.");
  expect(conclude({ guards: [{ metric: "a", broken: true }] })).toMatch(/^Broken: a\. Moved: a /);
  expect(conclude({ movements: [] })).toBe("No metric moved by more than chance would.");
  expect(conclude({ movements: [], canTell: false })).toContain("too few matches");
});
