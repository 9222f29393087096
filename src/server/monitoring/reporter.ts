import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { Clock } from "../../kit/clock.js";
import type { Desync } from "../../netcode/wire/desync.js";
import { makeFolder } from "../../node/make-folder.js";
import { fileTimestamp } from "../clock.js";
import { asHost } from "../guard/room-guard.js";
import type { Limits } from "../limits.js";
import type { Room, ServerOptions } from "../types.js";
import type { ServerMetrics } from "./metrics.js";
import { RunningHooks } from "./running-hooks.js";

type ReporterOptions = Pick<ServerOptions, "onError" | "onDesync" | "recordingsDir">;
type ErrorContext = { room?: Room; recordingFile?: string | undefined };

/** Calls the host's hooks so that nothing they do can stop the server, and tells the host what went wrong. */
export class Reporter {
  readonly #options: ReporterOptions;
  readonly #metrics: ServerMetrics;
  readonly #hookMs: number;
  readonly #hooks: RunningHooks;
  #savesLeft: number;
  #saving: Promise<unknown> = Promise.resolve();

  constructor(options: ReporterOptions, limits: Limits, metrics: ServerMetrics, clock: Clock) {
    this.#hooks = new RunningHooks(clock);
    this.#options = options;
    this.#metrics = metrics;
    this.#hookMs = limits.hookMs;
    this.#savesLeft = limits.savedRecordings;
  }

  /** Resolves once every recording so far is on disk, and every hook so far has finished or has had `limits.hookMs`. */
  get saved(): Promise<void> {
    return Promise.all([this.#hooks.wait(this.#hookMs), this.#saving]).then(([unfinished]) => {
      if (unfinished === 0) return;
      const calls = unfinished === 1 ? "1 call of a hook" : `${unfinished} calls of hooks`;
      this.#metrics.limitHits.inc({ limit: "hookMs" }, unfinished);
      this.report(
        new Error(`Stopped waiting for ${calls} after ${this.#hookMs} ms. To wait longer, raise limits.hookMs.`),
      );
    });
  }

  /** Runs one of the host's hooks, which `saved` waits for. What it throws or rejects with is reported. */
  hook(room: Room, hook: () => unknown): void {
    this.#hooks.run(() => guarded(hook, (error) => this.#tell(error, { room })));
  }

  /** Like `hook`, for a call that `saved` must not wait for, such as one that waits for `saved` itself. */
  call(room: Room, work: () => unknown): void {
    asHost(() => guarded(work, (error) => this.#tell(error, { room })));
  }

  /** Saves the recording of a room that has failed, and then reports it. Only a room's first error is recorded. */
  roomFailed(room: Room, error: unknown, isFirst: boolean): void {
    const tell = (recordingFile?: string) => this.#tell(error, { room, recordingFile });
    if (isFirst) this.#afterSaving(room, "", tell);
    else this.#hooks.run(() => this.#saving.then(() => tell()));
  }

  /** Reports a peer's desync. Only a match's first comes with `record`, and is saved or logged, so that a peer cannot fill the disk. */
  desynced(room: Room, desync: Desync & { seat: number | null }, record: (() => Uint8Array) | undefined): void {
    const { onDesync } = this.#options;
    const tell = (recordingFile: string | undefined): Promise<void> | undefined => {
      const told = { ...desync, recordingFile };
      if (onDesync === undefined && record) console.error("%s", `tickproof: ${describeDesync(room, told)}`);
      return guarded(
        () => onDesync?.(room, told),
        (error) => this.#tell(error, { room }),
      );
    };
    this.#metrics.desyncs.inc();
    if (record) this.#afterSaving(room, "-desync", tell, record);
    else this.#hooks.run(() => tell(undefined));
  }

  /** Tells the host of an error. */
  report(error: unknown, context: ErrorContext = {}): void {
    this.#hooks.run(() => this.#tell(error, context));
  }

  #afterSaving(
    room: Room,
    suffix: string,
    then: (recordingFile?: string) => Promise<void> | undefined,
    record = (): Uint8Array => room.recording(),
  ): void {
    this.#hooks.run(() => {
      const earlier = this.#saving;
      const saving = this.#save(room, suffix, record, earlier);
      this.#saving = Promise.allSettled([earlier, saving]).then(() => {});
      return saving.then(then, async (cause) => {
        const error = new Error(`Cannot save a recording in ${this.#options.recordingsDir}: ${cause.message}`);
        await Promise.all([this.#tell(error, { room }), then()]);
      });
    });
  }

  #tell(error: unknown, context: ErrorContext): Promise<void> | undefined {
    const { onError } = this.#options;
    const log = (thrown: unknown): undefined => {
      const where = context.room ? ` in room ${context.room.code}` : "";
      console.error(
        "%s",
        `tickproof: an error${where}.${context.recordingFile ? ` Recording: ${context.recordingFile}` : ""}\n`,
        thrown,
      );
    };
    return guarded(() => (onError === undefined ? log(error) : onError(error, context)), log);
  }

  /** Takes the recording at once, because the room may drop those ticks, or start another match, while the disk is busy. */
  async #save(
    room: Room,
    suffix: string,
    record: () => Uint8Array,
    earlier: Promise<unknown>,
  ): Promise<string | undefined> {
    const { recordingsDir } = this.#options;
    if (recordingsDir === undefined) return undefined;
    if (this.#savesLeft === 0) {
      this.#metrics.limitHits.inc({ limit: "savedRecordings" });
      await earlier;
      return undefined;
    }
    this.#savesLeft--;
    const match = room.match > 1 ? `-match${room.match}` : "";
    const file = resolve(recordingsDir, `${fileTimestamp()}-${room.code}${match}${suffix}.tpr`);
    const bytes = record();
    await earlier;
    await makeFolder(recordingsDir);
    await writeFile(file, bytes);
    return file;
  }
}

/** Describes a desync. The peer's text is quoted, so that it cannot pass for anything else in a log. */
export function describeDesync(
  room: Room,
  { seat, tick, explanation, recordingFile }: Parameters<NonNullable<ReporterOptions["onDesync"]>>[1],
): string {
  const who = seat === null ? "a spectator" : `seat ${seat}`;
  const recording = recordingFile === undefined ? "" : ` Recording: ${recordingFile}`;
  return `In room ${room.code}, ${who} desynced at tick ${tick} and was repaired: ${JSON.stringify(explanation)}.${recording}`;
}

/** Calls `run`, and `onThrow` if it throws or rejects. Returns a promise only if one of them has more to do. */
function guarded(
  run: () => unknown,
  onThrow: (error: unknown) => Promise<void> | undefined,
): Promise<void> | undefined {
  try {
    const result = run() as Partial<PromiseLike<unknown>> | null | undefined;
    // A database's query builder is no Promise, and starts only when its `then` is called.
    return typeof result?.then === "function" ? Promise.resolve(result).then(() => {}, onThrow) : undefined;
  } catch (error) {
    return onThrow(error);
  }
}
