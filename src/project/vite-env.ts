import { join } from "node:path";
import { parseEnv } from "node:util";
import { foldersAbove, isFile } from "./paths.js";
import { readText } from "./source-files.js";

/** A program that is being bundled. `texts` are its own code files, by path. */
interface Target {
  readonly root: string;
  readonly isPage: boolean;
  readonly texts: ReadonlyMap<string, string>;
}

type Env = Readonly<Record<string, string>>;

const ROOT_MARKS = ["vite.config.ts", "vite.config.js", "vite.config.mts", "vite.config.mjs"];
/** Of a .env file, a bundler gives a page only the variables with such a name. */
const PUBLIC_NAME = /^(?:VITE|REACT_APP)_/;

/** The folder that Vite would be run in to bundle a file. */
export function viteRootOf(path: string, root: string): string {
  const holds = (folder: string, names: readonly string[]): boolean => names.some((name) => isFile(join(folder, name)));
  const isRoot = (folder: string): boolean => folder === root || holds(folder, [...ROOT_MARKS, "package.json"]);
  return foldersAbove(path).find(isRoot) ?? root;
}

/** Vite's mode for a program: the config's MODE, or else as its NODE_ENV says. */
export function modeOf(env: Env): string {
  return env.MODE ?? (env.NODE_ENV === "production" ? "production" : "development");
}

/** What `import.meta.env` holds beside the config's `env`, once a program's files have been read. */
export function viteEnvOf(target: Target, env: Env): Promise<Record<string, string | boolean>> {
  const reads = target.isPage ? /\b(?:import\.meta|process)\.env\b/ : /\bimport\.meta\.env\b/;
  const readers = [...target.texts].filter(([, text]) => reads.test(text));
  return readViteEnv([...new Set(readers.map(([path]) => viteRootOf(path, target.root)))].sort(), target, env);
}

/** The .env files that Vite looks for in some folders. A later one overrides an earlier one. */
export function envFilesOf(folders: readonly string[], env: Env): string[] {
  const names = [".env", ".env.local", `.env.${modeOf(env)}`, `.env.${modeOf(env)}.local`];
  return folders.flatMap((folder) => names.map((name) => join(folder, name)));
}

/** Vite's own variables, and the public ones of the .env files in some folders. */
export async function readViteEnv(
  folders: readonly string[],
  { root, isPage }: Pick<Target, "root" | "isPage">,
  env: Env,
): Promise<Record<string, string | boolean>> {
  const mode = modeOf(env);
  const written: Record<string, string> = {};
  for (const file of envFilesOf(folders, env).filter(isFile))
    Object.assign(written, parseEnv(await readText(file, root)));

  const expand = (value: string, within: readonly string[]): string =>
    value.replace(/\\\$|\$\{(\w+)(?::?-([^}]*))?\}|\$(\w+)/g, (_whole, braced, fallback = "", bare) => {
      const name: string | undefined = braced ?? bare;
      if (name === undefined) return "$";
      return env[name] ?? ((within.includes(name) ? "" : expand(written[name] ?? "", [...within, name])) || fallback);
    });
  const exposed = Object.entries(written).filter(([name]) => PUBLIC_NAME.test(name));
  const isProduction = (env.NODE_ENV ?? mode) === "production";
  return {
    ...Object.fromEntries(exposed.map(([name, value]) => [name, expand(value, [name])])),
    BASE_URL: "/",
    MODE: mode,
    DEV: !isProduction,
    PROD: isProduction,
    SSR: !isPage,
  };
}
