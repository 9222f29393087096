import { join } from "node:path";
import { globSync } from "tinyglobby";
import { nameOf } from "../source-files.js";
import { covers, type FindPackage, lookUp, type Named, notFound } from "./named-files.js";
import type { Target } from "./target.js";

/** An import to resolve in another's place. */
export interface Redirect {
  readonly specifier: string;
  readonly from: string;
}

/** The config's `stub`, `alias` and `include`, looked up and checked. */
export interface Replacements {
  readonly stubs: readonly Named[];
  readonly aliases: readonly (readonly [original: Named, replacement: Named])[];
  /** By a package's name, or by a file's path from the project, which starts with "./". */
  readonly included: ReadonlyMap<string, Redirect>;
}

/** Throws a UsageError for a name that leads nowhere. A package that is replaced need not be installed. */
export async function readReplacements(target: Target, findPackage: FindPackage): Promise<Replacements> {
  const { root, game } = target;
  const find = async (key: string, name: string, mayBeAbsent: boolean, line: (quoted: string) => string) => {
    const named = await lookUp(name, target, findPackage);
    if (named.from ?? named.file ?? named.folder ?? (mayBeAbsent ? named.specifier : undefined)) return named;
    throw notFound(root, key, name, line);
  };
  const stubs: Named[] = [];
  for (const name of game.stub ?? []) stubs.push(await find("stub", name, true, (near) => `stub: [${near}]`));

  const aliases: [Named, Named][] = [];
  for (const [from, to] of Object.entries(game.alias ?? {}).sort(([a], [b]) => b.length - a.length)) {
    aliases.push([
      await find("alias", from, true, (near) => `alias: { ${near}: ${JSON.stringify(to)} }`),
      await find("alias", to, false, (near) => `alias: { ${JSON.stringify(from)}: ${near} }`),
    ]);
  }

  const included = new Map<string, Redirect>();
  const replaced = [...stubs, ...aliases.map(([original]) => original)];
  for (const name of game.include ?? []) {
    const isReplaced = replaced.some((named) => subpathIn(named, name) !== undefined);
    const { specifier, from, file, folder } = await find("include", name, isReplaced, (near) => `include: [${near}]`);
    if (specifier !== undefined && (from !== undefined || isReplaced)) {
      included.set(specifier, { specifier, from: from ?? root });
      continue;
    }
    const options = { cwd: folder, absolute: true, ignore: ["**/node_modules", "**/*.{d,test,spec}.*"] };
    const inside = folder === undefined ? [] : globSync("**/*.{js,ts,mjs,mts,cjs,cts,jsx,tsx}", options).sort();
    for (const each of file === undefined ? inside : [file, ...inside])
      included.set(`./${nameOf(each, root)}`, { specifier: each, from: root });
  }
  return { stubs, aliases, included };
}

/** What `stub` or `alias` makes of an import, by its specifier or, once that is resolved, by its file. */
export function replacementOf(
  { stubs, aliases }: Replacements,
  imported: { readonly specifier: string } | { readonly file: string },
  importer: string,
): Redirect | "stub" | undefined {
  const restIn = (named: Named): string | undefined => {
    if ("specifier" in imported) return subpathIn(named, imported.specifier);
    if (!covers(named, imported.file)) return undefined;
    return imported.file === named.file ? "" : imported.file.slice(named.folder?.length);
  };
  for (const [original, { specifier, from, file, folder }] of aliases) {
    const rest = restIn(original);
    // A replacement may import what it replaces.
    if (rest === undefined || importer === file) continue;
    if (specifier !== undefined && from !== undefined) return { specifier: specifier + rest, from };
    const path = rest === "" ? (file ?? folder) : folder && join(folder, rest);
    if (path !== undefined) return { specifier: path, from: join(path, "..") };
  }
  return stubs.some((named) => restIn(named) !== undefined) ? "stub" : undefined;
}

/** What follows a package's name in a specifier, or undefined if the specifier names something else. */
function subpathIn(named: Named, specifier: string): string | undefined {
  if (named.specifier === undefined) return undefined;
  const [name, whole] = [named.specifier.replace(/^node:|\/$/g, ""), specifier.replace(/^node:/, "")];
  return `${whole}/`.startsWith(`${name}/`) ? whole.slice(name.length) : undefined;
}
