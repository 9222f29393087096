import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { check, replay } from "../../src/lab/index.js";
import { callCli } from "../support/call-cli.js";
import { runCli } from "../support/project.js";
import { editGame, FREEZE, record, suspectHangsEarly, tagProject } from "./support.js";

const THROWS = `${FREEZE} throw new Error("boom");`;

/** Has `check` find a planted bug, and returns its finding. */
async function plant(project: string) {
  const report = await check({ project, network: "perfect", matches: 1, seconds: 10, workers: 1, shrinkSec: 0 });
  expect(report.findings).toHaveLength(1);
  return report.findings[0]! as any;
}

describe("a recording with no fault", () => {
  test("passes, with every correction explained as it was in the match, and the state at any tick", async () => {
    const project = tagProject();
    const { file, states, explanations } = await record(project);
    const result = await replay(file, { project, tick: 200 });
    expect(result).toMatchObject({ verdict: "pass", codeChanged: false, difference: null, findings: [], tick: 200 });
    expect(result.state).toEqual(states[200]);
    expect(explanations.length).toBeGreaterThan(0);
    expect(result.corrections).toMatchObject({ total: explanations.length, skipped: 0 });
    expect(explanations).toEqual(expect.arrayContaining(result.corrections.nearest));
    expect(result.corrections.nearest.length).toBe(Math.min(6, explanations.length));
    expect((await replay(file, { project })).state).toEqual(states.at(-1));
  });

  test("passes after a change that alters no tick, and fails at the first tick that one does", async () => {
    const project = tagProject();
    const { file, states } = await record(project);
    editGame(project, "const REACH = 1;", "const REACH = 0.5 + 0.5 * Number('1');");
    expect(await replay(file, { project })).toMatchObject({ verdict: "pass", codeChanged: true, difference: null });

    editGame(project, FREEZE, "caught.frozenTicks = 30;");
    const tick = states.findIndex((state) => state.players.some((player) => player.frozenTicks === 45));
    const { seat } = states[tick].players.find((player) => player.frozenTicks === 45);
    expect(await replay(file, { project })).toMatchObject({
      verdict: "fail",
      findings: [],
      difference: { tick, rule: "step", field: `players[${seat}].frozenTicks`, recorded: 45, now: 30 },
    });
    const { status, stdout } = await callCli(["replay", file, "--junit", "out.xml"], { cwd: project });
    expect(status).toBe(1);
    expect(stdout).toContain("The code has changed");
    expect(stdout).toContain(`Tick ${tick} is the first that differs: step`);
    expect(readFileSync(join(project, "out.xml"), "utf8")).toContain('<failure type="regression"');
  });

  test("of only the last seconds starts from its keyframe, under the invariants", async () => {
    const project = tagProject();
    const { file, states } = await record(project, { keepSec: 2 });
    const result = await replay(file, { project });
    expect(result).toMatchObject({ verdict: "pass", firstTick: 300, difference: null, state: states.at(-1) });
    await expect(replay(file, { project, tick: 5 })).rejects.toThrow("from 300 to 600, not 5");

    editGame(
      project,
      "invariants: {",
      "invariants: { never: (_, { previous }) => previous.players.length === 0,",
      "tickproof.config.ts",
    );
    expect((await replay(file, { project })).findings).toMatchObject([{ kind: "invariant", tick: 301 }]);
  });

  test("that is cut short replays as far as it goes, and says so", async () => {
    const project = tagProject();
    const { file, states } = await record(project);
    writeFileSync(file, readFileSync(file).subarray(0, -100));
    const result = await replay(file, { project });
    expect(result).toMatchObject({ verdict: "pass", cutShort: true, state: states[result.lastTick] });
    expect(result.lastTick).toBeLessThan(600);
    expect((await callCli(["replay", file, project])).stdout).toContain("cut short");
  });
});

