import { existsSync } from "node:fs";
import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { makeFolder } from "../server/make-folder.js";
import { dependencyFor } from "./own-dependency.js";
import { packageFile } from "./package.js";
import { UsageError } from "./usage-error.js";

const TSCONFIG = {
  compilerOptions: {
    ...{ target: "ES2022", lib: ["ES2023", "DOM"], module: "ESNext", moduleResolution: "Bundler" },
    ...{ strict: true, noUncheckedIndexedAccess: true, skipLibCheck: true, noEmit: true },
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

  const written: string[] = [];
  try {
    await makeFolder(folder);
    for (const [file, text] of files) {
      await writeFile(join(folder, file), text, { flag: "wx" });
      written.push(file);
    }
  } catch (error) {
    await Promise.all(written.map((file) => rm(join(folder, file), { force: true })));
    throw new UsageError(`Cannot write in ${folder} (${(error as Error).message.split(",")[0]}). Name another folder.`);
  }
  return { folder, written, kept };
}
