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

/** What a file's `import.meta` gets beside its place. */
export interface MetaAdditions {
  /** The expression for each new member. It is evaluated before the file's own code, on its first line. */
  readonly members: Readonly<Record<string, string>>;
  /** The functions and imports that those need, which go after the file's last line. */
  readonly declarations: readonly string[];
  /** What else should have the file read again when it changes. */
  readonly watchFiles: string[];
  readonly watchDirs: string[];
}

/** Prepares a file that uses `import.meta` or `__dirname`. */
type PrepareMeta = (file: {
  path: string;
  text: string;
  loader: Loader;
}) => Promise<{ text: string; additions?: MetaAdditions | undefined }>;

/** Reads source files so that the bundle does not depend on how they were saved or where they lie. */
export function sourceFiles(root: string, prepare: PrepareMeta = async (file) => file): Plugin {
  return {
    name: "source-files",
    setup(build) {
      build.onLoad({ filter: /\.(?:[cm]?[jt]s|[jt]sx|json|txt)$/, namespace: "file" }, async ({ path }) => {
        const loader = LOADERS[extname(path)] ?? "js";
        const text = await readText(path, root);
        if (loader === "json" || loader === "text" || !USES_META.test(text)) return { contents: text, loader };
        // The declaration shares the first line, so that line numbers stay as the user sees them.
        const declaration = `const ${META} = ${HOST}.meta(${JSON.stringify(nameOf(path, root))});`;
        const { text: own, additions } = await prepare({ path, text: text.replace(/^#!/, "//"), loader });
        if (additions === undefined) return { contents: declaration + own, loader };
        const { members, declarations, watchFiles, watchDirs } = additions;
        const assignments = Object.entries(members).map(([name, value]) => `${META}.${name} = ${value};`);
        const lines = [declaration + assignments.join("") + own, ...declarations];
        return { contents: lines.join("\n"), loader, watchFiles, watchDirs };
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
