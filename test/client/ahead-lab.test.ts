import { check } from "tickproof/lab";
import { expect, onTestFinished, test, vi } from "vitest";
import { OwnProjectiles } from "../../src/client/view/ahead/own-projectiles.js";
import { programOf } from "../../src/lab/machine/program.js";
import { Stage } from "../../src/lab/match/stage.js";
import { loadProject } from "../../src/project/load.js";
import { writeProject } from "../support/project.js";

function project({ fly = "", step = "", move = "", netcode = "" }) {
  const source = `import { defineGame, t } from "tickproof";
const place = t.fixed(0, 100, 1 / 16);
export default { game: defineGame({
  name: "range", tickRate: 30, seats: { min: 1, max: 8 }, netcode: { ${netcode} },
  input: t.struct({ dy: t.int(-1, 1), fire: t.press() }),
  player: t.struct({ y: place, key: t.ownerOnly(t.int(0, 1)) }),
  world: t.struct({ wind: t.int(0, 9), secret: t.serverOnly(t.int(0, 1)), bullets: t.entities(t.struct({ x: place, y: place }), 400) }),
  setup: () => ({ wind: 0, secret: 1, bullets: [] }),
  spawn: () => ({ y: 50, key: 1 }),
  move(player, { dy, fire }, { world }, ctx) {
    ${move}
    player.y = Math.min(100, Math.max(0, player.y + dy));
    if (fire) ctx.create(world.bullets, { x: 0, y: player.y });
  },
  projectiles: { bullets(bullet, { world }) {
    bullet.x += 2.01;
    ${fly}
  } },
  step({ world }) {
    ${step}
    world.bullets = world.bullets.filter(({ x }) => x < 99);
  },
}) };`;
  return writeProject({ "tickproof.config.ts": source });
}

const OPTIONS = { players: 2, seconds: 8, matches: 1, workers: 1, shrinkSec: 0, network: "wifi" };
const findingsOf = async (parts, options = {}) =>
  (await check({ ...OPTIONS, ...options, project: project(parts) })).findings;

test.each(['remotes: "predict"', "maxBytesPerSec: 1000, maxRewindMs: 300"])(
  "a sound game with projectiles and %s has no finding on bad networks",
  async (netcode) => {
    expect(await findingsOf({ netcode }, { network: "chaos", players: 5 })).toEqual([]);
  },
);

test("a projectile that step also moves is warned of", async () => {
  expect(await findingsOf({ step: "for (const bullet of world.bullets) bullet.x += 1;" })).toMatchObject([
    { kind: "chronic-correction", severity: "warning", fix: expect.stringContaining("If step also moves them") },
  ]);
});

test("a projectile's rule that writes to the state is found", async () => {
  expect(await findingsOf({ fly: "world.wind = (world.wind + 1) % 7;" }, { seconds: 2 })).toMatchObject([
    { kind: "illegal-write", field: "world.wind" },
  ]);
});

test.each([
  ["a projectile's rule", { fly: 'if (world.secret === 0) throw new Error("no secret");' }],
  ["a guessed move", { netcode: 'remotes: "predict"', move: 'if (player.key === 0) throw new Error("no secret");' }],
])("%s that throws only on a client is found", async (_name, parts) => {
  expect(await findingsOf(parts, { seconds: 2 })).toContainEqual(
    expect.objectContaining({ kind: "threw", message: expect.stringContaining("no secret") }),
  );
});

test.each([
  ["twice", (bullets) => bullets.push(...bullets)],
  ["which the server does not have", (bullets) => bullets.push({ id: 7, x: 0, y: 0 })],
])("a client that draws a projectile %s is a desync", async (words, spoil) => {
  const { draw } = OwnProjectiles.prototype;
  const spy = vi.spyOn(OwnProjectiles.prototype, "draw").mockImplementation(function (state, ...rest) {
    draw.call(this, state, ...rest);
    spoil(state.world.bullets);
  });
  onTestFinished(() => spy.mockRestore());
  const { bundle } = await loadProject(project({}));
  const spec = { mode: "server", network: "wifi", without: [], players: 1, seconds: 3, seed: 3, settings: {} };
  const stage = await Stage.create(await programOf(bundle), spec);
  await stage.run(3000);
  expect(stage.judge.faults.all).toMatchObject([{ kind: "desync", message: expect.stringContaining(words) }]);
});
