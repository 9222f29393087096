import type { Plugin } from "esbuild";
import { assetFiles } from "../assets.js";
import { nameOf } from "../source-files.js";
import { HOST } from "../virtual-modules.js";
import type { Target } from "./target.js";

/** Loads what is not code in a program of an existing game. */
export function programAssets({ root, workers }: Target): Plugin {
  return assetFiles({
    root,
    wasm: { host: HOST, otherFix: (name) => `, or in existing add stub: [${JSON.stringify(`./${name}`)}]` },
    worker(path, query) {
      workers.add(path);
      const url = `${HOST}.meta(${JSON.stringify(nameOf(path, root))}).url`;
      const start = `function (options) { return new ${query.has("worker") ? "" : "Shared"}Worker(${url}, options); }`;
      return { contents: `export default ${query.has("url") ? url : start};` };
    },
    // Every thread holds a copy of the bundle, so a large file is left for the game's server to serve.
    tooLarge: (path, as) => (as === "url" ? { contents: `/${nameOf(path, root)}`, loader: "text" } : undefined),
  });
}
