import { check } from "tickproof/lab";
import { beforeEach, expect, test } from "vitest";
import { setThreadLimits } from "../../src/lab/threads/limits.js";
import { writeProject } from "../support/project.js";
import { gameFiles, markedLines, type Parts } from "./game.js";
import { expectOneScreen } from "./support.js";

const MATCHES = 4;

// A match that is suspected too early is only played again with guards, so a busy computer changes no result.
beforeEach(() => setThreadLimits({ suspectMs: 250 }));

/** Runs `statement` at tick 40 of some matches. The others get as far as an event at tick 50. */
const inSomeMatches = (statement: string, top = ""): Parts => ({
  top,
  world: "round: ctx.random() < 0.25 ? 1 : 0,",
  step: `if (ctx.tick === 50) ctx.emit("hit", { power: 1 });
    if (ctx.tick === 40 && world.round === 1) {
      ${statement}
    }`,
});

const run = (project: string, workers: number) =>
  check({ project, network: "wifi", matches: MATCHES, seconds: 2, shrinkSec: 0, workers });

const BOT = `bot: () => ({ state }) => {
  while (state.world.round === 1) {} // <-
  return { dx: 0, dy: 0, fire: false };
},`;

async function expectFound(kind: string, parts: Parts, workerCounts = [1]): Promise<void> {
  const files = gameFiles(parts);
  const project = writeProject(files);
  const [report, ...others] = await Promise.all(workerCounts.map((workers) => run(project, workers)));
  const [site = null] = markedLines(files);
  expect(report, parts.step).toMatchObject({ verdict: "fail", matches: MATCHES, findings: [{ kind, site }] });
  const [finding] = report.findings;
  expectOneScreen(finding);
  expect(report.events.hit).toBeGreaterThan(0);
  for (const { digest } of others) expect(digest).toBe(report.digest);
  // A bot that hangs takes only its own machine out of the match.
  if (parts.config !== undefined) return;
  expect(finding.tick).toBe(40);
  expect(report.events.hit).toBe(MATCHES - finding.count);
}

test.for<[string, string, Parts]>([
  ["a tight loop", "hung", inSomeMatches("while (world.round > 0) {} // <-")],
  ["a loop in a bot", "hung", { ...inSomeMatches(""), config: BOT }],
  ["endless recursion", "threw", inSomeMatches("dig();", "const dig = () => 1 + dig(); // <-")],
  ["a throw", "threw", inSomeMatches('throw new Error("boom"); // <-')],
])("%s is %s, and the other matches go on, with one digest at any worker count", ([, kind, parts]) =>
  expectFound(kind, parts, [1, 2]),
);

test("a slow loop, one that allocates, and one round a loop that ends are hung", async () => {
  setThreadLimits({ suspectMs: 250, guardMs: 750 });
  const statements = [
    'do "ab".repeat(5e4).split(""); while (world.round > 0); // <-',
    "for (const all = []; ; ) all.push(new Array(2000).fill(0)); // <-",
    "while (world.round > 0) { // <-\n for (let n = 0; n < 1000; n++) world.ball.x = 1;\n }",
  ];
  await Promise.all(statements.map((statement) => expectFound("hung", inSomeMatches(statement))));
});

test("a regular expression that backtracks for ever is hung", async () => {
  setThreadLimits({ suspectMs: 250, giveUpMs: 2000 });
  await expectFound("hung", inSomeMatches('/^(a+)+$/.test("a".repeat(64) + "!");'));
});

test("a long loop that ends is no fault", async () => {
  const parts = inSomeMatches("for (let n = 0; n < 1e7; n++) world.ball.x = n % 7;");
  expect(await run(writeProject(gameFiles(parts)), 1)).toMatchObject({ findings: [], events: { hit: MATCHES } });
});

test("a rule that would return too late is slow, and one that blocks is hung", async () => {
  const limits = { suspectMs: 250, guardMs: 250, giveUpMs: 750 };
  const findingsOf = async (statement: string) => {
    const project = writeProject(gameFiles({ step: `if (ctx.tick === 40) { ${statement} }` }));
    const report = await check({ project, network: "wifi", matches: 1, seconds: 2, shrinkSec: 0, workers: 1 });
    return [report.verdict, ...report.findings.map(({ kind, site }) => [kind, site])];
  };
  const wait = (ms: number) => `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ${ms});`;
  setThreadLimits({ ...limits, patientMs: 1000 });
  const statements = [`for (let n = 0; n < 1e6; n++) ${wait(1)}`, wait(Number.POSITIVE_INFINITY)];
  expect(await Promise.all(statements.map(findingsOf))).toEqual([
    ["fail", ["slow", null]],
    ["fail", ["hung", null]],
  ]);
});
