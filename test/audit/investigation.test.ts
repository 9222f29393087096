import { execFile } from "node:child_process";
import { join } from "node:path";
import { check, scenario } from "tickproof/lab";
import { expect, test } from "vitest";
import { CLI, writeProject } from "../support/project.js";
import { gameFiles, markedLines } from "./game.js";
import { findingsOf } from "./support.js";

const NAN = "if (input.fire) player.vx = 0 / 0; // <-";
const STRAY = "if (ctx.tick === 40) world.winner = 1; // <-";
const HIDDEN = { top: "let last = 0;", step: "world.round = ++last; // <-" };
const RANDOM = "if (input.fire) player.score = Math.floor(Math.random() * 1000); // <-";

test.each([
  [["bad-value", "not-in-schema"], { move: NAN, step: STRAY }],
  [["bad-value", "hidden-state"], { move: NAN, ...HIDDEN }],
  [["ambient-random", "hidden-state"], { move: RANDOM, ...HIDDEN }],
  [["ambient-clock", "ambient-random"], { move: RANDOM, step: "world.round = Date.now() % 1000; // <-" }],
  [["bad-value", "bad-value"], { move: NAN, step: "world.round = -1; // <-" }],
  [
    ["hidden-state", "hidden-state"],
    { ...HIDDEN, top: "let last = 0, shots = 0;", move: "if (input.fire) player.score = ++shots; // <-" },
  ],
])("two unrelated bugs give two findings: %j", async (kinds, parts) => {
  const findings = await findingsOf(parts);
  expect(findings.map(({ kind }) => kind).sort()).toEqual(kinds);
  expect(findings.map(({ site }) => site).sort()).toEqual(markedLines(gameFiles(parts)));
});

test("each rule that uses chance is told its own field", async () => {
  const findings = await findingsOf({ move: RANDOM, step: "world.round = Date.now() % 1000;" });
  expect(findings.map(({ kind, field }) => `${kind} ${field?.replace(/\d/, "*")}`).sort()).toEqual([
    "ambient-clock world.round",
    "ambient-random players[*].score",
  ]);
});

test("what a bug leads to is folded under it", async () => {
  const config = "invariants: { honest: ({ players }) => players.every(({ score }) => score < 1000) },";
  const findings = await findingsOf({
    top: "let shots = 999;",
    move: "if (input.fire) player.score = ++shots;",
    config,
  });
  expect(findings).toMatchObject([{ kind: "hidden-state", consequences: { unexplained: 2, invariant: 2 } }]);
});

test.each([
  ["a bad value", { move: NAN }],
  ["a stray property", { step: STRAY }],
  ["hidden state", HIDDEN],
  ["an illegal write", { move: "if (input.fire) world.round++; // <-" }],
  ["what spawn returns", { spawned: "mana: 3, // <-" }],
])("a scenario names the line of %s", async (_name, parts) => {
  const files = gameFiles(parts);
  const match = await scenario({ project: writeProject(files) });
  match.seat(0).press({ fire: true });
  await match.run(2000);
  expect((await match.end()).findings.map(({ site }) => site)).toEqual(markedLines(files));
});

/** The flags of the command that reproduces the one finding of a game, after shrinking. */
async function shrunk(parts, options): Promise<Record<string, string>> {
  const findings = await findingsOf(parts, { shrinkSec: 600, matches: 2, ...options });
  expect(findings).toHaveLength(1);
  return Object.fromEntries(
    [...findings[0].reproduce.matchAll(/--(\w+) (\S+)/g)].map(([, name, value]) => [name, value]),
  );
}

test("a bug that needs no network shrinks to one player, a perfect link and a second", async () => {
  const flags = await shrunk({ move: NAN }, { network: "chaos", players: 5, seconds: 10 });
  expect(flags).toMatchObject({ players: "1", network: "perfect" });
  expect(flags.without).toBeUndefined();
  expect(Number(flags.seconds)).toBeLessThanOrEqual(1);
});

test("a bug that needs three players keeps three, and ends on its tick", async () => {
  const step = "if (players.length >= 3 && ctx.tick === 60) world.round = -1;";
  expect(await shrunk({ step }, { players: 6 })).toMatchObject({ players: "3", network: "perfect", seconds: "2" });
});

test("a bug that needs loss keeps loss, and no other trouble", async () => {
  const parts = {
    input: "serial: count,",
    move: "if (input.serial > player.score + 1 && player.score > 0) player.vx = 0 / 0; player.score = input.serial;",
    rules: "netcode: { inputRedundancy: 0 },",
    config: `bot: () => { let serial = 0; return () => ({ dx: 0, dy: 0, fire: false, serial: ++serial }); },
      networks: { rough: { rttMs: 80, jitterMs: 2, lossPct: 10, duplicatePct: 5 } },`,
  };
  const flags = await shrunk(parts, { network: "rough", players: 3 });
  expect(flags).toMatchObject({ players: "1", network: "rough" });
  expect(flags.without.split(",").sort()).toEqual(["duplicates", "jitter", "latency"]);
  expect(Number(flags.seconds)).toBeLessThanOrEqual(1);
});

test("a bug that needs a late join keeps that, with one player to wait for another", async () => {
  const parts = { step: "world.round++;", spawned: "vx: world.round > 30 ? 0 / 0 : 0," };
  const flags = await shrunk(parts, { network: "chaos", players: 6, seconds: 10 });
  expect(flags).toMatchObject({ players: "2", network: "chaos" });
  expect(flags.without.split(",")).toEqual(expect.arrayContaining(["loss", "pause", "reconnect", "leave", "drift"]));
  expect(flags.without).not.toContain("late-join");
  expect(Number(flags.seconds)).toBeLessThan(4);
});

test("a default check finds a bug of one match in twelve, and a shell repeats it on the same tick", async () => {
  const folder = `it's my "game" $HOME`;
  const files = gameFiles({
    world: "round: Math.floor(ctx.random() * 12),",
    step: `if (world.round === 7 && ctx.tick > 9 && players[0]?.mode === "dash") world.ball.x = Math.random(); // <-
      if (ctx.tick === 45) ctx.end();`,
    move: 'if (input.fire) player.mode = "dash";',
  });
  const root = writeProject({ [`${folder}/tickproof.config.ts`]: files["tickproof.config.ts"] });
  const { findings, matches } = await check({ project: join(root, folder) });
  expect(findings).toMatchObject([{ kind: "ambient-random", site: markedLines(files)[0], field: "world.ball.x" }]);
  const [{ reproduce, tick, site, count }] = findings;
  expect(count).toBeLessThan(matches / 6);

  const script = `tickproof() { "$NODE" "$CLI" "$@"; }; ${reproduce} --json`;
  for (let run = 0; run < 2; run++) {
    const { code, stdout } = await new Promise<{ code: unknown; stdout: string }>((resolve) => {
      const env = { ...process.env, NODE: process.execPath, CLI };
      execFile("sh", ["-c", script], { env, cwd: root }, (error, stdout) => resolve({ code: error?.code, stdout }));
    });
    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({ matches: 1, findings: [{ kind: "ambient-random", site, tick }] });
  }
});
