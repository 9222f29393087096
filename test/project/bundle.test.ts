import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { t } from "../../src/index.js";
import { bundleProject } from "../../src/project/bundle.js";
import { compileBundle } from "../../src/project/factory.js";
import { createGlobals } from "../../src/project/globals/globals.js";
import { Sites } from "../../src/project/sites.js";
import { writeProject } from "../support/project.js";

const CONFIG = "tickproof.config.ts";

async function open(files, folder = "") {
  const bundle = await bundleProject(join(writeProject(files), folder));
  const factory = compileBundle(structuredClone(bundle));
  const sites = new Sites(bundle);
  const calls = [];
  const onAmbient = (_kind, name) => void calls.push({ name, ...sites.ofStack(new Error().stack) });
  const run = (seed = 1): Promise<any> => factory.instantiate(createGlobals({ seed, nowMs: () => 0, onAmbient }));
  return { bundle, sites, calls, run };
}

test("each instance has its own module state, and top-level await works", async () => {
  const { run } = await open({ [CONFIG]: "let n = await Promise.resolve(5); export default () => n++;" });
  const [a, b] = [await run(), await run()];
  expect([a(), a(), b()]).toEqual([5, 6, 5]);
});

test.each([
  ["tickproof.config.mts", 'import { t } from "tickproof"; export default { t };'],
  ["tickproof.config.cts", 'import lib = require("tickproof"); export = { t: lib.t };'],
  ["tickproof.config.js", 'module.exports = require("tickproof/lab").defineConfig({ t: require("tickproof").t });'],
  ["tickproof.config.cjs", 'exports.t = require(["tick", "proof"].join("")).t;'],
  ["tickproof.config.mjs", 'export default { t: (await import("tickproof")).t };'],
])("%s gets the running tickproof, even with another installed", async (name, source) => {
  const { run } = await open({ [name]: source, "node_modules/tickproof/index.js": "exports.t = 0;" });
  expect((await run()).t).toBe(t);
});

test("path aliases, both kinds of package, JSON and imports made for their effect all work", async () => {
  const { run } = await open({
    "package.json": '\ufeff{ "type": "module", "sideEffects": false }',
    "tsconfig.json": '\ufeff{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } }',
    "src/a.ts": "export const seen = [1];",
    "src/effect.ts": 'import { seen } from "./a.js"; seen.push(2);',
    "level.json": "\ufeff[3]",
    "node_modules/old/package.json": "{}",
    "node_modules/old/index.js": 'module.exports = require("path").basename("x/4");',
    "node_modules/new/package.json": '{ "type": "module", "exports": "./main.js" }',
    "node_modules/new/main.js": "export default 5;",
    [CONFIG]: `import { seen } from "@/a"; import "@/effect"; import level from "./level.json";
      import old from "old"; import fresh from "new"; export default [...seen, ...level, old, fresh];`,
  });
  expect(await run()).toEqual([1, 2, 3, "4", 5]);
});

test("a workspace package behind a link is bundled, and its sites lead out of the project", async () => {
  const root = writeProject({
    "packages/rules/index.ts": "export const roll = Math.random();",
    "node_modules/.keep": "",
    [`apps/game/${CONFIG}`]: 'export { roll as default } from "rules";',
  });
  symlinkSync(join(root, "packages/rules"), join(root, "node_modules/rules"), "junction");
  const bundle = await bundleProject(join(root, "apps/game"));
  let stack = "";
  const onAmbient = () => {
    stack = new Error().stack;
  };
  await compileBundle(bundle).instantiate(createGlobals({ seed: 1, nowMs: () => 0, onAmbient }));
  expect(new Sites(bundle).ofStack(stack).site).toBe("../../packages/rules/index.ts:1");
});

test("each file knows its own place", async () => {
  const { bundle, run } = await open({
    "sub dir/a.ts": "#!/usr/bin/env node\nexport default [import.meta.url, import.meta.dirname, __filename];",
    "b.cjs": "module.exports = __dirname;",
    [CONFIG]: `import a from "./sub dir/a.js"; import b from "./b.cjs";
      const __dirname = "own"; export default [...a, b, __dirname];`,
  });
  const file = join(bundle.root, "sub dir/a.ts");
  expect(await run()).toEqual([pathToFileURL(file).href, join(bundle.root, "sub dir"), file, bundle.root, "own"]);
});

