import { build } from "esbuild";
import { packageFile } from "../../node/package.js";
import { type ProjectCode, wasmSupplyOf } from "../../project/bundle.js";
import { sliceConfig } from "../../project/source/slice.js";
import { HOST, WASM_HOST } from "../../project/virtual-modules.js";
import { CLASSES_GLOBAL, RENDERER_GLOBAL } from "../results/inspection.js";

/** A browser cannot run TypeScript, so this names the built files, from src/ and dist/ alike. */
const DIST = packageFile("dist/");

/** Once any file `require`s the library, esbuild declares these variables first and assigns them in a function. */
const IMPORTED = new RegExp(`^(?:var | +)([\\w$]+) = ${HOST}\\.modules\\["tickproof"\\]\\.(\\w+);$`, "gm");

/** A call of `t.instance`, and the name of its class. */
const INSTANCE = /\.instance\(\s*([A-Za-z_$][\w$]*(?:\.[\w$]+)*)\s*,/g;

/**
 * The script that offers a project's renderer to a page. It has only the code that the renderer reaches, unless `isFull`.
 */
export async function rendererScript(bundle: ProjectCode, isFull = false): Promise<string> {
  // The renderer may call the methods of what it is shown, though it never names their classes.
  const classes = new Set(Array.from(bundle.code.matchAll(INSTANCE), ([, name]) => `() => ${name}`));
  const whole = `${bundle.code}\n${HOST}.classes = [${[...classes]}];`;
  const code = isFull ? whole : sliceConfig(whole, "renderer", "classes");
  const usesWasm = code.includes(WASM_HOST) || code.includes(`${HOST}.fetch`);
  const wasmSetup = `${WASM_HOST} = pageWasmHost;${isFull ? "" : wasmSupplyOf(bundle)}`;
  // A bundle binds every export of the library. Most of its weight is in those that a project never mentions again.
  const words = new Set(code.replace(IMPORTED, "").match(/[\w$]+/g));
  const used = [...code.matchAll(IMPORTED)]
    .filter(([, variable = ""]) => words.has(variable))
    .map(([, , name]) => name)
    .join(", ");
  // A recorded game may be one that the public `defineGame` refuses.
  const contents = `import { ${used.replace(/\bdefineGame\b/, "defineGame as _")} } from "./index.js";
import { recordedGame as defineGame } from "./game/model.js";
import { pageWasmHost } from "./project/page-wasm.js";
import { standIn } from "./project/stand-in.js";
const modules = { tickproof: { ${used} }, "tickproof/lab": { defineConfig: (config) => config } };
globalThis.${RENDERER_GLOBAL} = async () => {
  const require = (name) => modules[name] ?? standIn(name);
  const meta = (file) => ({ url: "file:///" + file, filename: "/" + file, dirname: ("/" + file).replace(/\\/[^/]*$/, "") || "/" });
  const ${HOST} = { modules, require, meta, hooks: {} };
  ${usesWasm ? wasmSetup : ""}
  const process = { env: {} };
  const global = globalThis;
  await (async () => {\n${code}\n})();
  const classes = ${HOST}.classes.flatMap((get) => { try { return [get()]; } catch { return []; } });
  globalThis.${CLASSES_GLOBAL} = classes.filter((each) => typeof each === "function");
  return ${HOST}.config.renderer;
};`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: DIST },
    write: false,
    bundle: true,
    minify: true,
    // A tick log knows a class by its name.
    keepNames: classes.size > 0,
    format: "iife",
    target: "es2022",
    banner: { js: '"use strict";' },
    legalComments: "none",
    logLevel: "silent",
  });
  return outputFiles[0]?.text ?? "";
}
