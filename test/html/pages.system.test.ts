import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { compareRuns } from "../../src/lab/balance/compare.js";
import { makePage, noInspections } from "../../src/report/html/make-page.js";
import { formatBalance } from "../../src/report/terminal/format-balance.js";
import { eventually, useChromium } from "../browser/chromium.js";
import { finding } from "../report/sample.js";
import { writeProject } from "../support/project.js";
import { useRuns } from "./support.js";

const runs = useRuns();
const open = useChromium({ width: 390, height: 800 });
const HOSTILE = '</script><!--<script><img src=x onerror="window.hit=1">\u202e$&';
const SPELLED = HOSTILE.replace("\u202e", "\\u202e");

function show(subject, hash = "", set = noInspections()) {
  const folder = writeProject({ "page.html": makePage(subject, set) });
  return open(pathToFileURL(join(folder, "page.html")).href + hash);
}

/** The text of every page, none of which may be wider than the screen. */
async function textsOf(page) {
  const texts = [];
  for (const link of await page.locator("nav a").all()) {
    await link.click();
    await eventually(() => link.getAttribute("aria-current")).toBe("page");
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
    texts.push(await page.locator("main").innerText());
  }
  return texts;
}

const renamed = (report, names: RegExp) =>
  JSON.parse(JSON.stringify(report).replace(names, () => JSON.stringify(HOSTILE).slice(1, -1)));

test("markup in names stays text on every page, and a game's script runs as it was written", async () => {
  const check = renamed(runs.check, /(?<=")(tag|wifi|tagged|players\[\]\.x)(?=")/g);
  check.findings = [{ ...finding, message: HOSTILE, source: HOSTILE, site: HOSTILE, reproduce: HOSTILE }];
  const script = 'window.kept = ["</SCRIPT><!--<script>", /(?<!--)a/.test("--a"), `\r\n`];';
  for (const report of [check, renamed(runs.balance, /weak|wind|points/g)]) {
    const page = await show({ report }, "", { ...noInspections(), script });
    const texts = await textsOf(page);
    expect(texts.filter((text) => text.includes(SPELLED)).length).toBeGreaterThanOrEqual(2);
    expect(texts.join()).not.toContain("\u202e");
    expect(await page.evaluate("[window.hit, document.images.length, window.kept]")).toEqual([
      undefined,
      0,
      ["</SCRIPT><!--<script>", false, "\n"],
    ]);
  }
});

test("the page's policy forbids the network", async () => {
  const page = await show({ report: runs.check });
  const policy = await page.locator("meta[http-equiv]").getAttribute("content");
  expect(policy).toMatch(/^default-src 'none'; /);
  expect(policy).not.toMatch(/http|\*|connect-src|'self'/);
  expect(await page.evaluate('fetch("data:,").then(() => "allowed", () => "refused")')).toBe("refused");
});

test("the address holds the cell, the seat and the metric, and the keyboard changes them", async () => {
  const page = await show({ report: runs.balance }, "#/balance?metric=range.accuracyPct");
  const tiles = page.getByRole("region", { name: "range.accuracyPct across the matrix" }).getByRole("link");
  expect(await tiles.count()).toBe(runs.balance.cells.length);
  const tile = tiles.and(page.locator('[href$="cell=4"]'));
  expect(Number.parseFloat(await tile.innerText())).toBeCloseTo(
    runs.balance.cells[4].categories.range.accuracyPct.value,
    0,
  );
  await tile.press("Enter");
  await page.getByRole("combobox", { name: "Player" }).press("ArrowDown");
  await eventually(() => page.url()).toMatch(/#\/health\?cell=4&seat=1$/);
  await page.reload();
  await page.getByRole("heading", { name: "Input ledger of seat 1" }).waitFor();

  const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
  const light = await background();
  await page.getByRole("button", { name: "Dark theme" }).press("Enter");
  expect(await background()).not.toBe(light);
});

test("a balance run opens on its failure and its figures, which read as in the terminal", async () => {
  const report = { ...structuredClone(runs.balance), verdict: "fail", findings: [finding] };
  // Cut to five figures first, the upper end would round up.
  report.margins[0].categories.range.accuracyPct = { value: 20, low: 0, high: 64.4999, matches: 3 };
  const page = await show({ report });
  const tile = await page.locator(".tile").first().boundingBox();
  expect(tile.y + tile.height).toBeLessThan(667);
  expect(await page.getByRole("region", { name: "Verdict" }).innerText()).toContain(finding.message);
  const table = await page.getByRole("region", { name: "Every metric, by profile" }).innerText();
  const terminal = formatBalance(report, undefined);
  for (const text of [table, terminal]) expect(text).toMatch(/20 \(0–64\)\sn=3/);
  const [, matches] = /By profile.*\n.*\n +n=(\d+)/.exec(terminal);
  expect(table).toContain(`${report.margins[0].value}\n${matches} matches`);
  await page.getByRole("combobox", { name: "Metric" }).selectOption("range.accuracyPct");
  await eventually(() => page.url()).toMatch(/#\/balance\?metric=range.accuracyPct$/);
  await page.getByRole("link", { name: "See 1 finding" }).click();
  await page.getByRole("heading", { name: finding.kind }).waitFor();
});

test("empty, unfinished and compared runs have no holes", async () => {
  const campaign = { finished: false, resumedMatches: 0, shard: "2/8" };
  const empty = {
    ...runs.check,
    verdict: "invalid",
    matches: 0,
    simulatedSec: 0,
    wallSec: 0,
    campaign,
    events: {},
    notReached: undefined,
  };
  const barren = { ...runs.check.cells[0], matches: 0, barren: true, closeUp: null, netcodeHealth: {} };
  const cases = [
    [{ report: { ...empty, cells: [] } }, /unfinished.*shard 2\/8/s],
    [{ report: { ...empty, cells: [barren], live: "websocket", droppedTicks: 3 } }, /given up.*dropped 3 ticks/s],
    [{ report: { ...runs.balance, cells: [], margins: [], matches: [] } }, /0 cells/],
    [{ comparison: compareRuns(runs.balance, runs.balance) }, /No metric moved/],
  ] as const;
  for (const [subject, words] of cases) {
    const text = (await textsOf(await show(subject, "#/nowhere?cell=99"))).join();
    expect(text).toMatch(words);
    expect(text).not.toMatch(/NaN|undefined|null|Infinity/);
  }
});
