// What a project may import as it would under Vite, wherever it is bundled.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { expect, onTestFinished, test, vi } from "vitest";
import { rendererScript } from "../../src/lab/inspect/script.js";
import { RENDERER_GLOBAL } from "../../src/lab/results/inspection.js";
import { bundleForBrowser } from "../../src/project/browser-bundle.js";
import { bundleProject } from "../../src/project/bundle.js";
import { compileBundle } from "../../src/project/factory.js";
import { createGlobals } from "../../src/project/globals/globals.js";
import { Sites } from "../../src/project/sites.js";
import { writeProject } from "../support/project.js";

const CONFIG = "tickproof.config.ts";
const WEB = { URL, Response, TextDecoder, TextEncoder, WebAssembly, atob, fetch, Uint8Array };

const instanceOf = (factory): Promise<any> =>
  factory.instantiate(createGlobals({ seed: 1, nowMs: () => 0, onAmbient() {} }));

/** What the config's `renderer` returns in the lab, on the page of `play` and on a report's page, once the files are gone. */
async function everywhere(files) {
  const root = writeProject(files);
  const bundle = await bundleProject(root);
  const page = await bundleForBrowser(bundle, "../test/project/bare-page.js");
  const report = await rendererScript(bundle);
  for (const name of Object.keys(files)) rmSync(join(root, name));

  const onPage = runInNewContext(`(async () => {${page.code}\nreturn loaded; })()`, {
    ...WEB,
    location: { origin: "http://localhost" },
  });
  const inReport = runInNewContext(`${report};${RENDERER_GLOBAL}()`, { ...WEB });
  const renderers = [
    (await instanceOf(compileBundle(bundle))).renderer,
    (await onPage).default.renderer,
    await inReport,
  ];
  const results = await Promise.all(renderers.map(async (renderer) => structuredClone(await renderer())));
  return { results, report, texts: [bundle.code, bundle.map, page.code, page.map, report] };
}

test("import.meta.env has Vite's variables, and no secret reaches a bundle or a page", async () => {
  vi.stubEnv("VITE_B", "shell");
  vi.stubEnv("OTHER_SECRET", "hunter2");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { results, texts } = await everywhere({
    ".env": "\ufeffSECRET=hunter2\r\nHOST=here\r\nVITE_A=ws://$HOST\r\nVITE_B=file\r\nVITE_C=base",
    ".env.development": "VITE_C=dev",
    ".env.production": "VITE_C=prod",
    "taken.js": "const { env } = import.meta; export const all = env; new URL('./.env', import.meta.url);",
    [CONFIG]: `import { all } from "./taken.js";
      export default { renderer: () => [(import.meta as any).env.VITE_A, all.VITE_B, all.VITE_C, all.DEV, all.SECRET] };`,
  });
  expect(results).toEqual(Array(3).fill(["ws://here", "shell", "dev", true, undefined]));
  for (const text of texts) expect(text).not.toContain("hunter2");
});

test("import.meta.glob is eager or lazy, and a report's page gets only the files that the renderer uses", async () => {
  const { results, report } = await everywhere({
    "maps/a.ts": "export const size: number = 1;",
    "maps/b.ts": "export const size = 2;",
    "maps/c.json": '{ "size": 3 }',
    "maps/d.glsl": "void",
    "answers/e.txt": "the butler",
    [CONFIG]: `const lazy = import.meta.glob<number>(["./maps/*.ts", "!**/b.ts"], { import: "size" });
      const eager = (import.meta as any).glob("/maps/*.json", { eager: true, import: "default" });
      const raw = import.meta.glob("./maps/*.glsl", { eager: true, query: "?raw", import: "default" });
      const answers = import.meta.glob("./answers/*", { eager: true }); // import.meta.glob(nothing)
      const renderer = async () => [Object.keys(lazy), await lazy["./maps/a.ts"](), eager, raw, "import.meta.glob('x')"];
      export default { renderer, answers };`,
  });
  const eager = [{ "/maps/c.json": { size: 3 } }, { "./maps/d.glsl": "void" }];
  expect(results).toEqual(Array(3).fill([["./maps/a.ts"], 1, ...eager, "import.meta.glob('x')"]));
  expect(report).not.toContain("the butler");
});

