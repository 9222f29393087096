import { readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { UsageError } from "./usage-error.js";

/** The longest string that Node can hold is about this long. */
const MAX_JSON_BYTES = 500 * 2 ** 20;

/** Replaces a file in one step, so that a kill or a full disk leaves the old one whole. */
export async function writeWhole(path: string, contents: string | AsyncIterable<string>): Promise<void> {
  const draft = join(dirname(path), `.${basename(path)}.${process.pid}.tmp`);
  try {
    await writeFile(draft, contents, { flush: true });
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    throw error;
  }
}

/** Reads a JSON file, however an editor saved it. Whatever is wrong is thrown as a UsageError that ends in `fix`. */
export async function readJson(path: string, fix: string): Promise<unknown> {
  const refuse = (problem: string): UsageError => new UsageError(`${path} ${problem}`);
  try {
    const file = await stat(path);
    if (!file.isFile() || file.size > MAX_JSON_BYTES)
      throw refuse(`is not a file of at most ${MAX_JSON_BYTES / 2 ** 20} MiB. ${fix}`);
    return JSON.parse(strictTextOf(await readFile(path), path));
  } catch (error) {
    if (error instanceof UsageError) throw error;
    if (error instanceof SyntaxError) throw refuse(`is not JSON, or is cut short. ${fix}`);
    const { code } = error as NodeJS.ErrnoException;
    throw refuse(code === "ENOENT" || code === "ENOTDIR" ? `does not exist. ${fix}` : `cannot be read (${code}).`);
  }
}

/** Decodes UTF-8, or UTF-16 with a byte-order mark, which Windows PowerShell's `>` writes. Bad bytes become U+FFFD. */
export function textOf(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** Decodes as `textOf` does, but throws a UsageError with the file's `name` and the line if there are bad bytes. */
export function strictTextOf(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    const [valid = ""] = textOf(bytes).split("\ufffd", 1);
    throw new UsageError(`${name}:${valid.split(/\r\n?|\n/).length}: This file is not UTF-8. Save it as UTF-8.`);
  }
}
