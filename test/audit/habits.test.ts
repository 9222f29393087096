import { scenario } from "tickproof/lab";
import { expect, test } from "vitest";
import { writeProject } from "../support/project.js";
import { gameFiles } from "./game.js";
import { acquit, findingsOf, plant } from "./support.js";

const CHARGE = { player: "charge: t.fixed(0, 10, 0.1),", spawned: "charge: 0," };

plant("rounded-away", {
  "a charge of 0.35 a second on a coarse grid": {
    ...CHARGE,
    move: "player.charge = Math.min(10, player.charge + 0.35 * ctx.dt); // <-",
    twin: { player: "charge: t.fixed(0, 10, 0.001)," },
    field: "players[*].charge",
    severity: "warning",
  },
  "friction that leaves a speed above zero": {
    spawned: "vx: 1,",
    move: "player.vx *= 0.9; // <-",
    twin: "player.vx = Math.abs(player.vx) < 0.1 ? 0 : player.vx * 0.9;",
    field: "players[*].vx",
    severity: "warning",
  },
  "a drift of an entity": {
    step: `if (world.shots.length === 0) ctx.create(world.shots, { at: { x: 1, y: 1 }, life: 20 });
      for (const shot of world.shots) shot.at.y += 0.1 * ctx.dt; // <-`,
    twin: "for (const shot of world.shots) shot.at.y += 3 * ctx.dt;",
    field: "world.shots[*].at.y",
    severity: "warning",
  },
});

const TIMER = { step: "for (const player of players) player.score++; // <-" };

plant("chronic-correction", {
  "gravity in step": {
    step: `for (const player of players) {
      player.home.y = player.home.y < -90 ? 0 : player.home.y - 9.9 * ctx.dt; // <-
    }`,
    twin: { step: "", move: "player.home.y = player.home.y < -90 ? 0 : player.home.y - 9.9 * ctx.dt;" },
    field: "players[*].home.y",
    says: /move.*t\.unpredicted/,
  },
  "a timer in step": {
    ...TIMER,
    twin: { player: "age: t.unpredicted(count),", spawned: "age: 0,", step: "for (const p of players) p.age++;" },
    field: "players[*].score",
  },
});

const NOW_AND_THEN = { step: "if (ctx.tick % 6 === 0) for (const player of players) player.score++;" };

test.each([
  [TIMER, "100", []],
  [TIMER, "{ score: 100 }", []],
  [TIMER, "{ x: 100 }", ["chronic-correction"]],
  [NOW_AND_THEN, "undefined", []],
  [NOW_AND_THEN, "10", ["chronic-correction"]],
  [NOW_AND_THEN, "{ score: 10 }", ["chronic-correction"]],
])("with %j, a correctedSnapshotsPct of %s finds %j", async (parts, budget, kinds) => {
  const findings = await findingsOf({ ...parts, config: `budgets: { correctedSnapshotsPct: ${budget} },` });
  expect(findings.map(({ kind }) => kind)).toEqual(kinds);
});

plant("invariant", {
  "one that returns false": {
    move: "if (input.fire) player.score++;",
    config: 'invariants: { "scores stay low": ({ players }) => players.every(({ score }) => score < 2) },',
    twin: { move: "if (input.fire) player.score = 1;" },
    field: null,
    says: "scores stay low",
  },
  "one that asserts": {
    top: 'import assert from "node:assert";',
    step: "world.round++;",
    config: `invariants: { few: ({ world }) => {
      assert(world.round < 50, "too many rounds"); // <-
    } },`,
    twin: { step: "world.round = ctx.tick % 50;" },
    field: null,
    tick: 50,
    says: "too many rounds",
  },
});

plant("threw", {
  "move reads a player who is not there": {
    move: "if (input.fire) player.vx = players[5].x; // <-",
    twin: "if (input.fire) player.vx = players[5]?.x ?? 0;",
    field: null,
  },
  setup: { setup: 'JSON.parse("{"); // <-', twin: 'JSON.parse("{}");', field: null },
  spawn: { spawn: 'if (seat === 1) throw new Error("full"); // <-', twin: "", field: null, says: "full" },
  "endless recursion": {
    top: "const depth = (n) => (n === 0 ? 0 : 1 + depth(n - 2)); // <-",
    step: "world.round = depth(ctx.tick);",
    twin: "const depth = (n) => (n <= 0 ? 0 : 1 + depth(n - 2));",
    field: null,
    tick: 1,
  },
  "a bot": {
    config: `bot: () => ({ state }) => ({
      dx: Math.sign(state.players[5].x), // <-
      dy: 0, fire: false }),`,
    twin: "dx: 0,",
    field: null,
  },
});