test("a line with a glob is quoted as written, and a computed pattern is refused", async () => {
  const source = 'throw new Error(import.meta.glob("./*.json") + import.meta.env.MODE);';
  const bundle = await bundleProject(writeProject({ [CONFIG]: source }));
  const { stack } = await instanceOf(compileBundle(bundle)).catch((error) => error);
  expect(new Sites(bundle).ofStack(stack)).toEqual({ site: `${CONFIG}:1`, source });
  await expect(bundleProject(writeProject({ [CONFIG]: "import.meta.glob(name);" }))).rejects.toThrow(
    `${CONFIG}: import.meta.glob takes only literals. Write its arguments out.`,
  );
});

/** Imports `one` from "./glue.js", and exports `next`, which adds that to a global of its own and returns the sum. */
const COUNTER = Buffer.from(
  "0061736d010000000105016000017f021101092e2f676c75652e6a73036f6e650000030201000606017f0141000b070801046e6578740001" +
    "0a0d010b00230010006a240023000b",
  "hex",
);
const IMPORTS = '{ "./glue.js": { one: () => 1 } }';
const DECODE = "const decode = (text) => Uint8Array.from(atob(text), (each) => each.charCodeAt(0));";

test.each([
  [
    "imports it",
    `import * as wasm from "./lib/a.wasm"; import { setWasm } from "./lib/glue.js"; setWasm(wasm);
    export { next } from "./lib/glue.js";`,
  ],
  [
    "fetches it",
    `const url = new URL("lib/a.wasm", import.meta.url);
    export const { next } = (await WebAssembly.instantiateStreaming(fetch(url), ${IMPORTS})).instance.exports;`,
  ],
  [
    "reads it by its URL",
    `import { readFile } from "node:fs/promises"; const bytes = await readFile(new URL("./lib/a.wasm", import.meta.url));
    export const { next } = (await WebAssembly.instantiate(bytes, ${IMPORTS})).instance.exports;`,
  ],
  [
    "reads it from its folder",
    `const bytes = require("fs").readFileSync(require("path").join(__dirname, "lib", "a.wasm"));
    exports.next = new WebAssembly.Instance(new WebAssembly.Module(bytes), ${IMPORTS}).exports.next;`,
  ],
  [
    "holds it as base64",
    `${DECODE} const module = await WebAssembly.compile(decode("${COUNTER.toString("base64")}"));
    export const { next } = (await WebAssembly.instantiate(module, ${IMPORTS})).exports;`,
  ],
])("a package has its WebAssembly everywhere if it %s", async (_name, index) => {
  const { results } = await everywhere({
    "node_modules/counter/index.js": index,
    "node_modules/counter/lib/a.wasm": COUNTER,
    "node_modules/counter/lib/glue.js":
      "let wasm; export function setWasm(to) { wasm = to; } export const one = () => 1; export const next = () => wasm.next();",
    [CONFIG]: 'import { next } from "counter"; export default { renderer: () => [next(), next()] };',
  });
  expect(results).toEqual(Array(3).fill([1, 2]));
});

test("instances share a module, which is decoded once, and share neither its state nor its bytes", async () => {
  const source = `${DECODE} let decodings = 0; const counted = (text) => (decodings++, decode(text));
    const bytes = counted("${COUNTER.toString("base64")}");
    const { module, instance } = await WebAssembly.instantiate(bytes, ${IMPORTS});
    bytes.fill(0);
    export default { decodings, module, isModule: module instanceof WebAssembly.Module, first: instance.exports.next() };`;
  const factory = compileBundle(await bundleProject(writeProject({ [CONFIG]: source })));
  const all = [await instanceOf(factory), await instanceOf(factory), await instanceOf(factory)];
  expect(all).toMatchObject([1, 0, 0].map((decodings) => ({ decodings, isModule: true, first: 1 })));
  expect(new Set(all.map(({ module }) => module)).size).toBe(1);
});
