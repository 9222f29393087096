import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { callCli } from "../support/call-cli.js";
import { writeProject } from "../support/project.js";
import { areApart, balanceRange, marginOf, ONE_CELL, rangeFiles } from "./support.js";

test("three profiles give 13 line-ups, and profiles and settings separate by more than their intervals", async () => {
  const report = await balanceRange();
  expect([...new Set(report.cells.map(({ lineup }) => lineup))]).toEqual([
    ...["2xweak", "2xfair", "2xstrong", "weak+fair", "fair+strong"],
    ...["3xweak", "3xfair", "3xstrong", "weak+fair+strong"],
    ...["4xweak", "4xfair", "4xstrong", "weak+2xfair+strong"],
  ]);
  expect(report).toMatchObject({ verdict: "pass", attempts: 78, qualified: 78, unfed: [], findings: [] });
  expect(report.cells).toHaveLength(39);
  expect(report.cells[0].categories.netcodeHealth.rttMs.value).toBeCloseTo(40, -1);
  expect(areApart(marginOf(report, "profile", "range", "accuracyPct"))).toBe(true);
  expect(areApart(marginOf(report, "wind", "range", "accuracyPct").reverse())).toBe(true);
  const lines = readFileSync(join(report.out, "matches.csv"), "utf8").trimEnd().split("\r\n");
  expect(lines).toHaveLength(1 + 3 * 2 * (5 * 2 + 4 * 3 + 4 * 4));
});

test("sampling goes on until enough qualify, the same at any worker count, and says why the others failed", async () => {
  const parts = { config: `qualifies: ({ events }) => events.hit % 2 === 0 || "odd hits",` };
  const options = { ...ONE_CELL, qualifying: 6 };
  const [one, two] = [await balanceRange(parts, options), await balanceRange(parts, { ...options, workers: 2 })];
  expect(one.attempts).toBeGreaterThan(6);
  expect(one.cells[0]).toMatchObject({ qualified: 6, capped: false, failures: { "odd hits": one.attempts - 6 } });
  expect(one.cells[0].categories.range.shots.matches).toBe(6);
  expect(one.cells[0].categories.netcodeHealth.rttMs.matches).toBe(one.attempts);
  expect([two.digest, two.matches]).toEqual([one.digest, one.matches]);
});

test("a cell that can never qualify ends at its cap, and says so", async () => {
  const project = writeProject(rangeFiles({ config: `qualifies: () => "too calm",` }));
  const flags = ["--lineup", "2xfair", "--settings", '{"wind":0}', "--attempts", "3", "--workers", "1"];
  const { status, stdout } = await callCli(["balance", project, ...flags]);
  expect(status).toBe(3);
  expect(stdout).toContain("too calm");
  expect(stdout).toMatch(/\bcap/);
});

test("a match that crashes is a failed attempt, with its recording", async () => {
  const report = await balanceRange({ step: `if (ctx.tick === 9) throw new Error("jammed");` }, ONE_CELL);
  expect(report).toMatchObject({ verdict: "fail", attempts: 10, qualified: 0, findings: [{ kind: "threw" }] });
  expect(report.cells[0].failures).toEqual({ crashed: 10 });
  expect(report.findings[0].reproduce).toContain("--profiles fair,fair");
  expect(existsSync(join(report.out, "1-threw.tpr"))).toBe(true);
});

test("a broken budget fails the run", async () => {
  const config = `budgets: { metrics: { "range.accuracyPct": [{ profile: "weak", min: 60 }, { profile: "strong", min: 60 }] } },`;
  const report = await balanceRange({ config }, { lineup: "weak+fair+strong", settings: { wind: 0 } });
  expect([report.verdict, ...report.budgets.map(({ broken }) => broken)]).toEqual(["fail", true, false]);
});

test.each([
  [{}, { lineupsWith: "stronk" }, /no profile "stronk".*strong/s],
  [{}, { lineup: "5xweak" }, /no line-up "5xweak"/],
  [{}, { settings: { wnd: 1 } }, /wnd/],
  [{}, { settings: { wind: 10 } }, /wind/],
  [{}, { network: "wifu" }, /wifu/],
  [{}, { matches: 2, qualifying: 2 }, /fixed count/],
  [{}, { matches: 1_000_001 }, /from 1 to 1000000/],
  [{}, { shard: "1/2" }, /Give --matches/],
  [{}, { live: true }, /one cell, and this matrix has 39/],
  [{ config: `lineups: { odd: ["weak", "nobody"] },` }, {}, /lineups.odd.*nobody/],
  [{ config: `guards: { "range.pints": { maxRisePct: 1 } },` }, {}, /range.pints.*range.points/s],
  [{ config: `metrics: defineMetrics(game, (m) => ({ a: { b: m.team.on("hot").count() } })),` }, {}, /hot/],
])("%j with %j is refused before any match runs", async (parts, options, message) => {
  let matches = 0;
  await expect(balanceRange(parts, { ...options, onProgress: () => matches++ })).rejects.toThrow(message);
  expect(matches).toBe(0);
});

test("no name in the CSV can become a formula", async () => {
  const parts = { profiles: ["=1+1", "@SUM(A1)"], config: `qualifies: () => '+2;=3,"x"',` };
  const { out } = await balanceRange(parts, { players: 2, settings: { wind: 0 }, matches: 1 });
  const text = readFileSync(join(out, "matches.csv"), "utf8");
  expect(text).toContain(",'=1+1,");
  expect(text).toContain(`"'+2;'=3,""x"""`);
  expect(text).not.toMatch(/(^|[,;])"?[=+@]/m);
});
