import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { dirname } from "node:path";

/** Node's own recursive mkdir never returns where a file system answers ENOENT under an existing parent. */
export async function makeFolder(path: string): Promise<void> {
  const parent = dirname(path);
  if (existsSync(path)) return;
  if (parent !== path) await makeFolder(parent);
  await mkdir(path).catch(unless("EEXIST"));
}

/** For `catch`: throws again any error but the one with this code. */
export function unless(code: string): (error: NodeJS.ErrnoException) => void {
  return (error) => {
    if (error.code !== code) throw error;
  };
}