describe("the recording of a finding", () => {
  test.each([
    ["threw", FREEZE, THROWS],
    ["bad-value", FREEZE, "caught.frozenTicks = 99;"],
    ["ambient-random", FREEZE, "caught.frozenTicks = Math.floor(Math.random() * 40);"],
    ["hidden-state", FREEZE, "caught.frozenTicks = 20 + ((globalThis.tags = (globalThis.tags ?? 0) + 1) % 20);"],
    ["hung", FREEZE, `${FREEZE} while (caught.frozenTicks > 0) world.it = caught.seat;`],
  ])(
    "shows %s again at its line, and passes once that is fixed",
    async (kind, good, bad) => {
      if (kind === "hung") suspectHangsEarly();
      const project = tagProject();
      editGame(project, good, bad);
      const { recording, site, tick } = await plant(project);
      expect(await replay(recording, { project })).toMatchObject({
        verdict: "fail",
        codeChanged: false,
        savedFor: { kind, showsNow: true },
        findings: [{ kind, site, tick, count: 1 }],
      });
      editGame(project, bad, good);
      const fixed = await replay(recording, { project });
      expect(fixed).toMatchObject({ verdict: "pass", codeChanged: true, savedFor: { showsNow: false }, findings: [] });
    },
    60_000,
  );

  test("does not pass if it is cut short before its fault", async () => {
    const project = tagProject();
    editGame(project, FREEZE, THROWS);
    const { recording } = await plant(project);
    const bytes = readFileSync(recording);
    writeFileSync(recording, bytes.subarray(0, bytes.lastIndexOf("OPEN")));
    await expect(replay(recording, { project })).rejects.toThrow(/cut short at tick \d+, before its fault/);
  });

  test("shows a bot's fault, which no recorded tick holds", async () => {
    const project = tagProject();
    editGame(
      project,
      "const heading",
      'if (self.frozenTicks > 0) throw new Error("lost");\nconst heading',
      "tickproof.config.ts",
    );
    const { recording, site } = await plant(project);
    expect((await replay(recording, { project })).findings).toMatchObject([{ kind: "threw", site }]);
  });

  test("is replayed by the command that check prints", async () => {
    const project = tagProject();
    editGame(project, FREEZE, THROWS);
    const args = ["check", project, "--network", "perfect", "--matches", "1", "--shrink-sec", "0", "--workers", "1"];
    const words = /^ +replay +.*? (replay .*)$/m.exec((await callCli(args)).stdout)![1]!.split(" ");
    const { status, stdout } = await runCli([...words, "--json"]);
    expect(status).toBe(1);
    const result = JSON.parse(stdout);
    expect(result.tick).toBe(result.findings[0].tick - 1);
  });
});

describe("replay refuses, with the cause", () => {
  test("a file that it cannot read, in one line and with status 2", async () => {
    const project = tagProject();
    const { file } = await record(project);
    const bytes = readFileSync(file);
    bytes[bytes.length >> 1]! ^= 1;
    writeFileSync(join(project, "bad.tpr"), bytes);
    const causes = {
      "bad.tpr": "is corrupt",
      "game.ts": "not a tickproof recording",
      "no.tpr": "no recording at",
      ".": "not a file",
    };
    for (const [name, cause] of Object.entries(causes)) {
      const { status, stdout, stderr } = await runCli(["replay", name], { cwd: project });
      expect([status, stdout, stderr.split("\n")]).toEqual([2, "", [expect.stringContaining(cause), ""]]);
    }
  });

  test("a game whose schemas or name have changed", async () => {
    const project = tagProject();
    const { file } = await record(project);
    editGame(project, "SIZE = 20", "SIZE = 30");
    await expect(replay(file, { project })).rejects.toThrow("schemas changed");
    editGame(project, 'name: "tag"', 'name: "catch"');
    await expect(replay(file, { project })).rejects.toThrow("another game");
  });

  test.each([
    [{ finding: { kind: "constructor", key: "", message: "", tick: 1 } }, "no valid finding.kind"],
    [{ spec: { mode: "server", network: "wifi", players: 1e9, seconds: 1, seed: 1 } }, "cannot play. --players"],
    [{ spec: { mode: "server", network: "moon", players: 2, seconds: 1, seed: 1 } }, "no network"],
  ])("the origin %j", async (origin, cause) => {
    const project = tagProject();
    await expect(replay((await record(project, { origin })).file, { project })).rejects.toThrow(cause);
  });
});
