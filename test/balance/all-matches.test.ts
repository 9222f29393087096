// A report lists 10,000 matches. These tests cut small reports short in the same way.
import { cpSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { compare } from "tickproof/lab";
import { expect, test } from "vitest";
import { createRandom } from "../../src/index.js";
import { PairedSums } from "../../src/lab/balance/paired-sums.js";
import { studentT } from "../../src/lab/balance/statistics.js";
import { checkSaved } from "../../src/lab/saved/read-saved.js";
import { formatComparison } from "../../src/report/terminal/format-comparison.js";
import { writeProject } from "../support/project.js";
import { balanceRange } from "./support.js";

const OPTIONS = { lineup: "2xfair", settings: { wind: [0, 3] }, matches: 12, seconds: 1 };
const config = `qualifies: ({ events }) => events.hit % 4 !== 0,`;
const sample = (path: string) => fileURLToPath(new URL(`../formats/1/${path}`, import.meta.url));
const jsonAt = (path: string) => JSON.parse(readFileSync(path, "utf8"));

/** A copy of a run whose report lists only the first match of each cell. */
function cutShort(out: string, change = {}): string {
  const copy = join(writeProject({}), "a run");
  cpSync(out, copy, { recursive: true });
  const report = jsonAt(join(out, "report.json"));
  const matches = report.cells.map((_, cell) => report.matches.find((row) => row.cell === cell));
  writeFileSync(join(copy, "report.json"), JSON.stringify({ ...report, matches, out: copy, ...change }));
  return copy;
}

test.each([1, 2])("matches that a report does not list are compared too, with seed %i", async (seed) => {
  const before = await balanceRange({ config }, OPTIONS);
  const after = await balanceRange({ config, points: 20 }, { ...OPTIONS, seed, baseline: cutShort(before.out) });
  const whole = await compare(before.out, after.out);
  expect(whole).toMatchObject({ verdict: "fail", doubts: [] });
  expect(after.comparison).toEqual(whole);
  expect(await compare(cutShort(before.out), join(cutShort(after.out), "report.json"))).toEqual(whole);
});

test("a report without the rest of its matches does not pass", async () => {
  const [{ out }, other] = [await balanceRange({}, OPTIONS), await balanceRange({ points: 11 }, OPTIONS)];
  const [bare, torn, swapped, whole] = [cutShort(out), cutShort(out), cutShort(out), cutShort(out)];
  rmSync(join(bare, "results"), { recursive: true });
  truncateSync(join(torn, "results/1.0.bin"), readFileSync(join(torn, "results/1.0.bin")).length - 5);
  cpSync(join(other.out, "results"), join(swapped, "results"), { recursive: true });
  for (const folder of [bare, torn, swapped]) {
    const comparison = await compare(folder, out);
    expect(comparison).toMatchObject({ verdict: "invalid", pairs: 2 });
    expect(formatComparison(comparison)).toContain("Only 2 of the first run's 24 matches");
  }
  expect((await balanceRange({}, { ...OPTIONS, baseline: bare })).verdict).toBe("invalid");
  const apart = writeProject({ "before.json": readFileSync(join(whole, "report.json")) });
  expect(await compare(join(apart, "before.json"), out)).toMatchObject({ verdict: "pass", pairs: 24 });
});

test("a campaign of 0.1.0 is compared whole, and a comparison that it made of a part is doubted", async () => {
  const stored = jsonAt(sample("comparison.json"));
  const folder = cutShort(sample("balance"));
  expect(await compare(folder, folder)).toMatchObject(stored);
  const report = { ...jsonAt(join(folder, "report.json")), verdict: "pass", comparison: stored };
  expect(checkSaved(report, "")).toMatchObject({ verdict: "invalid", comparison: { doubts: [expect.any(String)] } });
});

test("running sums give the interval that the list of pairs gives", () => {
  const random = createRandom(3);
  const draw = (scale): [number, number] => [1e6 + scale * random(), 1 + Math.floor(3 * random())];
  const pairs = Array.from({ length: 20_000 }, () => [draw(1e5), draw(2e5)]);
  const sums = new PairedSums();
  for (const [place, [a, b]] of pairs.entries()) sums.add(a, b, place);
  const off = ([sum, weight], [allSum, allWeight]) => (sum - (allSum / allWeight) * weight) / allWeight;
  const squares = pairs.reduce((all, [a, b]) => all + (off(b, sums.after) - off(a, sums.before)) ** 2, 0);
  const { value, high } = sums.movement("a.b").change;
  expect((high - value) / (studentT(19_999) * Math.sqrt((squares * 20_000) / 19_999))).toBeCloseTo(1, 4);
});
