import { dirname, resolve } from "node:path";
import type { OnResolveArgs, Plugin, PluginBuild, ResolveResult } from "esbuild";
import { getTsconfig } from "get-tsconfig";

/** Marks the plugin's own calls of `resolve`, so that it does not handle them again. */
const ASKED = "referenced-aliases";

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
        if (pluginData?.[ASKED] || /[\\/]node_modules[\\/]/.test(importer)) return undefined;
        const configs = referencedFrom(resolveDir);
        if (configs.length === 0) return undefined;
        const usual = await build.resolve(path, {
          kind,
          importer,
          resolveDir,
          pluginData: { ...pluginData, [ASKED]: true },
        });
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
export function referencedFrom(folder: string): string[] {
  try {
    const nearest = getTsconfig(folder);
    if (nearest === null) return [];
    const files = (nearest.config.references ?? []).filter(({ path }) => path.endsWith(".json"));
    return files.map(({ path }) => resolve(dirname(nearest.path), path));
  } catch {
    // esbuild reads the same file, and reports one that is broken.
    return [];
  }
}

/** Resolves an import under another tsconfig. esbuild takes one tsconfig for each build, so this runs an empty build. */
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
