import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { formatReport } from "../../src/report/format-report.js";
import { checkFiles, edit } from "../lab/support.js";

const FOLDER = new URL("../../examples/crawler/", import.meta.url);
const names = readdirSync(FOLDER, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".ts"));
const crawler = Object.fromEntries(names.map((name) => [name, readFileSync(new URL(name, FOLDER), "utf8")]));
const OPTIONS = { matches: 2, seconds: 45 };

test("the crawler's bots trip no detector, which takes one line to say", async () => {
  const report = await checkFiles(crawler, OPTIONS);
  expect(Object.values(report.cells[0].anomalies).map(({ count }) => count)).toEqual([0, 0, 0, 0, 0, 0]);
  expect(formatReport(report)).toContain("\n\nAnomalies  none from 6 of 6 detectors\n\n");
});

test("a path-finder that is blind to walls trips stall and held key, and that is no finding", async () => {
  const report = await checkFiles(edit(crawler, "routes.ts", "tiles[next] === TILE.wall || ", ""), OPTIONS);
  const { stall, heldKey } = report.cells[0].anomalies;
  expect(stall.perMin).toBeGreaterThan(0.5);
  expect(heldKey.perMin).toBeGreaterThan(0.5);
  expect(report.findings).toEqual([]);
  expect(formatReport(report)).toMatch(/held key {2}\d+ times, [\d.]+\/min, as at seed \d+ tick \d+ seat \d/);
});
