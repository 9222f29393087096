import { existsSync } from "node:fs";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { makeFolder } from "../node/make-folder.js";
import { packageFile, VERSION } from "../node/package.js";
import { readJson } from "../node/saved-files.js";
import { UsageError } from "../node/usage-error.js";

const TSCONFIG = {
  compilerOptions: {
    target: "ES2022",
    lib: ["ES2023", "DOM"],
    module: "ESNext",
    moduleResolution: "Bundler",
    strict: true,
    noUncheckedIndexedAccess: true,
    skipLibCheck: true,
    noEmit: true,
  },
  include: ["*.ts"],
};

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;

/** What `init` did. */
export interface Started {
  readonly folder: string;
  readonly written: readonly string[];
  /** The project's own files that were there already, and were left as they are. */
  readonly kept: readonly string[];
}

/** Writes a small game into a folder. It writes all of the game or none of it, and replaces no file. */
export async function init(given: string): Promise<Started> {
  const folder = resolve(given);
  const files = new Map<string, string>();
  for (const name of (await readdir(packageFile("starter"))).sort())
    if (!name.startsWith(".")) files.set(name, await readFile(packageFile(`starter/${name}`), "utf8"));
  const taken = [...files.keys()].filter((name) => existsSync(join(folder, name)));
  if (taken.length > 0)
    throw new UsageError(`${folder} already has ${taken.join(", ")}. Name a new folder: tickproof init my-game`);

  const scripts = {
    check: "tickproof check",
    play: "tickproof play",
    balance: "tickproof balance",
    test: "node --test",
  };
  const name =
    basename(folder)
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, "-")
      .replace(/^-|-$/g, "") || "game";
  const tickproof = await dependencyFor(folder);
  const surroundings = {
    "package.json": json({ name, private: true, type: "module", scripts, dependencies: { tickproof } }),
    "tsconfig.json": json(TSCONFIG),
    ".gitignore": "node_modules/\ndist/\n.tickproof/\n",
  };
  const kept = Object.keys(surroundings).filter((file) => existsSync(join(folder, file)));
  for (const [file, text] of Object.entries(surroundings)) if (!kept.includes(file)) files.set(file, text);

  await writeAllOrNone(folder, files);
  return { folder, written: [...files.keys()], kept };
}

/** Writes new files, by their paths inside `folder`. If one cannot be written, it removes the others again. */
export async function writeAllOrNone(folder: string, files: ReadonlyMap<string, string>): Promise<void> {
  const written: string[] = [];
  try {
    for (const [file, text] of files) {
      const path = join(folder, file);
      await makeFolder(dirname(path));
      await writeFile(path, text, { flag: "wx" });
      written.push(path);
    }
  } catch (error) {
    await Promise.all(written.map((path) => rm(path, { force: true })));
    throw new UsageError(`Cannot write in ${folder} (${(error as Error).message.split(",")[0]}). Name another folder.`);
  }
}

type PackageJson = Partial<Record<"dependencies" | "devDependencies", { tickproof?: unknown }>> | null;

/**
 * What a new package.json in `folder` should ask for, to get the tickproof that is running. One that came from git or a
 * tarball is not the registry's package of that version.
 */
export async function dependencyFor(folder: string, own = packageFile("")): Promise<string> {
  const pathTo = (path: string): string => relative(folder, path).replaceAll(sep, "/");
  const [installedIn, ...inside] = own.split(`${sep}node_modules${sep}`);
  if (installedIn === undefined || inside.length === 0) return `file:${pathTo(own)}`;
  // In a workspace, the package that asked for it may lie below the folder that it was installed in.
  for (const asker of [...upFrom(process.cwd()), installedIn]) {
    const manifest = (await readJson(join(asker, "package.json"), "").catch(() => null)) as PackageJson;
    const wanted = manifest?.dependencies?.tickproof ?? manifest?.devDependencies?.tickproof;
    if (typeof wanted !== "string") continue;
    return wanted.replace(/^(file:|link:)(.+)/, (_, scheme, path) => scheme + pathTo(resolve(asker, path)));
  }
  return `^${VERSION}`;
}

/** A folder, and all the folders that hold it. */
export function upFrom(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...upFrom(dirname(folder))];
}
