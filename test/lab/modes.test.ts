import { check, replay, scenario } from "tickproof/lab";
import { describe, expect, test } from "vitest";
import { callCli } from "../support/call-cli.js";
import { tagFiles, writeProject } from "../support/project.js";
import { checkFiles, duelFiles, edit, probeFiles } from "./support.js";

const MODES = ["server", "lockstep", "rollback"];

/** The probe game with nothing hidden, as the peer modes require. */
const openProbe = (parts = {}) => probeFiles({ ...parts, hides: false });

describe.each([
  ["tag", tagFiles],
  ["the duel", duelFiles],
])("%s, with no change to its rules", (_name, files) => {
  test("passes in lockstep and rollback on all seven networks", async () => {
    const report = await checkFiles(files(), {
      mode: "lockstep,rollback",
      network: undefined,
      matches: 1,
      seconds: 30,
      players: 3,
    });
    expect(report.findings).toEqual([]);
    expect([report.verdict, report.cells.length]).toEqual(["pass", 14]);
    expect(report.corrections.total).toBeGreaterThan(0);
    const { sent, applied, lost, late, evicted, pending } = report.inputs;
    expect(applied + lost + late + evicted + pending).toBe(sent);

    const health = (mode, network) =>
      report.cells.find((cell) => cell.mode === mode && cell.network === network).netcodeHealth[0];
    expect(health("lockstep", "perfect").heldInputs).toBe(0);
    expect(health("lockstep", "mobile").heldInputs).toBeGreaterThan(0);
    expect(health("lockstep", "mobile").rollbackTicks.samples).toBe(0);
    expect(health("rollback", "mobile").rollbackTicks.max).toBeLessThanOrEqual(12);
    expect(health("rollback", "wifi").rollbackTicks.mean).toBeGreaterThan(1);
    expect(health("rollback", "wifi").inputDelayMs.mean).toBeLessThan(health("lockstep", "wifi").inputDelayMs.mean / 2);
  });
});

test("a list of modes gives one table, with the modes of a network side by side", async () => {
  const args = ["--mode", MODES.join(), "--network", "wifi,perfect", "--matches", "1", "--seconds", "20"];
  const { status, stdout } = await callCli(["check", writeProject(tagFiles()), ...args, "--workers", "1"]);
  expect(status).toBe(0);
  const rows = [...stdout.matchAll(/^ {2}(\w+), (server|lockstep|rollback) /gm)].map(
    ([, network, mode]) => `${network} ${mode}`,
  );
  expect(rows).toEqual(["wifi", "perfect"].flatMap((network) => MODES.map((mode) => `${network} ${mode}`)));
});

test("a mistyped mode, and too many peers, are refused", async () => {
  const project = writeProject(duelFiles());
  await expect(check({ project, mode: "rolback" })).rejects.toThrow(/Did you mean "rollback"/);
  await expect(check({ project, mode: "lockstep", players: 9 })).rejects.toThrow(/at most 8 players, not 9/);
});

test("the engine's maths is a warning under a server and an error between peers, whose recording replays", async () => {
  const project = writeProject(edit(tagFiles(), "game.ts", "Math.abs(other.x - it.x)", "Math.hypot(other.x - it.x)"));
  const options = { project, network: "perfect", matches: 1, seconds: 20, shrinkSec: 0, workers: 1 };
  expect((await check({ ...options, mode: "server" })).findings).toMatchObject([
    { kind: "engine-math", severity: "warning" },
  ]);
  const { verdict, findings } = await check({ ...options, mode: MODES });
  expect([verdict, findings]).toMatchObject(["fail", [{ kind: "engine-math", severity: "error" }]]);
  expect(findings[0].reproduce).toContain("--mode lockstep");
  expect(await replay(findings[0].recording, { project })).toMatchObject({
    verdict: "fail",
    findings: [{ kind: "engine-math" }],
  });
});

test("hidden state under rollback is one finding, with the desync that it leads to folded under it", async () => {
  const files = openProbe({ step: "world.clock = steps;" });
  const { findings } = await checkFiles(files, { mode: "rollback", players: 2, shrinkSec: 0 });
  expect(findings).toMatchObject([{ kind: "hidden-state", consequences: { desync: 2 } }]);
});

describe("under rollback, a correction", () => {
  const start = (players: number) =>
    scenario({ project: writeProject(openProbe()), mode: "rollback", network: { rttMs: 120 }, players });

  test("that another player's press brought about is remote-input, with the guess", async () => {
    const match = await start(2);
    await match.run(2000);
    match.seat(1).press({ ask: "push" });
    await match.run(1000);
    expect(match.corrections).toMatchObject([{ seat: 0, causes: ["remote-input"], fields: ["x"] }]);
    expect(match.corrections[0].explanation).toMatch(
      /^x: predicted 0, was 50; seat 1's input at tick \d+ \(ask: guessed null, was push\)$/,
    );
    expect((await match.end()).corrections.patterns[0].evidence.guessed).toEqual(["ask"]);
  });

  test("that a leave brought about is roster", async () => {
    const match = await start(3);
    await match.run(2000);
    match.seat(2).leave();
    await match.run(1000);
    expect(match.corrections).toMatchObject([{ seat: 0, causes: ["roster"], fields: ["shots"] }]);
    expect(match.corrections[0].explanation).toMatch(/seat 2 left at tick \d+$/);
    expect((await match.end()).verdict).toBe("pass");
  });

  test("that its own late press brought about is input-late, and the press acts once", async () => {
    const match = await start(2);
    await match.run(2000);
    match.seat(0).drop("up", 5);
    match.seat(0).press({ fire: true });
    await match.run(1000);
    expect(match.corrections.length).toBeGreaterThan(0);
    expect(new Set(match.corrections.flatMap(({ causes }) => causes))).toEqual(new Set(["input-late"]));
    expect(match.state.players[0].shots).toBe(1);
  });
});
