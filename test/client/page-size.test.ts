import { existsSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { firstLoad } from "../../bench/bundle.js";
import { loadSupport } from "../../src/client/load-support.js";
import { PEER_SUPPORT } from "../../src/client/peers/support.js";
import { SHOOTER_SUPPORT } from "../../src/client/view/shooter-support.js";
import { modelOf } from "../../src/game/model.js";
import { defineGame, t } from "../../src/index.js";
import { game } from "../fixtures/tag/game.js";

/** Folders, and files without their ending, under dist/. */
const UNWANTED = [
  ...["explain/", "recording/", "lab/", "server/", "overlay/", "metrics/", "math/exact/", "transport/simulated/"],
  ...["netcode/peers/", "netcode/snapshots/selective/", "client/peers/", "client/view/ahead/", "simulate/visibility/"],
  ...["kit/input-queue", "kit/virtual-clock", "transport/server-driver", "netcode/server-end", "netcode/server-match"],
  ...["netcode/snapshots/snapshot-authority", "netcode/snapshots/snapshot-encoder"],
  ...["simulator", "rule-runner", "tick", "journal", "rewind", "flight"].map((name) => `simulate/${name}`),
  ...["kinds", "collection", "union", "bytes", "opaque", "checks", "misfits"].map((name) => `schema/${name}`),
  ...["schema/generate", "schema/inline-numbers", "netcode/wire/write-messages", "math/random"],
  ...["game/validate", "client/checks", "client/input/check-key-codes", "text/edit-distance"],
  ...["client/view/kept-ticks", "client/sockets/data-channel", "client/sockets/recording-download"],
].map((path) => `../dist/${path}${path.endsWith("/") ? "" : ".js"}`);

test("each path that a page must not load exists, so that a move cannot hide one", () => {
  const exists = (path) => existsSync(new URL(path.replace("dist", "../src").replace(/js$/, "ts"), import.meta.url));
  expect(UNWANTED.filter((path) => !exists(path))).toEqual([]);
});

test("a page with a plain server-mode game loads no code of other modes, of the authority or for development", async () => {
  const { kB, modules } = await firstLoad("connect, defineGame, t");
  expect(modules).toContain("../dist/netcode/session/prediction.js");
  expect(modules.filter((name) => UNWANTED.some((path) => name.startsWith(path)))).toEqual([]);
  expect(kB).toBeLessThan(37.8);
});

test("CorrectionMonitor comes alone from the entry point, also where code is split", async () => {
  const { kB, modules } = await firstLoad("CorrectionMonitor");
  expect(modules.sort()).toEqual(["../dist/kit/correction-monitor.js", "../dist/text/known-options.js"]);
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
    platform,
    bundle: true,
    format: "iife",
    write: false,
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

/** Runs a page, in a bundle where there is no `process`, and returns what it leaves in `result`. */
async function runPage(nodeEnv, code) {
  const contents = `import { connect, defineGame, t } from "./dist/index.js";
    import { loadSchemaCode } from "./dist/client/connect.js";
    import { loadGeneratorFor } from "./dist/client/load-support.js";
    import { modelOf } from "./dist/game/model.js";
    const [input, player, world] = [t.struct({}), t.struct({ x: t.int(0, 9) }), t.struct({})];
    const base = { name: "g", tickRate: 60, seats: { min: 1, max: 2 }, input, player, world, setup() {}, spawn() {}, move() {} };
    globalThis.result = (async () => { ${code} })();`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: "." },
    define: { "process.env.NODE_ENV": nodeEnv },
    bundle: true,
    write: false,
  });
  return (sandbox = {}, options = {}) =>
    runInNewContext(`${outputFiles![0]!.text}; result`, { TextEncoder, TextDecoder, ...sandbox }, options);
}

test("a page takes generated code only where it pays, whichever download arrives first, and hashes alike", async () => {
  const run = await runPage(
    '"production"',
    `const rocks = t.entities(t.struct({ x: t.f32() }), size);
    const world = t.struct(hasSet ? { rocks, tags: t.set(t.seat(), 2) } : { rocks });
    const model = modelOf(defineGame({ ...base, world, netcode }));
    if (kindsFirst) await loadSchemaCode();
    await loadGeneratorFor(model, mayHost);
    await loadSchemaCode();
    const state = model.state.create();
    state.world.rocks.push({ id: 1, x: 0.5 });
    return [String(model.state.equal).includes('"players"'), model.state.hash(state, 0)];`,
  );
  const plain = { size: 100, hasSet: false, kindsFirst: false, mayHost: false, netcode: {} };
  const [isGenerated, hash] = await run(plain);
  expect(isGenerated).toBe(false);
  for (const change of [
    { size: 5000 },
    { mayHost: true },
    { netcode: { mode: "lockstep" } },
    { netcode: { remotes: "predict" } },
  ])
    expect([...(await run({ ...plain, ...change }))]).toEqual([true, hash]);
  for (const kindsFirst of [false, true])
    expect((await run({ ...plain, size: 5000, hasSet: true, kindsFirst }))[0]).toBe(true);
  const noEval = { contextCodeGeneration: { strings: false } };
  expect([...(await run({ ...plain, size: 5000 }, noEval))]).toEqual([false, hash]);
});

test("a page built for development names a misspelt option, and one for production still checks values", async () => {
  const failure = (options) =>
    `return connect({ game: defineGame(base), ${options} }).catch((error) => error.message);`;
  expect(await (await runPage('"development"', failure("rom: 1")))()).toContain('Did you mean "room"?');
  expect(await (await runPage('"production"', failure("keepSec: -1")))()).toContain("keepSec must be");
});
