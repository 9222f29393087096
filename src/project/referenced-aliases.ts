import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { OnResolveArgs, Plugin, PluginBuild, ResolveResult } from "esbuild";
import { textOf } from "../node/saved-files.js";

/** Marks the plugin's own question to esbuild. */
const ASKED = Symbol("asked");

/** A string, so that what looks like a comment in one is kept, or else a comment. */
const STRING_OR_COMMENT = /("(?:[^"\\\n]|\\.)*")|\/\/.*|\/\*[\s\S]*?\*\//g;
const REFERENCES = /"references"\s*:\s*\[([^\]]*)\]/;
const CONFIG_PATH = /"path"\s*:\s*"([^"]+\.json)"/g;

/**
 * Vite's templates keep `paths` in tsconfig.app.json, to which tsconfig.json only refers, and esbuild reads only the
 * latter. An import that it cannot find is tried under each config file in `references`.
 */
export function referencedAliases(): Plugin {
  return {
    name: "referenced-aliases",
    setup(build) {
      build.onResolve({ filter: /^[^./]/, namespace: "file" }, async (args) => {
        const { path, kind, importer, resolveDir, pluginData } = args;
        if (pluginData === ASKED || /[\\/]node_modules[\\/]/.test(importer)) return undefined;
        const configs = await referencedFrom(resolveDir);
        if (configs.length === 0) return undefined;
        const usual = await build.resolve(path, { kind, importer, resolveDir, pluginData: ASKED });
        if (usual.errors.length === 0) return undefined;
        for (const config of configs) {
          const found = await resolveUnder(config, args, build);
          if (found?.errors.length === 0) return { path: found.path, suffix: found.suffix };
        }
        return undefined;
      });
    },
  };
}

/** The config files that the tsconfig.json nearest to a folder refers to. */
async function referencedFrom(folder: string): Promise<string[]> {
  const file = join(folder, "tsconfig.json");
  if (!existsSync(file)) return folder === dirname(folder) ? [] : referencedFrom(dirname(folder));
  // esbuild reports a config that cannot be read.
  const text = (await readFile(file).then(textOf, () => "")).replace(STRING_OR_COMMENT, "$1");
  const list = REFERENCES.exec(text)?.[1] ?? "";
  return Array.from(list.matchAll(CONFIG_PATH), ([, path = ""]) => resolve(folder, path));
}

/** A build has one tsconfig, so this takes another build, of nothing. */
async function resolveUnder(
  tsconfig: string,
  { path, kind, resolveDir }: OnResolveArgs,
  { esbuild, initialOptions: { platform } }: PluginBuild,
): Promise<ResolveResult | undefined> {
  let found: ResolveResult | undefined;
  const ask: Plugin = {
    name: "ask",
    setup: (build) =>
      build.onStart(async () => {
        found = await build.resolve(path, { kind, resolveDir });
      }),
  };
  const options = { stdin: { contents: "" }, tsconfig, platform, bundle: true, write: false, plugins: [ask] };
  await esbuild.build({ ...options, logLevel: "silent" }).catch(() => {});
  return found;
}
