import { readFile } from "node:fs/promises";
import { extname, relative, sep } from "node:path";
import type { Loader, Plugin } from "esbuild";
import { textOf } from "../saved-files.js";
import { HOST } from "./virtual-modules.js";

const LOADERS: Readonly<Record<string, Loader>> = {
  ".ts": "ts",
  ".mts": "ts",
  ".cts": "ts",
  ".tsx": "tsx",
  ".jsx": "jsx",
  ".json": "json",
  ".txt": "text",
};

const META = "__tickproofMeta";
const USES_META = /\bimport\s*\.\s*meta\b|\b__(?:dir|file)name\b/;
const META_PREFIX = new RegExp(`^const ${META} = ${HOST}\\.meta\\("(?:[^"\\\\]|\\\\.)*"\\);`);

/** Points a file's questions about its own place at a variable that `sourceFiles` declares in that file. */
export const META_DEFINES = { "import.meta": META, __dirname: `${META}.dirname`, __filename: `${META}.filename` };

/** Reads source files so that the bundle does not depend on how they were saved or where they lie. */
export function sourceFiles(root: string): Plugin {
  return {
    name: "source-files",
    setup(build) {
      build.onLoad({ filter: /\.(?:[cm]?[jt]s|[jt]sx|json|txt)$/, namespace: "file" }, async ({ path }) => {
        const loader = LOADERS[extname(path)] ?? "js";
        const text = await readText(path);
        if (loader === "json" || loader === "text" || !USES_META.test(text)) return { contents: text, loader };
        // The declaration shares the first line, so that line numbers stay as the user sees them.
        const file = JSON.stringify(relative(root, path).replaceAll(sep, "/"));
        return { contents: `const ${META} = ${HOST}.meta(${file});${text.replace(/^#!/, "//")}`, loader };
      });
    },
  };
}

/** A file's text, whatever its encoding and line endings. */
export async function readText(path: string): Promise<string> {
  return textOf(await readFile(path)).replace(/\r\n?/g, "\n");
}

/** A source line as its author wrote it, trimmed. */
export function authoredLine(line: string): string {
  return line.replace(META_PREFIX, "").trim();
}
