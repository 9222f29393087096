import { createHash } from "node:crypto";
import { basename, join } from "node:path";
import type { BuildFailure } from "esbuild";
import { describeBuildErrors } from "./build-errors.js";
import { locateProject } from "./locate.js";
import type { Programs } from "./program-code.js";
import { ENTRY, HOST, META_DEFINES, virtualModules, WASM_HOST } from "./virtual-modules.js";

/** A project's code. It is plain data, so that it can be posted to a worker. */
export interface ProjectCode {
  /** The project's folder, as an absolute path. */
  readonly root: string;
  /** The config file, as an absolute path. */
  readonly configFile: string;
  /** The body of an async strict-mode function. */
  readonly code: string;
  /** The source map of `code`, as JSON. */
  readonly map: string;
  /** A hash of the code. It is the same wherever the folder lies, and whatever its files' line endings. */
  readonly hash: string;
  /** Only for an existing game, whose `hash` then covers them too. */
  readonly programs?: Programs;
}

const HASH_DIGITS = 16;

const WASM_DEFINES = {
  WebAssembly: `${WASM_HOST}.WebAssembly`,
  "globalThis.WebAssembly": `${WASM_HOST}.WebAssembly`,
  fetch: `${HOST}.fetch`,
};

/** Bundles the config at `path`, a project's folder or its config file, with all that it imports. */
export async function bundleProject(path: string): Promise<ProjectCode> {
  const { root, configFile } = await locateProject(path);
  const named = new Set<string>();
  let { code, map } = await runEsbuild(root, configFile, named);
  // Only a project that uses WebAssembly has its globals replaced, which takes a second build.
  if (/\bWebAssembly\b/.test(code)) {
    ({ code, map } = await runEsbuild(root, configFile, named, WASM_DEFINES));
    const [{ withDecodingOnce }, { embeddedFiles }] = await Promise.all([
      import("./wasm-code.js"),
      import("./project-files.js"),
    ]);
    // The first line is never the project's, so the source map still fits.
    code = `${WASM_HOST}.supply(${HOST}, ${embeddedFiles(named, root)});${withDecodingOnce(code)}`;
  }
  const hash = hashOfCode(withoutFolderName(code, root));
  return { root, configFile, code, map, hash };
}

/** The statement that hands a bundle its `.wasm` files, or nothing for a project that uses no WebAssembly. */
export function wasmSupplyOf({ code }: Pick<ProjectCode, "code">): string {
  return code.startsWith(`${WASM_HOST}.supply(`) ? code.slice(0, code.indexOf("});") + "});".length) : "";
}

export function hashOfCode(code: string): string {
  return createHash("sha256").update(code).digest("hex").slice(0, HASH_DIGITS);
}

/** The file name that a bundle's frames have in a stack trace. */
export function scriptName(bundle: Pick<ProjectCode, "hash">): string {
  return `tickproof-bundle-${bundle.hash}.js`;
}

async function runEsbuild(
  root: string,
  configFile: string,
  named: Set<string>,
  defines: Readonly<Record<string, string>> = {},
): Promise<Pick<ProjectCode, "code" | "map">> {
  // These are imported late, because worker threads import this file too and never bundle.
  const [{ build }, { projectFiles }] = await Promise.all([import("esbuild"), import("./project-files.js")]);
  try {
    const result = await build({
      entryPoints: [ENTRY],
      absWorkingDir: root,
      // Nothing is written. The name only makes the source map's paths relative to the project.
      outfile: join(root, "tickproof-bundle.js"),
      write: false,
      bundle: true,
      format: "esm",
      platform: "node",
      target: "node20",
      // Lowered, `**` goes through the machine's Math.pow, and `import(name)` through its `require`.
      supported: { "exponent-operator": false, "dynamic-import": false },
      // Node runs every imported module, whatever a package.json says about side effects.
      ignoreAnnotations: true,
      define: { ...META_DEFINES, ...defines },
      sourcemap: "external",
      legalComments: "none",
      logLevel: "silent",
      plugins: [virtualModules(configFile), ...projectFiles(root, named, false)],
    });
    const text = (suffix: string): string => result.outputFiles.find((file) => file.path.endsWith(suffix))?.text ?? "";
    return { code: text(".js"), map: text(".js.map") };
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    throw errors?.[0] === undefined ? error : describeBuildErrors(errors[0], errors.length);
  }
}

/** esbuild names the variables of an index file after its folder, which for the project's own may be anything. */
export function withoutFolderName(code: string, root: string): string {
  if (!/^\/\/ index\.\w+$/m.test(code)) return code;
  const words = basename(root)
    .replace(/^[^a-z]+/i, "")
    .match(/[a-z0-9]+/gi);
  const name = words?.join("_") ?? "_";
  return code
    .replace(new RegExp(`\\b${name}(?=_(?:default|exports)\\d*\\b)`, "g"), "index")
    .replace(new RegExp(`(?<=\\b(?:init|require|import)_)${name}(?=\\d*\\b)`, "g"), "index");
}
