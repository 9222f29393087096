import { dirname, join, relative, resolve, sep } from "node:path";
import { packageFile, VERSION } from "./package.js";
import { readJson } from "./saved-files.js";

type Manifest = Partial<Record<"dependencies" | "devDependencies", { tickproof?: unknown }>> | null;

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
    const manifest = (await readJson(join(asker, "package.json"), "").catch(() => null)) as Manifest;
    const wanted = manifest?.dependencies?.tickproof ?? manifest?.devDependencies?.tickproof;
    if (typeof wanted !== "string") continue;
    return wanted.replace(/^(file:|link:)(.+)/, (_, scheme, path) => scheme + pathTo(resolve(asker, path)));
  }
  return `^${VERSION}`;
}

function upFrom(folder: string): string[] {
  return folder === dirname(folder) ? [folder] : [folder, ...upFrom(dirname(folder))];
}
