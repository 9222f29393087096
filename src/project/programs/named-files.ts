// Finds the files and packages that a config names, and explains those that are not there.
import { readdirSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve, sep } from "node:path";
import { globSync } from "tinyglobby";
import { UsageError } from "../../node/usage-error.js";
import { nearest } from "../../text/edit-distance.js";
import { foldersAbove, isFile, isFolder } from "../paths.js";
import { isInstalled, nameOf } from "../source-files.js";
import { isSupplied, spellingsOf } from "./module-names.js";
import { CODE_FILE, type Target } from "./target.js";

/** A search for a file of the same name goes this many folders deep. */
const SEARCH_DEPTH = 6;

/** What a name in the config stands for. A workspace package has both a specifier and a file. */
export interface Named {
  /** How code imports it, if it is a package. */
  readonly specifier?: string | undefined;
  /** The folder from which that specifier is found. Undefined if it is not installed. */
  readonly from?: string | undefined;
  readonly file?: string | undefined;
  readonly folder?: string | undefined;
}

/** Returns the file that a specifier leads to from a folder. */
export type FindPackage = (specifier: string, from: string) => Promise<string | undefined>;

/** The real path of the file that a path means, which may lack its extension. */
export function fileAt(path: string): string | undefined {
  const found = spellingsOf(path).find(isFile);
  return found && realpathSync(found);
}

/** The entry of one side. */
export function entryOf(root: string, side: "server" | "client", entry: string): string {
  const path = resolve(root, entry.replaceAll("\\", "/"));
  const file = fileAt(path);
  if (file !== undefined && (CODE_FILE.test(file) || !basename(file).includes("."))) return file;
  const near = file === undefined ? nearestFile(root, path) : undefined;
  const cause =
    file !== undefined
      ? "which is not a JavaScript or TypeScript file"
      : isFolder(path)
        ? "which is a folder with no index file"
        : "and there is no such file";
  const fix = near === undefined ? "Give a script's path from the config's folder, such as" : "Did you mean";
  const line = `${side}: { entry: ${JSON.stringify(near ?? (side === "server" ? "server/index.ts" : "lab/bot.ts"))} }`;
  throw new UsageError(
    `existing.${side}.entry is ${JSON.stringify(entry)}, ${cause}. ${fix} ${line}${near ? "?" : "."}`,
  );
}

/** Throws unless the server's working directory is there. */
export function checkCwd(root: string, cwd = "."): void {
  const path = resolve(root, cwd);
  if (isFolder(path)) return;
  const near = nearestSibling(path, isFolder);
  const line = `server: { cwd: ${JSON.stringify(near === undefined ? "." : nameOf(near, root))} }`;
  const fix = near === undefined ? `Give a path from the config's folder, such as ${line}.` : `Did you mean ${line}?`;
  throw new UsageError(`existing.server.cwd is ${JSON.stringify(cwd)}, and there is no such folder. ${fix}`);
}

/** Looks up a name from `stub`, `alias` or `include`. It is a package if one is installed, and otherwise a path. */
export async function lookUp(name: string, { root, game }: Target, findPackage: FindPackage): Promise<Named> {
  const path = resolve(root, name.replaceAll("\\", "/"));
  const isPath = name.startsWith(".") || isAbsolute(name);
  if (isSupplied(name)) return { specifier: name, from: root };
  const entries = [game.server.entry, game.client.entry].map((entry) => dirname(resolve(root, entry)));
  for (const from of isPath ? [] : [root, resolve(root, game.server.cwd ?? "."), ...entries]) {
    const file = await findPackage(name, from);
    if (file !== undefined) return { specifier: name, from, file: isInstalled(file, root) ? undefined : file };
  }
  const folder = isFolder(path) ? realpathSync(path) : undefined;
  const file = fileAt(path);
  const [first = "", ...rest] = name.split(/[\\/]/);
  const looksLikePath = isPath || /\.[cm]?tsx?$/.test(name) || (rest.length > 0 && isFolder(join(root, first)));
  return { specifier: looksLikePath ? undefined : name, file, folder };
}

/** The error for a name that leads nowhere. `line` gives the config's line for another name. */
export function notFound(root: string, key: string, name: string, line: (quoted: string) => string): UsageError {
  const near = nearestFile(root, resolve(root, name));
  const fix =
    near === undefined
      ? `Install the package, or give a path from the config's folder, such as ${line('"./src/file.ts"')}.`
      : `Did you mean ${line(JSON.stringify(`./${near}`))}?`;
  return new UsageError(`existing.${key} names ${JSON.stringify(name)}, and there is no such file or package. ${fix}`);
}

/** Whether a name stands for this file, or for a folder that holds it. */
export function covers({ file, folder }: Named, path: string): boolean {
  return path === file || (folder !== undefined && path.startsWith(folder + sep));
}

/** The file that a web server would give for a URL path in code that lies in `importer`. */
export function servedFile(urlPath: string, importer: string, root: string): string | undefined {
  const above = foldersAbove(importer);
  const outermost = above.findIndex((folder) => `${root}${sep}`.startsWith(join(folder, sep)));
  const folders = [...above.slice(0, outermost + 1), root];
  const paths = folders.flatMap((folder) => ["", "public", "static"].map((each) => join(folder, each, urlPath)));
  return paths.map(fileAt).find((file) => file !== undefined);
}

function nearestFile(root: string, path: string): string | undefined {
  const sibling = nearestSibling(path, (each) => CODE_FILE.test(each) && isFile(each));
  if (sibling !== undefined) return nameOf(sibling, root);
  const options = { cwd: root, deep: SEARCH_DEPTH, ignore: ["**/node_modules"], followSymbolicLinks: false };
  const files = globSync("**/*.{js,ts,mjs,mts,cjs,cts,jsx,tsx}", options).sort();
  const stem = (file: string): string => basename(file).replace(CODE_FILE, "");
  return nearest(nameOf(path, root), files) ?? files.find((file) => stem(file) === stem(path));
}

function nearestSibling(path: string, accepts: (path: string) => boolean): string | undefined {
  const folder = dirname(path);
  const names = isFolder(folder) ? readdirSync(folder).filter((name) => accepts(join(folder, name))) : [];
  const near = nearest(basename(path), names.sort());
  return near && join(folder, near);
}
