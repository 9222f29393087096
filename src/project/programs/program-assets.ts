import { readFile, stat } from "node:fs/promises";
import { dirname } from "node:path";
import type { OnLoadResult, Plugin } from "esbuild";
import { UsageError } from "../../node/usage-error.js";
import { MAX_ASSET_BYTES, MEDIA } from "../project-files.js";
import { nameOf, readText } from "../source-files.js";
import { HOST } from "../virtual-modules.js";
import type { Target } from "./target.js";

const OTHER_ASSETS = /\.(?:apng|bmp|ico|aac|mov|eot|pdf|webmanifest|glb|gltf|fbx|hdr|exr|ktx2|bin|fnt|atlas)$/i;
const SHADERS = /\.(?:glsl|wgsl|vert|frag|vs|fs)$/i;
const STYLES = /\.(?:p?css|s[ac]ss|less|styl)$/i;

/** Loads what is not code, as Vite would. Nothing is drawn, so a style sheet gives only its class names. */
export function programAssets(target: Target): Plugin {
  return {
    name: "program-assets",
    setup(build) {
      build.onLoad({ filter: /^/, namespace: "file" }, ({ path, suffix }) =>
        load(path, new URLSearchParams(suffix), target),
      );
    },
  };
}

async function load(
  path: string,
  query: URLSearchParams,
  { root, workers }: Target,
): Promise<OnLoadResult | undefined> {
  const name = nameOf(path, root);
  if (query.has("worker") || query.has("sharedworker")) {
    workers.add(path);
    const url = `${HOST}.meta(${JSON.stringify(name)}).url`;
    const start = `function (options) { return new ${query.has("worker") ? "" : "Shared"}Worker(${url}, options); }`;
    return { contents: `export default ${query.has("url") ? url : start};` };
  }
  if (query.has("raw")) return { contents: await readText(path, root), loader: "text" };
  if (path.endsWith(".wasm"))
    return { contents: wasmSource(await readFile(path), name, query), resolveDir: dirname(path) };
  if (query.has("url") || MEDIA.test(path) || OTHER_ASSETS.test(path)) {
    // Every thread holds a copy of the bundle, so a large file is left for the game's server to serve.
    if ((await stat(path)).size > MAX_ASSET_BYTES) return { contents: `/${name}`, loader: "text" };
    const isText = /\.(?:svg|json|gltf|txt|xml|csv|[cm]?js)$/.test(path);
    return { contents: await (isText ? readText(path, root) : readFile(path)), loader: "dataurl" };
  }
  if (SHADERS.test(path)) return { contents: await readText(path, root), loader: "text" };
  if (!STYLES.test(path)) return undefined;
  if (query.has("inline")) return { contents: await readText(path, root), loader: "text" };
  if (!/\.module\.\w+$/.test(path)) return { contents: "", loader: "text" };
  const classes = (await readText(path, root)).match(/(?<=\.)[A-Za-z_][\w-]*/g) ?? [];
  return { contents: JSON.stringify(Object.fromEntries(classes.map((each) => [each, each]))), loader: "json" };
}

function wasmSource(bytes: Buffer<ArrayBuffer>, name: string, query: URLSearchParams): string {
  const url = JSON.stringify(`data:application/wasm;base64,${bytes.toString("base64")}`);
  if (query.has("url")) return `export default ${url};`;
  if (!WebAssembly.validate(bytes))
    throw new UsageError(
      `${name} is not valid WebAssembly. Build it again, or in existing add stub: [${JSON.stringify(`./${name}`)}].`,
    );
  const instantiate = (imports: string): string => `${HOST}.instantiate(${JSON.stringify(name)}, url, ${imports})`;
  if (query.has("init")) return `const url = ${url}; export default async (imports) => ${instantiate("imports")};`;

  const module = new WebAssembly.Module(bytes);
  const sources = [...new Set(WebAssembly.Module.imports(module).map((each) => each.module))];
  // With an import such as "env" it cannot be a module, so the code wants its URL, as webpack's file loader gives.
  if (!sources.every((source) => source.startsWith("."))) return `export default ${url};`;
  const quoted = sources.map((source) => JSON.stringify(source));
  const exported = WebAssembly.Module.exports(module).map((each) => JSON.stringify(each.name));
  return [
    ...quoted.map((source, index) => `import * as import${index} from ${source};`),
    `const url = ${url};`,
    `const wasm = ${instantiate(`{ ${quoted.map((source, index) => `${source}: import${index}`).join(", ")} }`)}.exports;`,
    ...exported.map((each, index) => `const export${index} = wasm[${each}]; export { export${index} as ${each} };`),
    exported.includes('"default"') ? "" : "export default url;",
  ].join("\n");
}
