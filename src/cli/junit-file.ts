import { readFile, rm, stat, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { makeFolder } from "../node/make-folder.js";
import { UsageError } from "../node/usage-error.js";

/** How `--junit` reads in a command's help. */
export const JUNIT_FLAG = ["--junit <file>", "also write the result as JUnit XML, for CI"] as const;

/**
 * Proves that `--junit` can be written, and returns what writes it. An earlier result is removed, so that a run that
 * reaches no verdict never leaves one that CI would take for its own.
 */
export async function prepareJunit(file: string | undefined): Promise<(xml: string) => Promise<void>> {
  if (file === undefined) return async () => {};
  const path = resolve(file);
  const refuse = (error: unknown): never => {
    if (error instanceof UsageError) throw error;
    const reason = (error as Error).message.split(",")[0];
    throw new UsageError(`--junit ${path} cannot be written (${reason}). Name another file.`);
  };
  await clearWay(path).catch(refuse);
  return (xml) => writeFile(path, xml).catch(refuse);
}

async function clearWay(path: string): Promise<void> {
  await makeFolder(dirname(path));
  const entry = await stat(path).catch(() => undefined);
  if (entry !== undefined && !entry.isFile()) throw new UsageError(`--junit ${path} is not a file. Name a file.`);
  if (
    entry !== undefined &&
    entry.size > 0 &&
    !/^\s*(?:<\?xml[^>]*>\s*)?<testsuite/.test(await readFile(path, "utf8"))
  ) {
    throw new UsageError(`--junit would overwrite ${path}, which is not a JUnit report. Name another file.`);
  }
  await writeFile(path, "");
  // A file that may be written but not removed is at least empty now.
  await rm(path).catch(() => {});
}
