import type { Plugin } from "esbuild";
import { assetFiles } from "./asset-files.js";
import { referencedAliases } from "./referenced-aliases.js";
import { sourceFiles } from "./source-files.js";

/** How a project's files are found and read, alike for the lab and for a page. */
export function projectFiles(root: string): Plugin[] {
  return [referencedAliases(), assetFiles(root), sourceFiles(root)];
}
