import { balance, compare } from "tickproof/lab";
import { expect, test } from "vitest";
import { compareRuns } from "../../src/lab/balance/compare.js";
import { formatBalance } from "../../src/report/terminal/format-balance.js";
import { callCli } from "../support/call-cli.js";
import { writeProject } from "../support/project.js";

/** Every tick has a hit of each weapon for which `hits` holds. The matrix has the levels 0 and 1. */
function play({ hits = "true", damage = 10, name = "damage", gates = "" }, options = {}) {
  const source = `import { defineGame, defineMetrics, t } from "tickproof";
const game = defineGame({
  name: "hits", tickRate: 20, seats: { min: 1, max: 2 }, settings: t.struct({ level: t.int(0, 9) }),
  input: t.struct({}), player: t.struct({}), world: t.struct({}), setup: () => ({}), spawn: () => ({}), move() {},
  events: { hit: t.struct({ weapon: t.enum(["bow", "axe"]), damage: t.int(0, 99) }) },
  step({ players }, ctx) {
    const { level } = ctx.settings;
    for (const weapon of ["bow", "axe"]) if (${hits}) ctx.emit("hit", { weapon, damage: ${damage} });
  },
});
const metrics = defineMetrics(game, (m) => {
  const hits = m.team.on("hit").by("weapon");
  const half = (yesOrNo) => m.team.end.percentOfMatches(() => 0.5, { yesOrNo });
  return { a: { ${name}: hits.mean("damage"), hits: hits.count(), drawn: half(undefined), explored: half(false) } };
});
export default { game, metrics, profiles: ["weak", "strong"], matrix: { settings: { level: [0, 1] }, players: [1] }, ${gates} };`;
  const project = writeProject({ "tickproof.config.ts": source });
  return balance({ project, lineupsWith: "weak", matches: 4, seconds: 0.2, workers: 1, ...options });
}

const guardOn = (metric: string) => `guards: { "${metric}": { maxRisePct: 5, maxFallPct: 5 } }`;
const budgetOn = (metric: string, more = "") => `budgets: { metrics: { "${metric}": { max: 50, ${more} } } }`;
const GUARD = guardOn("a.damage");
async function against(parts) {
  const { out: baseline } = await play({ gates: GUARD });
  return { ...(await play({ gates: GUARD, ...parts }, { baseline })), baseline };
}

test.each([
  [{ hits: "false" }, "no data in the second run"],
  [{ hits: "level === 0" }, "level=1"],
  [{ hits: 'weapon === "bow"' }, "a.damage[axe]"],
  [{ hits: 'weapon === "bow"', gates: guardOn("a.damage[axe]") }, "no data in the second run"],
  [{ gates: guardOn("a.hits[ax]") }, "has that key"],
  [{ gates: guardOn("anomalies.stallPerMin") }, "no data in either run"],
  [{ name: "harm", gates: guardOn("a.harm") }, "renaming"],
])("a guard does not pass after %j", async (parts, reason) => {
  const report = await against(parts);
  expect(report.verdict).toBe("invalid");
  expect(report.comparison).toMatchObject({
    verdict: "invalid",
    guards: [{ broken: null, reason: expect.stringContaining(reason) }],
  });
  expect(formatBalance(report, undefined)).toContain("Too little data to judge");
});

test("compare exits with 3 for a vanished metric, and says why", async () => {
  const { out, baseline } = await against({ hits: "false" });
  const { status, stdout } = await callCli(["compare", baseline, out]);
  expect([status, stdout.replace(/\s+/g, " ")]).toEqual([3, expect.stringContaining("no data in the second run")]);
  expect((await compare(out, baseline)).verdict).toBe("invalid");
});

test("a guard passes unchanged code, takes a count of nothing as 0, and skips a new metric", async () => {
  const same = await against({});
  expect(same.verdict).toBe("pass");
  expect((await against({ hits: "level === 0", gates: guardOn("a.hits") })).comparison.guards[0].broken).toBe(false);
  expect((await against({ hits: "false", gates: guardOn("a.hits") })).verdict).toBe("fail");
  const without = { ...same, metrics: same.metrics.slice(1) };
  expect(compareRuns({ ...without, guards: {} }, same)).toMatchObject({ verdict: "pass", guards: [{ skipped: true }] });
  expect(compareRuns(same, without).verdict).toBe("invalid");
});

test("too large a change over too few pairs does not pass, nor does an unfinished run or a shard", async () => {
  const before = await play({ gates: GUARD }, { matches: 2 });
  const after = await play({ gates: GUARD, damage: 20 }, { matches: 2 });
  expect(compareRuns(before, after)).toMatchObject({ verdict: "invalid", canTell: false });
  expect(compareRuns(before, before).verdict).toBe("pass");
  for (const change of [{ finished: false }, { shard: "1/2" }]) {
    const part = { ...before, campaign: { ...before.campaign, ...change } };
    expect([compareRuns(part, before).verdict, compareRuns(before, part).verdict]).toEqual(["invalid", "invalid"]);
  }
});

test.each([
  [{ hits: "false", gates: budgetOn("a.damage") }, "invalid", null],
  [{ hits: "level === 0", gates: budgetOn("a.damage") }, "invalid", null],
  [{ gates: budgetOn("anomalies.stallPerMin") }, "invalid", null],
  [{ hits: "level === 0", damage: 60, gates: budgetOn("a.damage") }, "fail", true],
  [{ hits: "level === 0", gates: budgetOn("a.damage", "settings: { level: 0 }") }, "pass", false],
  [{ hits: "false", gates: budgetOn("a.hits[axe]") }, "pass", false],
  [{ gates: budgetOn("a.damage", 'profile: "strong"') }, "pass", null],
])("a budget with %j is %s", async (parts, verdict, broken) => {
  const report = await play(parts, { matches: 1 });
  expect(report).toMatchObject({ verdict, budgets: [{ broken }] });
  expect((await compare(report.out, report.out)).verdict).toBe(verdict);
});

test("a budget can be narrowed to a player count", async () => {
  const gates = `budgets: { metrics: { "a.damage": [{ max: 50, players: 2 }, { max: 50, players: 1 }] } }`;
  const { budgets } = await play({ hits: "players.length === 2", gates }, { matches: 1, players: [1, 2], seconds: 1 });
  expect(budgets.map(({ broken }) => broken)).toEqual([false, null]);
});

test.each([
  [budgetOn("a.damage", "settings: { level: 5 }"), "never plays"],
  [guardOn("a.gone"), "there is no metric"],
  [guardOn("a.drawn[bow]"), "has no keys"],
  [budgetOn("a.hits[*]"), "no wildcards"],
  [budgetOn("a.hits", "players: 3"), "seats 1 to 2"],
])("%s is refused", (gates, message) => expect(play({ gates })).rejects.toThrow(message));

test("the declaration chooses the interval, and the values do not", async () => {
  const { drawn, explored } = (await play({})).cells[0].categories.a;
  expect(drawn).toMatchObject({ value: 50, low: expect.closeTo(15, 1), high: expect.closeTo(85, 1) });
  expect(explored).toMatchObject({ value: 50, low: 50, high: 50 });
});
