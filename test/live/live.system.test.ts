import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { check, replay } from "tickproof/lab";
import { beforeAll, describe, test } from "vitest";
import { formatReport } from "../../src/report/terminal/format-report.js";
import { exampleFiles, wrap } from "../lab/support.js";
import { CLI } from "../support/project.js";
import { processesWith, requireLoopbackOnly, walkerFiles } from "./support.js";

beforeAll(requireLoopbackOnly);

/** `writeProject`, for tests that run side by side. */
function projectOf(files, { onTestFinished }) {
  const root = mkdtempSync(join(tmpdir(), "tp-live-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  for (const [name, text] of Object.entries<string>(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
  return root;
}

/** An example without its `mustHappen`, which a few seconds of play that cannot be repeated may miss. */
function brief(example: string, moreKeys = "") {
  const config = `export default { ...original.default, mustHappen: ["enter"], ${moreKeys} };`;
  return wrap(exampleFiles(example), "tickproof.config.ts", config);
}

const briefDuel = () => brief("duel", "networks: { fixed: { rttMs: 100 } }");
const briefCrawler = () => brief("crawler");

function expectPeersPassed(expect, report, { live, mode, players }) {
  expect(report).toMatchObject({ verdict: "pass", live, findings: [], cells: [{ mode }] });
  expect(report.signalledLinks).toBeGreaterThanOrEqual(players);
  expect(formatReport(report)).toMatch(/peer\s+to\s+peer/);
  expect(healthOf(report)).toHaveLength(players);
  for (const { inputs, heldInputs, inputDelayMs, tickSkewMs } of healthOf(report)) {
    expect(inputs.applied).toBeGreaterThan(0);
    expect(heldInputs).toBeGreaterThanOrEqual(0);
    expect(inputDelayMs.samples).toBeGreaterThan(0);
    expect(tickSkewMs.samples).toBeGreaterThan(0);
  }
}

/** This only ends a wait that would never end. On a busy machine, starting Chromium alone can take a minute. */
const PATIENCE_MS = 300_000;
const MAX_TRIES = 10;
const ONE = { network: "wifi", matches: 1, seconds: 3 };
const healthOf = (report) => Object.values<never>(report.cells[0].netcodeHealth) as (typeof report)[];

describe.concurrent("over Node's sockets", { timeout: PATIENCE_MS }, () => {
  test.for(["websocket", "datagrams"] as const)(
    "the duel passes over %s, with the lab's round trip",
    async (live, context) => {
      const { expect } = context;
      const options = {
        project: projectOf(briefDuel(), context),
        network: "fixed",
        matches: 1,
        seconds: 6,
        shrinkSec: 0,
      };
      const lab = await check(options);
      expect(lab.live).toBeNull();
      // A busy machine adds to round trips and never takes from one. It can delay all of a match's, so the quickest is
      // looked for in further matches. A delay of the product's own would be in every one.
      let excessesMs = healthOf(lab).map(() => Number.POSITIVE_INFINITY);
      for (let tries = 0; tries < MAX_TRIES && Math.max(...excessesMs) >= 10; tries++) {
        const report = await check({ ...options, live });
        expect(report).toMatchObject({ verdict: "pass", live, findings: [], simulatedSec: 6 });
        expect(report.corrections.total).toBeGreaterThan(0);
        expect(report.inputs.applied).toBeGreaterThan(0);
        excessesMs = excessesMs.map((leastMs, seat) =>
          Math.min(leastMs, healthOf(report)[seat].rttMs.min - healthOf(lab)[seat].rttMs.min),
        );
      }
      expect(Math.min(...excessesMs)).toBeGreaterThan(-2);
      expect(Math.max(...excessesMs)).toBeLessThan(10);
    },
  );

  test("the crawler passes in lockstep, between peers that met through signalling", async (context) => {
    const { expect } = context;
    const report = await check({ project: projectOf(briefCrawler(), context), live: true, ...ONE, players: 3 });
    expectPeersPassed(expect, report, { live: "datagrams", mode: "lockstep", players: 3 });
    for (const { inputDelayMs } of healthOf(report)) expect(inputDelayMs.min).toBeGreaterThan(0);
  });

  test("over a WebSocket a server is the sequencer, and nothing is signalled", async (context) => {
    const report = await check({
      project: projectOf(walkerFiles(), context),
      live: "websocket",
      mode: "lockstep",
      ...ONE,
    });
    context.expect(report).toMatchObject({ verdict: "pass", live: "websocket", signalledLinks: 0 });
    context.expect(report.inputs.applied).toBeGreaterThan(0);
  });

  test("between peers, a rule that throws is named by its line", async (context) => {
    const step = 'if (world.clock > 30) throw new Error("gale");';
    const report = await check({
      project: projectOf(walkerFiles({ step }), context),
      live: "datagrams",
      mode: "lockstep",
      ...ONE,
    });
    context.expect(report.findings).toMatchObject([{ kind: "threw", source: step }]);
  });

  test("hidden state fails with its line, and its recording shows it again", async (context) => {
    const project = projectOf(walkerFiles({ step: "world.wind = steps % 2;" }), context);
    const { verdict, findings } = await check({ project, live: true, ...ONE });
    const found = { kind: "hidden-state", source: "world.wind = steps % 2;", site: findings[0].site };
    context.expect({ verdict, findings }).toMatchObject({ verdict: "fail", findings: [found] });
    context.expect(findings[0].reproduce).toContain(`tickproof replay ${findings[0].recording} `);
    const again = await replay(findings[0].recording as string, { project });
    context.expect(again).toMatchObject({ verdict: "fail", savedFor: { showsNow: true }, findings: [found] });
  });

  test("a rule that never returns ends its match, and is named by its line", async (context) => {
    const step = "while (world.clock > 30) world.wind = 0;";
    const report = await check({ project: projectOf(walkerFiles({ step }), context), live: true, ...ONE });
    context
      .expect(report.findings)
      .toMatchObject([{ kind: "hung", source: step, tick: 31, recording: context.expect.any(String) }]);
  });

  test("a rule that no guard can stop does not hang the check", async (context) => {
    const step = 'if (world.clock > 30) /^(a+)+$/.test("a".repeat(64) + "b");';
    const report = await check({ project: projectOf(walkerFiles({ step }), context), live: true, ...ONE });
    context.expect(report).toMatchObject({ verdict: "fail", findings: [{ kind: "hung" }] });
    context.expect(report.findings[0].reproduce).toMatch(/^tickproof check .* --seed 1 --live websocket$/);
  });

  test("a machine that stalls is said not to have kept up", async (context) => {
    const bot =
      "if (self.x > 20 && !globalThis.stalled) globalThis.stalled = Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1500);";
    const report = await check({ project: projectOf(walkerFiles({ bot }), context), live: true, ...ONE, players: 1 });
    context.expect(report.droppedTicks).toBeGreaterThan(0);
    context.expect(formatReport(report)).toContain("did not keep up");
  });
});

describe.concurrent("in Chromium", { timeout: PATIENCE_MS }, () => {
  test("the duel passes, and gives both round trips", async (context) => {
    const { expect } = context;
    const report = await check({
      project: projectOf(briefDuel(), context),
      live: "browser",
      network: "fixed",
      matches: 1,
      seconds: 5,
    });
    expect(report).toMatchObject({ verdict: "pass", live: "browser", findings: [] });
    expect(report.corrections.total).toBeGreaterThan(0);
    for (const { rttMs, transportRttMs } of healthOf(report)) {
      expect(rttMs.min).toBeGreaterThan(98);
      expect(transportRttMs.samples).toBeGreaterThan(0);
    }
    expect(formatReport(report)).toMatch(/ WebRTC\n.* rtt ms\n/);
  });

  test("the duel passes in rollback, between pages that met their host through signalling", async (context) => {
    const { expect } = context;
    const project = projectOf(briefDuel(), context);
    // A page that a busy machine keeps behind the sequencer has nothing to guess, so such a match is played again.
    let depths = [0];
    for (let tries = 0; tries < MAX_TRIES && depths.includes(0); tries++) {
      const report = await check({ project, live: "browser", mode: "rollback", ...ONE, network: "fixed", seconds: 5 });
      expectPeersPassed(expect, report, { live: "browser", mode: "rollback", players: 2 });
      depths = healthOf(report).map(({ rollbackTicks }) => rollbackTicks.max ?? 0);
    }
    expect(Math.min(...depths)).toBeGreaterThan(0);
  });

  test("a bot that throws only in a page is named by its line, and so is one that hangs there", async (context) => {
    const inPage = 'typeof document === "object" && self.x > 20';
    const [throws, hangs] = [
      `if (${inPage} && self.seat === 0) document.missing();`,
      `while (${inPage}) document.title;`,
    ];
    const project = projectOf(walkerFiles({ bot: `${throws}\n${hangs}` }), context);
    const { findings } = await check({ project, live: "browser", ...ONE });
    context.expect(findings).toMatchObject([
      { kind: "threw", source: throws, reproduce: context.expect.stringMatching(/--live browser$/) },
      { kind: "hung", source: hangs },
    ]);
  });

  test.for([
    ["", false],
    [", also if the match's process gets no time to answer", true],
  ] as const)("Ctrl-C leaves no process and no profile behind%s", async ([, isStarved], context) => {
    const { expect } = context;
    const TMPDIR = projectOf({}, context);
    const args = [
      CLI,
      "check",
      projectOf(walkerFiles(), context),
      "--live",
      "browser",
      "--players",
      "1",
      "--workers",
      "1",
    ];
    const command = spawn(process.execPath, args, {
      env: { ...process.env, TMPDIR },
      stdio: ["ignore", "ignore", "inherit"],
    });
    context.onTestFinished(() => void command.kill());
    const patience = { timeout: PATIENCE_MS, interval: 250 };
    const hasBrowser = () => processesWith(`--user-data-dir=${TMPDIR}`).length > 2;
    await expect.poll(() => hasBrowser() || command.exitCode !== null, patience).toBe(true);
    expect(command.exitCode).toBeNull();
    if (isStarved) {
      const own = processesWith(`TMPDIR=${TMPDIR}/`);
      const match = processesWith("live/child.js").find((id) => own.includes(id));
      process.kill(Number(match), "SIGSTOP");
    }
    command.kill("SIGINT");
    expect(await once(command, "exit")).toEqual([null, "SIGINT"]);
    await expect.poll(() => processesWith(TMPDIR), patience).toEqual([]);
    expect(readdirSync(TMPDIR)).toEqual([]);
  });
});
