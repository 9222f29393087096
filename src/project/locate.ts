import { readdir, realpath, stat } from "node:fs/promises";
import { basename, dirname, extname, join, resolve } from "node:path";
import { UsageError } from "../node/usage-error.js";
import { didYouMean } from "../text/nearest.js";

const EXTENSIONS = [".ts", ".mts", ".cts", ".js", ".mjs", ".cjs"];
const CONFIG_NAMES = EXTENSIONS.map((extension) => `tickproof.config${extension}`);
const WHAT_TO_GIVE = "Give the folder that holds tickproof.config.ts, or that file.";

/** Finds the config file that `path` is or holds, and the folder it lies in. */
export async function locateProject(path: string): Promise<{ root: string; configFile: string }> {
  const given = resolve(path);
  try {
    const entry = await stat(given);
    const isFolder = entry.isDirectory();
    if (!isFolder && !(entry.isFile() && EXTENSIONS.includes(extname(given)))) {
      throw new UsageError(`${given} is not a TypeScript or JavaScript file. ${WHAT_TO_GIVE}`);
    }
    // esbuild follows links, so paths are only relative to the project if its folder is the real one.
    const root = await realpath(isFolder ? given : dirname(given));
    return { root, configFile: join(root, isFolder ? await configNameIn(root) : basename(given)) };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    if (code !== "ENOENT" && code !== "ENOTDIR") throw new UsageError(`Cannot read the project: ${message}.`);
    const siblings = await readdir(dirname(given)).catch(() => []);
    throw new UsageError(`There is no project at ${given}.${didYouMean(basename(given), siblings)} ${WHAT_TO_GIVE}`);
  }
}

async function configNameIn(folder: string): Promise<string> {
  const names = await readdir(folder);
  const [found, ...others] = CONFIG_NAMES.filter((name) => names.includes(name));
  if (found === undefined) {
    const similar = names.find((name) => /^tick.*conf/i.test(name));
    const fix = similar === undefined ? WHAT_TO_GIVE : `If ${similar} is the config, rename it.`;
    throw new UsageError(`There is no tickproof.config.ts (or .js) in ${folder}. ${fix}`);
  }
  if (others.length > 0) {
    const all = [found, ...others].join(" and ");
    throw new UsageError(`${folder} holds ${all}. Remove all but one, or give the path of the one to use.`);
  }
  return found;
}
