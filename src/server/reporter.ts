import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { Desync } from "../netcode/peer/desync.js";
import type { Limits } from "./limits.js";
import { makeFolder } from "./make-folder.js";
import type { Metrics } from "./metrics.js";
import type { Room, ServerOptions } from "./types.js";

type Options = Pick<ServerOptions, "onError" | "onDesync" | "recordingsDir">;

/** Calls the host's hooks so that nothing they do can stop the server, and tells the host what went wrong. */
export class Reporter {
  readonly #options: Options;
  readonly #metrics: Metrics;
  #savesLeft: number;
  #saving: Promise<void> = Promise.resolve();

  constructor(options: Options, limits: Limits, metrics: Metrics) {
    this.#options = options;
    this.#metrics = metrics;
    this.#savesLeft = limits.savedRecordings;
  }

  /** Resolves once every recording so far is on disk. */
  get saved(): Promise<void> {
    return this.#saving;
  }

  /** Runs a hook. What it throws or rejects with is reported. */
  call(room: Room, hook: () => unknown): void {
    guarded(hook, (error) => this.report(error, { room }));
  }

  /** Saves the recording of a room that has failed, and then reports it. */
  roomFailed(room: Room, error: unknown): void {
    this.#afterSaving(room, "", (recordingFile) => this.report(error, { room, recordingFile }));
  }

  /** Reports a peer's desync. Only a room's first is recorded or logged, so that a peer cannot fill the disk. */
  desynced(room: Room, desync: Desync & { seat: number | null }, isFirst: boolean): void {
    const { onDesync } = this.#options;
    const tell = (recordingFile: string | undefined): void => {
      if (onDesync !== undefined) this.call(room, () => onDesync(room, { ...desync, recordingFile }));
      else if (isFirst) console.error("%s", `tickproof: ${describeDesync(room, { ...desync, recordingFile })}`);
    };
    this.#metrics.desyncs.inc();
    if (isFirst) this.#afterSaving(room, "-desync", tell);
    else tell(undefined);
  }

  #afterSaving(room: Room, suffix: string, then: (recordingFile: string | undefined) => void): void {
    this.#saving = this.#saving.then(async () => {
      const recordingFile = await this.#save(room, suffix).catch((cause) => {
        this.report(new Error(`Cannot save a recording in ${this.#options.recordingsDir}: ${cause.message}`), { room });
        return undefined;
      });
      then(recordingFile);
    });
  }

  report(error: unknown, context: { room?: Room; recordingFile?: string | undefined } = {}): void {
    const { onError } = this.#options;
    const log = (thrown: unknown): void => {
      const where = context.room ? ` in room ${context.room.code}` : "";
      console.error(
        "%s",
        `tickproof: an error${where}.${context.recordingFile ? ` Recording: ${context.recordingFile}` : ""}\n`,
        thrown,
      );
    };
    if (onError === undefined) log(error);
    else guarded(() => onError(error, context), log);
  }

  async #save(room: Room, suffix: string): Promise<string | undefined> {
    const { recordingsDir } = this.#options;
    if (recordingsDir === undefined) return undefined;
    if (this.#savesLeft === 0) {
      this.#metrics.limitHits.inc({ limit: "savedRecordings" });
      return undefined;
    }
    this.#savesLeft--;
    const file = resolve(
      recordingsDir,
      `${new Date().toISOString().replace(/[-:]|\.\d+/g, "")}-${room.code}${suffix}.tpr`,
    );
    await makeFolder(recordingsDir);
    await writeFile(file, room.recording());
    return file;
  }
}

/** A desync in words. The peer's own are quoted, so that they cannot pass for anything else in a log. */
export function describeDesync(
  room: Room,
  { seat, tick, explanation, recordingFile }: Parameters<NonNullable<Options["onDesync"]>>[1],
): string {
  const who = seat === null ? "a spectator" : `seat ${seat}`;
  const recording = recordingFile === undefined ? "" : ` Recording: ${recordingFile}`;
  return `In room ${room.code}, ${who} desynced at tick ${tick} and was repaired: ${JSON.stringify(explanation)}.${recording}`;
}

function guarded(run: () => unknown, onThrow: (error: unknown) => void): void {
  try {
    const result = run();
    if (result instanceof Promise) result.catch(onThrow);
  } catch (error) {
    onThrow(error);
  }
}
