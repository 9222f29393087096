import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/**
 * The path of a file of this package. A thread or a page cannot run TypeScript, so code in src/ names files of dist/
 * too. This module runs from two folders below the package's root, whether as source, built or bundled.
 */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

const manifest = JSON.parse(readFileSync(packageFile("package.json"), "utf8"));

/** The version of this copy of tickproof. */
export const VERSION: string = manifest.version;
/** The package's one-line description. */
export const DESCRIPTION: string = manifest.description;
