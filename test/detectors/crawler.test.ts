import { expect, test } from "vitest";
import { formatReport } from "../../src/report/terminal/format-report.js";
import { checkFiles, edit, exampleFiles } from "../lab/support.js";

const crawler = exampleFiles("crawler");
const OPTIONS = { matches: 2, seconds: 45 };

test("the crawler's bots trip no detector, which takes one line to say", async () => {
  const report = await checkFiles(crawler, OPTIONS);
  expect(Object.values(report.cells[0].anomalies).map(({ count }) => count)).toEqual([0, 0, 0, 0, 0, 0]);
  expect(formatReport(report)).toContain("\n\nAnomalies  none found (all 6 detectors ran)\n\n");
});

test("a path-finder that is blind to walls trips stall and held key, and that is no finding", async () => {
  const seeing = "return tail + isPassable;";
  const blind = "if (field[cell] !== UNREACHED) return tail; field[cell] = 0; return tail + 1;";
  const report = await checkFiles(edit(crawler, "routes.ts", seeing, blind), OPTIONS);
  const { stall, heldKey } = report.cells[0].anomalies;
  expect(stall.perMin).toBeGreaterThan(0.5);
  expect(heldKey.perMin).toBeGreaterThan(0.5);
  expect(report.findings).toEqual([]);
  expect(formatReport(report)).toMatch(/held key {2}\d+ times, [\d.]+\/min, as at seed \d+ tick \d+ seat \d/);
});
