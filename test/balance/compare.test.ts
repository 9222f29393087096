import { readFileSync } from "node:fs";
import { join } from "node:path";
import { compare } from "tickproof/lab";
import { expect, test } from "vitest";
import { createRandom } from "../../src/index.js";
import { compareRuns } from "../../src/lab/balance/compare.js";
import { Moments } from "../../src/lab/balance/moments.js";
import { callCli } from "../support/call-cli.js";
import { writeProject } from "../support/project.js";
import { balanceRange, ONE_CELL } from "./support.js";

const TWELVE = { ...ONE_CELL, matches: 12 };
const movedIn = ({ movements }) => movements.filter(({ moved }) => moved).map(({ metric }) => metric);

const estimate = (samples, isYesOrNo = false) =>
  Moments.of(samples.map((sample) => new Moments().add(sample))).estimate({ name: "a.b", unit: "%", isYesOrNo });

test("a changed number breaks its guard, and only its metric moves", async () => {
  const before = await balanceRange({}, TWELVE);
  const after = await balanceRange({ points: 20 }, { ...TWELVE, baseline: before.out });
  expect(after.verdict).toBe("fail");
  expect(after.comparison).toMatchObject({ pairs: 12, sameSeed: 12, guards: [{ broken: true }] });
  expect(movedIn(after.comparison)).toEqual(["range.points"]);
  expect(after.comparison.movements[0].changePct).toBe(100);
  expect(await compare(before.out, after.out)).toEqual(after.comparison);

  const up = await callCli(["compare", before.out, after.out]);
  expect([up.status, up.stdout]).toEqual([1, expect.stringContaining("range.points")]);
  // The guard leaves a fall free.
  expect((await callCli(["compare", after.out, before.out])).status).toBe(0);
});

test("unlike set-ups are refused with the difference", async () => {
  const { out: baseline } = await balanceRange({}, { ...ONE_CELL, matches: 1 });
  const again = (options) => balanceRange({}, { ...ONE_CELL, matches: 1, baseline, ...options });
  await expect(again({ seconds: 2 })).rejects.toThrow("--seconds was 3 in the first, and 2 in the second");
  await expect(again({ matches: 2 })).rejects.toThrow("--matches was 1");
  await expect(again({ network: "wifi" })).rejects.toThrow(/only the first has the cell "2xfair wind=0 broadband/);
});

test("a report opens however it was saved, and a damaged one gets a message", async () => {
  const { out } = await balanceRange({}, { ...ONE_CELL, matches: 2 });
  const report = JSON.parse(readFileSync(join(out, "report.json"), "utf8"));
  const text = `\ufeff${JSON.stringify(report, null, 2).replaceAll("\n", "\r\n")}`;
  const root = writeProject({
    "with mark.json": text,
    "wide.json": Buffer.from(text, "utf16le"),
    "cut.json": text.slice(0, 500),
    "later.json": JSON.stringify({ ...report, format: 2 }),
    "renamed.json": JSON.stringify({ ...report, cells: [{ ...report.cells[0], name: "other" }] }),
    "holed.json": JSON.stringify({ ...report, matches: [{}] }),
  });
  const open = (name) => compare(out, join(root, name));
  const clean = await compare(out, out);
  expect([await open("with mark.json"), await open("wide.json")]).toEqual([clean, clean]);
  expect(clean.canTell).toBe(false);
  await expect(open("cut.json")).rejects.toThrow("cut short");
  await expect(open("later.json")).rejects.toThrow("has format 2");
  await expect(open("holed.json")).rejects.toThrow("damaged");
  await expect(open("renamed.json")).rejects.toThrow("not those of its set-up");
  await expect(open("absent")).rejects.toThrow("does not exist");
});

test("unchanged code on other seeds raises a false alarm in at most 5% of trials", async () => {
  const pool = await balanceRange({}, { ...ONE_CELL, matches: 120 });
  const random = createRandom(1);
  let alarms = 0;
  for (let trial = 0; trial < 400; trial++) {
    const rest = [...pool.matches];
    const draw = () => Array.from({ length: 12 }, () => rest.splice(Math.floor(random() * rest.length), 1)[0]);
    if (movedIn(compareRuns({ ...pool, matches: draw() }, { ...pool, matches: draw() })).length > 0) alarms++;
  }
  expect(alarms).toBeLessThanOrEqual(20);
});

test("an interval holds the true mean about 95 times in 100", () => {
  const random = createRandom(2);
  const intervals = Array.from({ length: 1000 }, () =>
    estimate(Array.from({ length: 6 }, () => [10 + random() + random(), 1])),
  );
  expect(intervals.filter(({ low, high }) => low <= 11 && high >= 11).length / 1000).toBeCloseTo(0.95, 1);
});

test("two wins out of two are not certain, and only a metric that says so is a yes or no", () => {
  const twice = (sample, isYesOrNo) => estimate([sample, sample], isYesOrNo);
  expect(twice([100, 1], true)).toMatchObject({ value: 100, low: expect.closeTo(34.2, 1), high: 100 });
  expect(twice([0, 120], false)).toMatchObject({ value: 0, high: 0 });
});
