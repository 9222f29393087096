import { readFile, stat } from "node:fs/promises";
import { dirname } from "node:path";
import type { OnLoadResult, Plugin } from "esbuild";
import { nameOf, readText } from "./source-files.js";
import { type WasmImporter, wasmSource } from "./wasm-code.js";

/** An asset becomes part of the bundle, which every thread and every campaign holds a copy of. */
export const MAX_ASSET_BYTES = 8 * 2 ** 20;

export const MEDIA = /\.(?:png|jpe?g|gif|webp|avif|svg|mp3|ogg|opus|wav|m4a|flac|mp4|webm|woff2?|[ot]tf)$/i;
const OTHER_ASSETS = /\.(?:apng|bmp|ico|aac|mov|eot|pdf|webmanifest|glb|gltf|fbx|hdr|exr|ktx2|bin|fnt|atlas)$/i;
const SHADERS = /\.(?:glsl|wgsl|vert|frag|vs|fs)$/i;
const STYLES = /\.(?:p?css|s[ac]ss|less|styl)$/i;

/** Where a project with a game from `defineGame` and an existing game differ. */
export interface AssetRules {
  readonly root: string;
  readonly wasm: WasmImporter;
  /** What `FILE?worker` gives. */
  worker(path: string, query: URLSearchParams): OnLoadResult;
  /** What a file over the limit gives in place of its `data:` URL or its text. Undefined includes it all the same. */
  tooLarge(path: string, as: "url" | "text"): OnLoadResult | undefined;
}

/** Loads what is not code, as Vite would. A style sheet gives only its class names. */
export function assetFiles(rules: AssetRules): Plugin {
  return {
    name: "asset-files",
    setup(build) {
      build.onLoad({ filter: /^/, namespace: "file" }, ({ path, suffix, with: { type } }) =>
        type === undefined ? load(path, new URLSearchParams(suffix), rules) : undefined,
      );
    },
  };
}

async function load(path: string, query: URLSearchParams, rules: AssetRules): Promise<OnLoadResult | undefined> {
  const { root } = rules;
  const ifTooLarge = async (as: "url" | "text"): Promise<OnLoadResult | undefined> =>
    (await stat(path)).size > MAX_ASSET_BYTES ? rules.tooLarge(path, as) : undefined;
  if (query.has("worker") || query.has("sharedworker")) return rules.worker(path, query);
  if (query.has("raw")) return (await ifTooLarge("text")) ?? { contents: await readText(path, root), loader: "text" };
  if (path.endsWith(".wasm")) {
    const contents = wasmSource(await readFile(path), nameOf(path, root), query, rules.wasm);
    return { contents, resolveDir: dirname(path) };
  }
  if (query.has("url") || MEDIA.test(path) || OTHER_ASSETS.test(path)) {
    const isText = /\.(?:svg|json|gltf|txt|xml|csv|[cm]?js)$/.test(path);
    return (
      (await ifTooLarge("url")) ?? {
        contents: await (isText ? readText(path, root) : readFile(path)),
        loader: "dataurl",
      }
    );
  }
  if (SHADERS.test(path)) return { contents: await readText(path, root), loader: "text" };
  if (!STYLES.test(path)) return undefined;
  if (query.has("inline")) return { contents: await readText(path, root), loader: "text" };
  if (!/\.module\.\w+$/.test(path)) return { contents: "", loader: "text" };
  const classes = (await readText(path, root)).match(/(?<=\.)[A-Za-z_][\w-]*/g) ?? [];
  return { contents: JSON.stringify(Object.fromEntries(classes.map((each) => [each, each]))), loader: "json" };
}
