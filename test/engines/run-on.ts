import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const MAX_RUN_MS = 150_000;

/** The shell of each JavaScript engine, and the Debian package that has it. */
export const ENGINES = {
  v8: { name: "V8", command: process.execPath, debianPackage: "nodejs" },
  javaScriptCore: { name: "JavaScriptCore", command: "jsc", debianPackage: "libjavascriptcoregtk-4.0-bin" },
  spiderMonkey: { name: "SpiderMonkey", command: "js102", debianPackage: "libmozjs-102-dev" },
};

/**
 * Bundles the module at `moduleUrl`, calls one of its exports on an engine, and returns the result.
 * Arguments and result travel as JSON. The shells have the language alone: no Node or browser API.
 */
export async function runOn(engine, moduleUrl, exportName, ...args) {
  const folder = await mkdtemp(join(tmpdir(), "tickproof-engine-"));
  try {
    const script = join(folder, "script.js");
    await writeFile(script, await scriptFor(moduleUrl, exportName, ...args));
    return JSON.parse(await outputOf(engine, script));
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** A script that makes that call, and prints the result as JSON. */
export async function scriptFor(moduleUrl, exportName, ...args) {
  const contents = `
    import { ${exportName} as run } from ${JSON.stringify(fileURLToPath(moduleUrl))};
    (globalThis.print ?? console.log)(JSON.stringify(run(...${JSON.stringify(args)})));`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: fileURLToPath(new URL(".", import.meta.url)) },
    alias: { tickproof: fileURLToPath(new URL("../../src/index.ts", import.meta.url)) },
    bundle: true,
    banner: { js: '"use strict";' },
    target: "es2022",
    write: false,
  });
  return outputFiles[0].text;
}

async function outputOf({ name, command, debianPackage }, script) {
  try {
    return (await promisify(execFile)(command, [script], { maxBuffer: MAX_OUTPUT_BYTES, timeout: MAX_RUN_MS })).stdout;
  } catch (error) {
    if (error.code === "ENOENT") {
      throw new Error(`${name} is missing: no ${command} on the PATH. On Debian: apt-get install ${debianPackage}`);
    }
    // jsc writes an uncaught exception to standard output.
    throw new Error(`The script failed on ${name}: ${error.message}${error.stdout.slice(0, 2000)}`);
  }
}
