// Projects as people have them. bundle.test.ts has the kinds of module, the encodings and the paths with accents.
import { execFileSync, execSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";
import { transformSync } from "esbuild";
import { check } from "tickproof/lab";
import { expect, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { json } from "../../src/cli/parse.js";
import { dependencyFor } from "../../src/dev/init.js";
import { rendererScript } from "../../src/lab/inspect/script.js";
import { RENDERER_GLOBAL } from "../../src/lab/results/inspection.js";
import { MAX_ASSET_BYTES } from "../../src/project/assets.js";
import { bundleForBrowser } from "../../src/project/browser-bundle.js";
import { bundleProject } from "../../src/project/bundle.js";
import { compileBundle } from "../../src/project/factory.js";
import { createGlobals } from "../../src/project/globals/globals.js";
import { CLI, runCli, writeProject } from "../support/project.js";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));
const CONFIG = "tickproof.config.ts";
const onWindows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;

const GAME = `const { defineGame, t } = require("tickproof");
exports.gameOf = (step) => defineGame({
  name: "old", tickRate: 10, seats: { min: 1, max: 1 },
  input: t.struct({}), player: t.struct({}), world: t.struct({ x: t.f64() }),
  setup: () => ({ x: 0 }), spawn: () => ({}), move() {}, step,
});`;

const exportOf = (bundle) =>
  compileBundle(bundle).instantiate(createGlobals({ seed: 1, nowMs: () => 0, onAmbient() {} }));

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path, "junction");
}

test("a CommonJS game's finding has its line in a built workspace package, and its command repeats it", async () => {
  const rules = onWindows(
    "type World = { x: number };\n\nexport const step = (at: { world: World }) => {\n  at.world.x = Math.random();\n};",
  );
  const built = transformSync(rules, { loader: "ts", format: "cjs", sourcemap: true, sourcefile: "../src/règles.ts" });
  const repository = "mon dépôt d'été #1 $x".normalize("NFD");
  const cwd = writeProject({
    [`${repository}/packages/rules/package.json`]: onWindows('{ "main": "dist/index.js" }\n'),
    [`${repository}/packages/rules/dist/index.js`]: `${built.code}//# sourceMappingURL=index.js.map`,
    [`${repository}/packages/rules/dist/index.js.map`]: built.map,
    [`${repository}/app/game.js`]: onWindows(GAME),
    [`${repository}/app/tickproof.config.js`]:
      'module.exports = { game: require("./game").gameOf(require("rules").step) };',
  });
  link(join(cwd, repository, "packages/rules"), join(cwd, repository, "app/node_modules/rules"));
  const project = join(cwd, repository, "app");
  const [finding] = (await check({ project, network: "perfect", matches: 1, seconds: 1, shrinkSec: 0, workers: 1 }))
    .findings;
  const place = { site: "../packages/rules/src/règles.ts:4", source: "at.world.x = Math.random();" };
  expect(finding).toMatchObject({ kind: "ambient-random", ...place });
  const command = `${finding.reproduce.replace("tickproof", '"$NODE" "$CLI"')} --json || true`;
  const again = execSync(command, { env: { ...process.env, NODE: process.execPath, CLI }, stdio: "pipe" });
  expect(JSON.parse(again).findings).toMatchObject([place]);
});

test("the renderer of a CommonJS game loads in a report", async () => {
  const config = 'module.exports = { game: require("./game").gameOf(), renderer: () => "drawn" };';
  const bundle = await bundleProject(writeProject({ "game.js": GAME, "tickproof.config.cjs": config }));
  const script = `${await rendererScript(bundle)}; ${RENDERER_GLOBAL}()`;
  expect((await runInNewContext(script, { TextEncoder, TextDecoder }))()).toBe("drawn");
});

test("a CommonJS script can require the library, and host a game", () => {
  const cwd = writeProject({
    "game.js": GAME,
    "server.js": `require("tickproof/lab").check.call; require("tickproof/colyseus").gameRoom.call;
      require("tickproof/server").createServer({ game: require("./game").gameOf(), port: 0, datagrams: false })
        .then((server) => { console.log(server.url); return server.close(); });`,
  });
  link(ROOT, join(cwd, "node_modules/tickproof"));
  expect(execFileSync(process.execPath, ["server.js"], { cwd, encoding: "utf8" })).toContain("//127.0.0.1:");
});

test("TypeScript that resolves as CommonJS does, without exports, is led to the same types", () => {
  const fallbacks = Object.entries(manifest.typesVersions["*"]).map(([name, [types]]) => [`./${name}`, types]);
  const exported = Object.entries(manifest.exports).flatMap(([name, { types }]) => (types ? [[name, types]] : []));
  expect([[".", manifest.types], ...fallbacks]).toEqual(exported);
});