test("the hash follows the code, and not the folder, the encoding or the line endings", async () => {
  const hashOf = async (folder, save = (text) => text) => {
    const files = {
      [`${folder}/index.ts`]: save("export default [`a\nb`, import.meta.url];\n"),
      [`${folder}/${CONFIG}`]: save('import a from "./index.js";\nexport default { a };\n'),
    };
    return (await open(files, folder)).bundle.hash;
  };
  const plain = await hashOf("one");
  expect(await hashOf("2 jeu d'été", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`)).toBe(plain);
  expect(await hashOf("wide", (text) => Buffer.from(`\ufeff${text}`, "utf16le"))).toBe(plain);
  expect(await hashOf("one", (text) => text.replace("a\nb", "c"))).not.toBe(plain);
});

test("an ambient call is traced to its line, past esbuild's helpers and into dependencies", async () => {
  const { calls, run } = await open({
    "règles 100%/a #b.ts": "\ufeffconst x = Date.now() + __dirname.length;\r\n\r\n  export const y = x ** 1.5;\r\n",
    "node_modules/dice/index.js": "\nexports.roll = () => globalThis.Math.random();",
    [CONFIG]: 'import "./règles 100%/a #b.js"; import { roll } from "dice"; export default roll();',
  });
  await run();
  expect(calls).toEqual([
    { name: "Date.now", site: "règles 100%/a #b.ts:1", source: "const x = Date.now() + __dirname.length;" },
    { name: "Math.pow", site: "règles 100%/a #b.ts:3", source: "export const y = x ** 1.5;" },
    {
      name: "Math.random",
      site: "node_modules/dice/index.js:2",
      source: "exports.roll = () => globalThis.Math.random();",
      caller: { site: "tickproof.config.ts:1", source: expect.stringContaining("export default roll();") },
    },
  ]);
});

test("only the project's own code has sites", async () => {
  const { bundle, sites } = await open({ [CONFIG]: 'import { t } from "tickproof";\nexport default t.x ** 3;' });
  const found = bundle.code.split("\n").map((line, index) => sites.ofPosition(index + 1, line.length - 1)?.site);
  expect(found.filter(Boolean)).toEqual([`${CONFIG}:2`]);
  expect(sites.ofStack(new Error().stack)).toBeNull();
});

test("Node's random and clock modules are the machine's, and the rest of them is real", async () => {
  const { calls, run } = await open({
    [CONFIG]: `import crypto, { randomInt, randomUUID, createHash, webcrypto } from "node:crypto";
      import { performance } from "perf_hooks";
      export default [crypto.randomBytes(4), randomInt(1e9), randomUUID(), crypto.randomFillSync(new Uint32Array(1)),
        webcrypto.getRandomValues(new Uint8Array(4)), performance.now(), createHash("sha1").digest("hex")];`,
  });
  const first = await run(1);
  expect(calls).toHaveLength(6);
  expect(await run(1)).toEqual(first);
  const other = await run(2);
  expect(first.map((value, index) => String(value) === String(other[index]))).toEqual([...Array(6).fill(false), true]);
});

test("a project may declare the names that a machine shadows", async () => {
  const { run } = await open({
    [CONFIG]: "const crypto = 1; class Date {} let self = 2; export default crypto + self;",
  });
  expect(await run()).toBe(3);
});

test("what a machine puts on globalThis is a bare name there, and nowhere else", async () => {
  const { run } = await open({
    [CONFIG]: `const before = typeof planted; const g = globalThis; g.planted = 1; planted++;
      globalThis.Buffer = "mine"; globalThis.Date = { now: () => 7 };
      export default [before, global.planted, Buffer, Date.now(), self === g, g.Math === Math, typeof g.TextEncoder];`,
  });
  const expected = ["undefined", 2, "mine", 7, true, true, "function"];
  expect([await run(), await run()]).toEqual([expected, expected]);
  expect(["planted" in globalThis, typeof Buffer]).toEqual([false, "function"]);
});
