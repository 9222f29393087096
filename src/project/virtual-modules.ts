import { isBuiltin } from "node:module";
import { basename, dirname } from "node:path";
import type { Plugin } from "esbuild";
import { recordedGame } from "../game/model.js";
import * as tickproof from "../index.js";
import { installOn } from "../math/install.js";
import { probe } from "../probe/index.js";
import { didYouMean } from "../text/nearest.js";
import { defineConfig } from "./config/config.js";
import { wasmHost } from "./wasm-host.js";

/** The variable through which a bundle reaches the lab. factory.ts supplies it. */
export const HOST = "__tickproofHost";
/** What the path of each virtual module starts with, before a colon. */
export const NAMESPACE = "tickproof-virtual";
/** The module that imports the config and hands it to the host. */
export const ENTRY = "tickproof-entry";
export const PROBE = "tickproof/probe";

/** The variable that stands for `import.meta`. `sourceFiles` declares it on the first line of each file that needs it. */
export const META = "__tickproofMeta";
/** What `viteMeta` puts after the word `glob`, to give each call of `import.meta.glob` a function of its own. */
export const GLOB_MARK = /__tickproofCall\d+/g;
/** What takes the place of "import.meta." in such a call. */
export const GLOB_PREFIX = "import_meta__";
/** The esbuild `define` option that points `import.meta`, `__dirname` and `__filename` at `META`. */
export const META_DEFINES = { "import.meta": META, __dirname: `${META}.dirname`, __filename: `${META}.filename` };

/** What a project may import from tickproof. It is always the running copy, whose schemas and games the lab knows. */
export const PUBLIC_MODULES: Readonly<Record<string, object>> = {
  tickproof: { ...tickproof, defineGame: recordedGame, installExactMath: (math = Math) => installOn(math) },
  "tickproof/lab": { defineConfig },
  [PROBE]: { probe },
};

const WASM_MODULE = "__tickproofWasm";
/** The expression through which a bundle reaches `wasmHost`. */
export const WASM_HOST = `${HOST}.modules.${WASM_MODULE}`;

/** All that a bundle can reach through `HOST.modules`. */
export const HOST_MODULES: Readonly<Record<string, object>> = { ...PUBLIC_MODULES, [WASM_MODULE]: wasmHost };

/** Stands in for tickproof and Node's built-ins, so that a bundle has no import left. */
export function virtualModules(configFile: string): Plugin {
  return {
    name: "virtual-modules",
    setup(build) {
      build.onResolve({ filter: /^[a-z_]/ }, ({ path, kind }) => {
        if (kind === "entry-point" || Object.hasOwn(PUBLIC_MODULES, path)) return { path, namespace: NAMESPACE };
        if (isBuiltin(path)) return { path: `node:${path.replace(/^node:/, "")}`, namespace: NAMESPACE };
        if (!path.startsWith("tickproof/")) return undefined;
        const hint = didYouMean(path, Object.keys(PUBLIC_MODULES));
        const text = `A project can import "tickproof", "tickproof/lab" and "${PROBE}", but not "${path}".${hint}`;
        return { errors: [{ text }] };
      });
      build.onLoad({ filter: /^/, namespace: NAMESPACE }, ({ path }) => ({
        contents: sourceOf(path, configFile),
        resolveDir: dirname(configFile),
      }));
    },
  };
}

function sourceOf(path: string, configFile: string): string {
  if (path === ENTRY) {
    const specifier = JSON.stringify(`./${basename(configFile)}`);
    return `import * as project from ${specifier};\n${HOST}.config = project.default;`;
  }
  const name = JSON.stringify(path);
  const exported = PUBLIC_MODULES[path];
  if (exported === undefined) return `module.exports = ${HOST}.require(${name});`;
  // Plain bindings: through CommonJS, each use of an import would call a getter.
  return Object.keys(exported)
    .sort()
    .map((key) => {
      const value = `${HOST}.modules[${name}].${key}`;
      // All machines share the module, and only the bundle can name a machine's own Math.
      return `export const ${key} = ${key === "installExactMath" ? `() => ${value}(Math)` : value};`;
    })
    .join("\n");
}