plant("unexplained", {
  "move reads what only a client's long-running bot has set": {
    top: "let tired = false;",
    move: "if (!tired) player.score++;",
    config:
      "bot: () => { let calls = 0; return () => { tired = ++calls > 60; return { dx: 0, dy: 0, fire: false }; }; },",
    twin: { move: "player.score++;" },
    field: "players[*].score",
  },
});

plant("desync", {
  "a peer's step reads what only its long-running bot has set": {
    top: "let tired = false;",
    step: "if (!tired) world.round++;",
    config:
      "bot: () => { let calls = 0; return () => { tired = ++calls > 60; return { dx: 0, dy: 0, fire: false }; }; },",
    twin: { step: "world.round++;" },
    field: "world.round",
    options: { mode: "lockstep", matches: 1 },
  },
});

test.each([
  [true, [{ kind: "desync", severity: "error", site: null }]],
  [false, []],
])("a client that never hears the end of a match is a desync (deaf: %s)", async (deaf, findings) => {
  const match = await scenario({ project: writeProject(gameFiles({})) });
  match.seat(0).filter(({ direction }) => (deaf && direction === "down" ? "drop" : undefined));
  await match.run(500);
  expect((await match.end()).findings).toMatchObject(findings);
});

test("a warning alone does not fail a run", async () => {
  const project = writeProject(gameFiles({ step: "world.ball.x = Math.sin(ctx.tick);" }));
  const match = await scenario({ project });
  await match.run(200);
  expect(await match.end()).toMatchObject({ verdict: "pass", findings: [{ severity: "warning" }] });
});

test("a chronic correction fails a run although each is explained, and the monitor takes them for normal", async () => {
  const match = await scenario({ project: writeProject(gameFiles(TIMER)), network: "broadband" });
  await match.run(4000);
  const { verdict, findings, corrections } = await match.end();
  expect([verdict, findings]).toMatchObject(["fail", [{ kind: "chronic-correction" }]]);
  expect(corrections.total).toBeGreaterThan(100);
  expect(corrections).toMatchObject({ abnormal: 0, byCause: { authority: corrections.total } });
});

test("a bad value is brought into range, and the match goes on", async () => {
  const match = await scenario({ project: writeProject(gameFiles({ step: "world.ball.x += 60; world.round++;" })) });
  await match.runUntil(({ world }: any) => world.round === 30);
  expect(match.state).toMatchObject({ world: { ball: { x: 100 } } });
});

acquit({
  "analog and angle inputs": {
    top: 'import { cos, sin } from "tickproof";',
    input: "throttle: t.fixed(-1, 1, 0.01), aim: t.angle(10),",
    player: "facing: t.angle(8),",
    spawned: "facing: 0,",
    move: `player.facing = input.aim;
      player.home.x = inField(player.home.x + cos(input.aim) * input.throttle * 6 * ctx.dt);
      player.home.y = inField(player.home.y + sin(input.aim) * input.throttle * 6 * ctx.dt);`,
    options: { seconds: 30 },
  },
  "a clamp to a wall that is off the grid": {
    move: "player.vx = Math.min(1 / 3, player.vx + 0.2); player.home.x = Math.max(-0.667, player.home.x - 0.2);",
  },
  "a value that is computed afresh, off the grid": { move: "player.vx = player.seat / 3 + 0.004;" },
  "a camera that eases towards its player": {
    move: "player.home.x += (player.x - player.home.x) * 0.2;",
    options: { seconds: 30 },
  },
  "a knock from step now and then": {
    move: 'if (input.fire) ctx.emit("hit", { power: 1 });',
    step: "for (const { seat } of ctx.events) for (const other of players) if (other.seat !== seat) other.x /= 2;",
  },
});
