import { readFile, stat } from "node:fs/promises";
import { MAX_RECORDED_BYTES } from "../../explain/recording/recorder.js";
import { Recording } from "../../explain/recording/recording.js";
import { UsageError } from "../usage-error.js";

/** Room for the most that a recorder keeps, and for chunks that later versions add. */
const MAX_FILE_BYTES = 8 * MAX_RECORDED_BYTES;

/** Reads a recording from a file, whose size is checked first. */
export async function openRecording(path: string): Promise<Recording> {
  const unreadable = ({ code, message }: NodeJS.ErrnoException): never => {
    const missing = `There is no recording at ${path}. Give the .tpr file first, and then the project.`;
    throw new UsageError(code === "ENOENT" ? missing : `Cannot read ${path} (${message.split(",")[0]}).`);
  };
  const entry = await stat(path).catch(unreadable);
  if (!entry.isFile()) throw new UsageError(`${path} is not a file. Give the .tpr file first, and then the project.`);
  if (entry.size > MAX_FILE_BYTES) {
    throw new UsageError(`${path} is too large to be a recording, which is at most ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
  }
  return new Recording(await readFile(path).catch(unreadable));
}
