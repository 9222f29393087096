import { expect, test } from "vitest";
import { formatReport } from "../../src/report/terminal/format-report.js";
import { checkFiles, exampleFiles, wrap } from "../lab/support.js";

const crawler = exampleFiles("crawler");
const OPTIONS = { matches: 2, seconds: 45 };

test("the crawler's bots trip no detector, which takes one line to say", async () => {
  const report = await checkFiles(crawler, OPTIONS);
  expect(Object.values(report.cells[0].anomalies).map(({ count }) => count)).toEqual([0, 0, 0, 0, 0, 0]);
  expect(formatReport(report)).toContain("\n\nAnomalies  none found (all 6 detectors ran)\n\n");
});

test("a path-finder that is blind to walls trips stall and held key, and that is no finding", async () => {
  const blind = `import { TILE } from "./grid.js";
    export const flood = (tiles, goal, wary) => original.flood(tiles.map(() => TILE.floor), goal, wary);`;
  const report = await checkFiles(wrap(crawler, "routes.ts", blind), OPTIONS);
  const { stall, heldKey } = report.cells[0].anomalies;
  expect(stall.perMin).toBeGreaterThan(0.5);
  expect(heldKey.perMin).toBeGreaterThan(0.5);
  expect(report.findings).toEqual([]);
  expect(formatReport(report)).toMatch(/held key {2}\d+ times, [\d.]+\/min, as at seed \d+ tick \d+ seat \d/);
});
