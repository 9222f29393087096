import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import type { Plugin } from "esbuild";
import { referencedAliases } from "./referenced-aliases.js";
import { readText, sourceFiles } from "./source-files.js";

/** How a project's files are found and read, alike for the lab and for a page. */
export function projectFiles(root: string): Plugin[] {
  return [referencedAliases(), assetFiles(root), sourceFiles(root)];
}

/** An asset becomes part of the bundle, which every thread and every campaign holds a copy of. */
export const MAX_ASSET_BYTES = 8 * 2 ** 20;

export const MEDIA = /\.(?:png|jpe?g|gif|webp|avif|svg|mp3|ogg|opus|wav|m4a|flac|mp4|webm|woff2?|[ot]tf)$/i;

/** Lets a renderer import what it would under Vite: media or `?url` as a `data:` URL, and `?raw` as text. */
export function assetFiles(root: string): Plugin {
  return {
    name: "asset-files",
    setup(build) {
      build.onLoad({ filter: /^/, namespace: "file" }, async ({ path, suffix }) => {
        if (suffix !== "?raw" && suffix !== "?url" && !MEDIA.test(path)) return undefined;
        if ((await stat(path)).size > MAX_ASSET_BYTES) {
          const fix = "Import it from your page instead, and hand it to the renderer there.";
          return { errors: [{ text: `${basename(path)} is over ${MAX_ASSET_BYTES / 2 ** 20} MiB. ${fix}` }] };
        }
        if (suffix === "?raw") return { contents: await readText(path, root), loader: "text" };
        return { contents: await (path.endsWith(".svg") ? readText(path, root) : readFile(path)), loader: "dataurl" };
      });
    },
  };
}
