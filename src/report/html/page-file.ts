import { open, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { makeFolder } from "../../node/make-folder.js";
import { textOf, writeWhole } from "../../node/saved-files.js";
import { UsageError } from "../../node/usage-error.js";
import { PAGE_MARK } from "./document.js";

const HEAD_BYTES = 512;
const FIX = "Name another file, with tickproof report PATH --html FILE.";

function refuse(path: string, error: unknown): never {
  if (error instanceof UsageError) throw error;
  throw new UsageError(`${path} cannot be written (${(error as Error).message.split(",")[0]}). ${FIX}`);
}

/** Throws a UsageError unless the path is free, or has an earlier page. */
export async function requireRoomForPage(path: string): Promise<void> {
  const entry = await stat(path).catch(() => undefined);
  if (entry === undefined) return;
  if (!entry.isFile()) throw new UsageError(`${path} is not a file. ${FIX}`);
  if (entry.size === 0) return;
  const file = await open(path).catch((error) => refuse(path, error));
  const { buffer } = await file.read(Buffer.alloc(HEAD_BYTES)).finally(() => file.close());
  if (!textOf(buffer).includes(PAGE_MARK))
    throw new UsageError(`The page would overwrite ${path}, which is not tickproof's. ${FIX}`);
}

/** Writes a page to its file. Whatever is wrong is thrown as one UsageError. */
export async function savePage(path: string, html: string): Promise<void> {
  await requireRoomForPage(path);
  await makeFolder(dirname(path))
    .then(() => writeWhole(path, html))
    .catch((error) => refuse(path, error));
}
