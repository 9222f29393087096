import { readFile } from "node:fs/promises";
import { extname, relative, sep } from "node:path";
import type { Loader, Plugin } from "esbuild";
import { strictTextOf, textOf } from "../node/saved-files.js";
import { HOST, META } from "./virtual-modules.js";

export const LOADERS: Readonly<Record<string, Loader>> = {
  ".ts": "ts",
  ".mts": "ts",
  ".cts": "ts",
  ".tsx": "tsx",
  ".jsx": "jsx",
  ".json": "json",
  ".txt": "text",
};

export const USES_META = /\bimport\s*\.\s*meta\b|\b__(?:dir|file)name\b/;

/** Reads source files so that the bundle does not depend on how they were saved or where they lie. */
export function sourceFiles(root: string): Plugin {
  return {
    name: "source-files",
    setup(build) {
      build.onLoad({ filter: /\.(?:[cm]?[jt]s|[jt]sx|json|txt)$/, namespace: "file" }, async ({ path }) => {
        const loader = LOADERS[extname(path)] ?? "js";
        const text = await readText(path, root);
        if (loader === "json" || loader === "text" || !USES_META.test(text)) return { contents: text, loader };
        // The declaration shares the first line, so that line numbers stay as the user sees them.
        const file = JSON.stringify(nameOf(path, root));
        return { contents: `const ${META} = ${HOST}.meta(${file});${text.replace(/^#!/, "//")}`, loader };
      });
      // esbuild reads the remaining kinds of text itself, and would garble them in the same way.
      build.onLoad({ filter: /^/, namespace: "file" }, async ({ path, with: { type } }) => {
        if (type === undefined ? ["", ".css"].includes(extname(path)) : type !== "bytes") await readText(path, root);
        return undefined;
      });
    },
  };
}

/**
 * A file's text, whatever its line endings and byte-order mark. Throws a UsageError if it is not Unicode. An installed
 * package is read as Node reads it, since its user cannot save it again.
 */
export async function readText(path: string, root: string): Promise<string> {
  const bytes = await readFile(path);
  const text = isInstalled(path, root) ? textOf(bytes) : strictTextOf(bytes, nameOf(path, root));
  return text.replace(/\r\n?/g, "\n");
}

/** Whether a file is part of an installed package. */
export function isInstalled(path: string, root: string): boolean {
  return nameOf(path, root).split("/").includes("node_modules");
}

/** A path from the project's folder, with forward slashes. */
export function nameOf(path: string, root: string): string {
  return relative(root, path).replaceAll(sep, "/");
}
