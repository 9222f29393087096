import { balance, compare } from "tickproof/lab";
import { expect, test } from "vitest";
import { checkConfig } from "../../src/project/config/check-config.js";
import { writeProject } from "../support/project.js";
import { checkGame, lineGame } from "./line-game.js";

const run = (files: Record<string, string>, options: object = {}) =>
  balance({ project: writeProject(files), matches: 1, seconds: 3, workers: 1, ...options });

test("events, samples and the outcome become each seat's metrics, by line-up and setting", async () => {
  const client = `const speed = probe.settings.speed * (probe.profile === "pro" ? 2 : 1);
const me = { x: 0, speed };
setInterval(() => { me.x += speed; probe.sample(me); }, 100);
setTimeout(() => probe.emit("shot", { damage: speed }), 1000);`;
  // The server's field comes later than the client's, and the samples wait for it.
  const server = `setTimeout(() => { for (const seat of [0, 1]) probe.sample({ seat, gold: 10 + seat }); probe.sample({ level: 7 }); }, 800);
setTimeout(() => probe.emit("hit", { seat: 1, victim: 0 }), 1000);
setTimeout(() => probe.end({ winner: 1 }), 2300);`;
  const config = `profiles: ["new", "pro"], settings: { speed: 1 }, matrix: { settings: { speed: [1, 3] } },
lineups: { duel: ["new", "pro"] },
qualifies: ({ events, outcome, state }) => (events.shot === 2 && events.never === 0 && outcome.winner === 1 && state.level === 7) || "odd",
budgets: { metrics: { "a.damage": { max: 5, profile: "pro", settings: { speed: 3 } } } },
metrics: (m) => ({ a: {
  damage: m.player.on("shot").sum("damage"), hits: m.player.on("hit").count(), hurt: m.player.on("hit", "victim").count(),
  gold: m.player.ticks.mean("gold"), won: m.player.end.percentOfMatches(({ seat }, { outcome }) => outcome.winner === seat),
  walked: m.player.ticks.distance((from, to) => (to.x - from.x) / to.speed), shotsPerMin: m.perMinute(m.team.on("shot").count()),
  level: m.team.ticks.max("level"), never: m.player.on("never").mean("size"),
} })`;
  const report = await run(lineGame({ client, server, config }), { lineup: "duel" });
  expect(report).toMatchObject({ verdict: "fail", findings: [], qualified: 2, unfed: ["a.never"] });
  expect(report.budgets).toMatchObject([{ broken: true, estimate: { value: 6 } }]);
  expect(report.cells.map(({ name, mode }) => [name, mode])).toEqual([
    ["duel speed=1 broadband", "existing"],
    ["duel speed=3 broadband", "existing"],
  ]);
  const { a, netcodeHealth, anomalies } = report.cells[1].categories;
  const bySeat = (name: string) => ["new", "pro"].map((profile) => a[name].byProfile?.[profile].value);
  expect(["damage", "hits", "hurt", "gold", "won"].map(bySeat)).toEqual([
    [3, 6],
    [0, 1],
    [1, 0],
    [10, 11],
    [0, 100],
  ]);
  expect(Math.abs((a.walked.value as number) - 15)).toBeLessThanOrEqual(1);
  expect(a.shotsPerMin.value).toBeCloseTo(60, 0);
  expect([a.level, a.never, netcodeHealth.correctionsPerMin, anomalies.stallPerMin].map(({ value }) => value)).toEqual([
    7,
    null,
    null,
    null,
  ]);
});

test("a guard breaks against a baseline, and compare says the same", async () => {
  const client = 'setTimeout(() => probe.emit("coin", { worth: probe.settings.worth + Math.random() }), 100);';
  const config = `settings: { worth: 10 }, guards: { "loot.gold": { maxFallPct: 10 } },
metrics: (m) => ({ loot: { gold: m.player.on("coin").sum("worth") } })`;
  const [project, options] = [writeProject(lineGame({ client, config })), { matches: 8, seconds: 0.5, workers: 1 }];
  const before = await balance({ project, ...options, out: writeProject({}) });
  const after = await balance({ project, ...options, settings: { worth: 5 }, baseline: before.out });
  expect([before.verdict, after.verdict, after.comparison?.verdict]).toEqual(["pass", "fail", "fail"]);
  expect(await compare(before.out, after.out)).toEqual(after.comparison);
});

test("the detectors read samples and inputs, and one that cannot look is null", async () => {
  const client = `let ticks = 0;
setInterval(() => { ticks++; probe.sample(probe.seat === 0 ? { x: ticks, hp: 9, angle: 0 } : { x: 0, hp: -ticks, angle: ticks > 20 ? 1 : 0 }); }, 50);`;
  const config = `detectors: { position: (p) => p, health: (p) => p.hp, asksToMove: (count) => count > 0,
heading: (p) => p.angle, asksToTurn: () => 0, thresholds: { stallSec: 3 } }`;
  const { verdict, cells } = await checkGame(lineGame({ client, config }), { seconds: 4 });
  const once = { count: 1, example: { seat: 1 } };
  expect(verdict).toBe("pass");
  expect(cells[0].anomalies).toMatchObject({
    stall: once,
    frozenDrain: once,
    heldKey: once,
    rotation: once,
    oscillation: { count: 0 },
    skewGrowth: null,
  });
  expect(cells[0].anomalies.stall?.example?.tick).toBe(3200);
});

test("a metric that fails is a finding with its line, whose command has no --mode", async () => {
  const config =
    'metrics: (m) => ({ a: { b: m.player.on("hit").count(), c: m.team.end.sum((state) => state.no.such) } })';
  const [unowned, wrong] = await Promise.all(
    ['probe.emit("hit");', ""].map(
      async (server) => (await run(lineGame({ server, config }), { seconds: 0.5 })).findings[0],
    ),
  );
  expect(unowned.message).toMatch(/a\.b failed at 0 s: the server emitted "hit" for no seat/);
  expect(wrong).toMatchObject({ kind: "threw", site: "tickproof.config.ts:3" });
  expect(wrong.reproduce).not.toContain("--mode");
});

test.each([
  [{ metrics: {} }, /metrics is {}\. It must be a function/],
  [{ metrics: () => ({ a: { b: 1 } }) }, /a\.b is not a metric/],
  [{ guards: { "a.b": { maxRisePct: 1 } } }, /guards: there is no metric/],
  [{ settings: { speed: 1 }, matrix: { settings: { sped: [1] } } }, /matrix\.settings: .*"sped".*speed/],
  [{ lineups: { solo: ["default"] } }, /lineups\.solo has 1 players/],
  [{ budgets: { correctedSnapshotsPct: 5 } }, /budgets has no key "correctedSnapshotsPct"/],
  [{ detectors: { positon: () => 0 } }, /detectors has no key "positon"/],
])("a wrong config gets one message: %j", (keys, message) => {
  const existing = { name: "a", seats: { min: 2, max: 2 }, server: { entry: "s.js" }, client: { entry: "c.js" } };
  expect(() => checkConfig({ existing, ...keys })).toThrow(message);
});
