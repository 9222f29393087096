import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";

/**
 * Makes a folder and its parents. Node's own recursive mkdir is not used, because it never returns where a file system
 * answers ENOENT under an existing parent.
 */
export async function makeFolder(path: string): Promise<void> {
  const parent = dirname(path);
  if (existsSync(path)) return;
  if (parent !== path) await makeFolder(parent);
  await mkdir(path).catch(unless("EEXIST"));
}

/** Makes a `catch` handler that ignores an error with this code, and throws any other again. */
export function unless(code: string): (error: NodeJS.ErrnoException) => void {
  return (error) => {
    if (error.code !== code) throw error;
  };
}
