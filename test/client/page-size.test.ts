import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { firstLoad } from "../../bench/bundle.js";
import { SHOOTER_SUPPORT } from "../../src/client/ahead/support.js";
import { loadSupport } from "../../src/client/load-support.js";
import { PEER_SUPPORT } from "../../src/client/peer/support.js";
import { modelOf } from "../../src/game/model.js";
import { defineGame, t } from "../../src/index.js";
import { game } from "../fixtures/tag/game.js";

const UNWANTED = [
  /\/(explain|lab|server|overlay|peer|ahead|selective|exact|metrics)\//,
  /\/(input-queue|virtual-clock|simulated-\w+|network|server-\w+|snapshot-(authority|encoder))\.js/,
  /\/game\/(simulator|rule-runner|tick|journal|rewind|flight|sight\/(?!owner-only).*)\.js/,
  /\/check-[\w-]+\.js/,
];

test("a page with a plain server-mode game loads no code of other modes, of the authority or for development", async () => {
  const { kB, modules } = await firstLoad("connect, defineGame, t");
  expect(modules).toContain("../dist/netcode/prediction.js");
  expect(modules.filter((name) => UNWANTED.some((pattern) => pattern.test(name)))).toEqual([]);
  expect(kB).toBeLessThan(42);
});

test("CorrectionMonitor comes alone from the entry point, also where code is split", async () => {
  const { kB, modules } = await firstLoad("CorrectionMonitor");
  expect(modules).toEqual(["../dist/schema/known-options.js", "../dist/kit/correction-monitor.js"]);
  expect(kB).toBeLessThan(1);
});

test("only a game that needs more code asks for it", async () => {
  const supportFor = (changes) => loadSupport(modelOf(defineGame({ ...game, ...changes })));
  const world = t.struct({ shots: t.entities(t.struct({}), 4) });
  expect(await supportFor({})).toBeUndefined();
  expect(await supportFor({ netcode: { mode: "rollback" } })).toBe(PEER_SUPPORT);
  expect(await supportFor({ netcode: { remotes: "predict" } })).toBe(SHOOTER_SUPPORT);
  expect(await supportFor({ visibility: {} })).toBe(SHOOTER_SUPPORT);
  expect(await supportFor({ world, projectiles: { shots() {} } })).toBe(SHOOTER_SUPPORT);
});

/** Defines a game in a bundle, where there is no `process`. */
async function defineIn(platform, nodeEnv, fields) {
  const contents = `import { defineGame, t } from "./dist/index.js";
    const [input, player, world] = [t.struct({}), t.struct({}), t.struct({})];
    const rules = { setup() {}, spawn() {}, move() {} };
    defineGame({ name: "g", tickRate: 60, seats: { min: 1, max: 2 }, input, player, world, ...rules, ...{ ${fields} } });`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: "." },
    define: { "process.env.NODE_ENV": nodeEnv },
    ...{ platform, bundle: true, format: "iife", write: false },
  });
  runInNewContext(outputFiles![0]!.text, { TextEncoder, TextDecoder });
}

test("a definition is checked everywhere but in a page built for production", async () => {
  const typo = "tickrate: 60";
  await expect(defineIn("browser", '"development"', typo)).rejects.toThrow('no option "tickrate"');
  await expect(defineIn("browser", "process.env.NODE_ENV", typo)).rejects.toThrow('no option "tickrate"');
  await expect(defineIn("node", '"production"', typo)).rejects.toThrow('no option "tickrate"');
  await expect(defineIn("browser", '"production"', typo)).resolves.toBeUndefined();
});

test("a page built for production still refuses to share secrets between peers", async () => {
  const secret = 'player: t.struct({ card: t.ownerOnly(t.bool()) }), netcode: { mode: "lockstep" }';
  await expect(defineIn("browser", '"production"', secret)).rejects.toThrow("need server mode");
});