test.each([
  ["a config that tsconfig.json extends", { "tsconfig.json": '{ "extends": "./tsconfig.app.json" }' }],
  [
    "a config that tsconfig.json refers to",
    {
      "tsconfig.json": onWindows(`{ "files": [], // "references": []
        "references": [{ "path": "./gone.json" }, /* ] */ { "path": "./tsconfig.app.json" },] }`),
    },
  ],
  ["jsconfig.json", { "jsconfig.json": '{ "extends": "./tsconfig.app.json" }' }],
])("aliases are followed from %s, in the lab and on the page", async (_name, configs) => {
  const root = writeProject({
    ...configs,
    "tsconfig.app.json": onWindows('{ // the app\n "compilerOptions": { "paths": { "@/*": ["./src/*"], }, },\n}'),
    "src/deep/a.js": 'export { default } from "@/b";',
    "src/b.js": 'export default "found by its alias";',
    [CONFIG]: 'export { default } from "@/deep/a";',
  });
  const bundle = await bundleProject(root);
  expect(await exportOf(bundle)).toBe("found by its alias");
  expect((await bundleForBrowser(bundle, "dev/play/page/main.js")).code).toContain("found by its alias");
});

test("media, text and Vite's suffixes can be imported", async () => {
  const root = writeProject({
    "hero.PNG": Uint8Array.of(0x89, 0xff),
    "level.txt": onWindows("#.\n.#"),
    "glow.glsl": onWindows("a\nb"),
    "map.bin": Uint8Array.of(0xfe),
    [CONFIG]: `import a from "./hero.PNG"; import b from "./level.txt"; import c from "./glow.glsl?raw";
      import d from "./map.bin?url"; export default [a, b, c, d];`,
  });
  expect(await exportOf(await bundleProject(root))).toEqual([
    "data:image/png;base64,if8=",
    "#.\n.#",
    "a\nb",
    expect.stringMatching(/^data:.*;base64,\/g==$/),
  ]);
});

test("an asset may be as large as its limit, and no larger", async () => {
  const bundleOf = (bytes) =>
    bundleProject(
      writeProject({ "song.ogg": Buffer.alloc(bytes, 0xff), [CONFIG]: 'import "./song.ogg"; export default 1;' }),
    );
  await expect(bundleOf(MAX_ASSET_BYTES)).resolves.toHaveProperty("code");
  await expect(bundleOf(MAX_ASSET_BYTES + 1)).rejects.toThrow(
    /^tickproof.config.ts:1: song.ogg is over 8 MiB. Import it/,
  );
});

test.each([
  [{ "tsconfig.json": Buffer.from("\ufeff{}", "utf16le") }, /^tsconfig.json:1: This file is UTF-16. Save it as UTF-8/],
  [{ [CONFIG]: 'import "./a.yaml";', "a.yaml": "" }, /A .yaml file cannot be imported as it is. End its path in \?raw/],
  [{ [CONFIG]: 'import "rules";', "node_modules/rules/package.json": '{ "main": "dist/a.js" }' }, /may need building/],
])("what cannot be bundled is told with its fix: %#", async (files, message) => {
  await expect(bundleProject(writeProject({ [CONFIG]: "export default 1;", ...files }))).rejects.toThrow(message);
});

test("a flag's JSON may come from a file that Windows saved", () => {
  expect(json("--settings")(onWindows('{\n"name": "é"\n}\n'))).toEqual({ name: "é" });
});

test.each([
  ["file:../tickproof-0.1.0.tgz", "file:../../../tickproof-0.1.0.tgz"],
  ["git+file:///srv/tickproof", "git+file:///srv/tickproof"],
  [undefined, `^${manifest.version}`],
])("where tickproof was installed as %s, a new package asks for %s", async (tickproof, expected) => {
  const root = writeProject({ "package.json": JSON.stringify({ devDependencies: { tickproof } }) });
  const own = join(root, "node_modules/.pnpm/tickproof@0/node_modules/tickproof/");
  expect(await dependencyFor(join(root, "apps/new"), own)).toBe(expected);
});

test("a package that a checkout's init makes depends on that checkout", async () => {
  const cwd = writeProject({});
  await runCli(["init"], { cwd });
  const { tickproof } = JSON.parse(readFileSync(join(cwd, "package.json"), "utf8")).dependencies;
  expect(join(cwd, tickproof.replace(/^file:/, ""), "/")).toBe(ROOT);
});
