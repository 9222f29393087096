import { readFile, stat } from "node:fs/promises";
import type { Model } from "../../game/model.js";
import { MODES } from "../../game/modes.js";
import type { Mode } from "../../game/types.js";
import { UsageError } from "../../node/usage-error.js";
import { show } from "../../node/values.js";
import type { ProjectCode } from "../../project/bundle.js";
import { RecordingError } from "../../recording/chunks.js";
import type { RecordingHeader } from "../../recording/header.js";
import { MAX_RECORDED_BYTES } from "../../recording/recorder.js";
import { Recording } from "../../recording/recording.js";

/** Room for the most that a recorder keeps, and for chunks that later versions add. */
const MAX_FILE_BYTES = 8 * MAX_RECORDED_BYTES;

/** Reads a recording from a file, whose size is checked first. */
export async function openRecording(path: string): Promise<Recording> {
  const unreadable = ({ code, message }: NodeJS.ErrnoException): never => {
    const missing = `There is no recording at ${path}. Give the .tpr file first, and then the project. A check saves its recordings under .tickproof/.`;
    throw new UsageError(code === "ENOENT" ? missing : `Cannot read ${path} (${message.split(",")[0]}).`);
  };
  const entry = await stat(path).catch(unreadable);
  if (!entry.isFile()) throw new UsageError(`${path} is not a file. Give the .tpr file first, and then the project.`);
  if (entry.size > MAX_FILE_BYTES) {
    throw new UsageError(`${path} is too large to be a recording, which is at most ${MAX_FILE_BYTES / 2 ** 20} MiB.`);
  }
  return new Recording(await readFile(path).catch(unreadable));
}

/** The error for a recording of an existing game with a project from `defineGame`, or the other way round. */
export function wrongKindOfProject({ game }: RecordingHeader, { configFile, programs }: ProjectCode): RecordingError {
  const kinds = ["an existing game", "a game from defineGame"];
  const [recorded, given] = programs === undefined ? kinds : kinds.reverse();
  return new RecordingError(
    `records ${show(game)}, ${recorded}, and ${configFile} is for ${given}. Name the project that made the recording.`,
  );
}

/** The mode in which a recording's match was played. */
export function recordedMode({ header }: Recording): Mode {
  const mode = MODES.find((known) => known === header.mode);
  if (mode !== undefined) return mode;
  throw new RecordingError(`is of a mode that this version lacks, ${show(header.mode)}. Update tickproof.`);
}

/** Reads the whole file, so that a bad one is refused before any rule runs. */
export function extentOf(
  recording: Recording,
  model: Model,
  onTick?: (tick: number) => void,
): { firstTick: number; lastTick: number; unfinished: boolean } {
  let extent: ReturnType<typeof extentOf> | undefined;
  for (const entry of recording.storedEntries(model)) {
    if (entry.kind === "misprediction") continue;
    const lastTick = entry.tick.number;
    onTick?.(lastTick);
    extent = { firstTick: extent?.firstTick ?? lastTick, lastTick, unfinished: entry.kind === "unfinished" };
  }
  if (extent !== undefined) return extent;
  throw new RecordingError(recording.cutShort ? "is cut short before its first tick." : "holds no tick.");
}
