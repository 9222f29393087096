import { readFileSync, statSync } from "node:fs";
import { basename, dirname, extname, join } from "node:path";
import type { Plugin } from "esbuild";
import { assetFiles, MAX_ASSET_BYTES, MEDIA } from "./assets.js";
import { isFile } from "./paths.js";
import { referencedAliases } from "./referenced-aliases.js";
import { nameOf, sourceFiles } from "./source-files.js";
import { HOST, WASM_HOST } from "./virtual-modules.js";
import { viteMeta } from "./vite-meta.js";
import { wasmFilesNamedIn } from "./wasm-code.js";

const URL_OF_FILE = /(?<=\bnew URL\(\s*)(["'`])([^"'`\n]+)\1(?=\s*,\s*import\.meta\.url\b)/g;

const NO_WORKER = "tickproof does not bundle a Worker. Start it from your page, and hand it to the renderer there.";

/** The files that a build has put into `named`, as the source of an object of `data:` URLs by their paths in the project. */
export function embeddedFiles(named: ReadonlySet<string>, root: string): string {
  const entries = [...named].map((file) => {
    // A browser finds the type of other media from their bytes.
    const type = { ".wasm": "application/wasm", ".svg": "image/svg+xml" }[extname(file)] ?? "application/octet-stream";
    return [nameOf(file, root), `data:${type};base64,${readFileSync(file, "base64")}`];
  });
  return JSON.stringify(Object.fromEntries(entries.sort()));
}

/**
 * How a project's files are found and read, alike for the lab and for a page. Each build fills `named` with the files
 * that the code does not import, but reads by a path from its own folder.
 */
export function projectFiles(root: string, named: Set<string>, isPage: boolean): Plugin[] {
  // Only media and WebAssembly go into a page in this way, because any other file may hold the server's secrets.
  const withPageUrls = (text: string, path: string): string =>
    text.replace(URL_OF_FILE, (literal, quote: string, name: string) => {
      const file = join(dirname(path), name);
      const isMedia = MEDIA.test(file) && isFile(file) && statSync(file).size <= MAX_ASSET_BYTES;
      if (!isMedia && !named.has(file)) return literal;
      named.add(file);
      return `${HOST}.files[${quote}${nameOf(file, root).replace(/["'`$\\]/g, "\\$&")}${quote}]`;
    });
  return [
    { name: "named-files", setup: (build) => build.onStart(() => named.clear()) },
    referencedAliases(),
    assetFiles({
      root,
      wasm: { host: WASM_HOST },
      worker: () => ({ contents: `export default function () { throw new Error(${JSON.stringify(NO_WORKER)}); }` }),
      tooLarge(path) {
        const fix = "Import it from your page instead, and hand it to the renderer there.";
        return { errors: [{ text: `${basename(path)} is over ${MAX_ASSET_BYTES / 2 ** 20} MiB. ${fix}` }] };
      },
    }),
    sourceFiles(root, async (file) => {
      for (const each of wasmFilesNamedIn(file.text, file.path)) named.add(each);
      const text = isPage ? withPageUrls(file.text, file.path) : file.text;
      return viteMeta({ ...file, text }, root, isPage);
    }),
  ];
}
