import { UsageError } from "../../node/usage-error.js";
import { type ExceededLimit, type Heartbeat, startWatchdog } from "../../node/watchdog.js";
import { threadMeter } from "../../node/work-clock.js";
import { describeThrown } from "../../simulate/call.js";
import { EXISTING_LOOP_FACTOR } from "../faults/endless-loop.js";
import type { ThreadLimits } from "./limits.js";
import { LostJob } from "./lost-job.js";
import { retire, takeSpare } from "./spare-threads.js";
import { type SharedBundle, Status, type TaskName, unpackError } from "./task.js";
import { HEAP_MB, TaskThread, type ThreadEnd } from "./task-thread.js";

const CLOSED = "The pool is closed.";

/** A silent task counts as slow if a loop of its came closer to its bound within this long. */
const RECENT_PROGRESS_MS = 1000;

/** How a task is run: as it is, with guards in its loops, or as it is but with more time for one tick. */
export type Attempt = "plain" | "guarded" | "patient";

/** How many threads of this process have a task. */
let busyThreads = 0;

/** One worker thread under a watchdog. The thread is replaced when it is lost, and before much can build up in it. */
export class WatchedThread {
  readonly #bundle: SharedBundle;
  readonly #limits: ThreadLimits;
  #status = createStatus();
  #thread: TaskThread | undefined;
  #stopping: Promise<void> | undefined;
  #isBusy = false;
  #isClosed = false;

  constructor(bundle: SharedBundle, limits: ThreadLimits) {
    this.#bundle = bundle;
    const longerGuardMs = bundle.isExisting ? (EXISTING_LOOP_FACTOR - 1) * limits.guardMs : 0;
    this.#limits = { ...limits, giveUpMs: limits.giveUpMs + longerGuardMs };
  }

  /** Runs one task, and throws what the task throws. Call it again only when that task has ended. */
  async run<Result>(name: TaskName, work: unknown, attempt: Attempt): Promise<Result | LostJob> {
    if (this.#isWorn) await this.#stop();
    if (this.#isClosed) throw new Error(CLOSED);
    this.#thread ??= takeSpare() ?? new TaskThread();
    const thread = this.#thread;
    let exceeded: ExceededLimit | undefined;
    this.#status = createStatus();
    this.#isBusy = true;
    busyThreads++;
    const stopWatching = this.#watch(name, attempt, (limit) => {
      exceeded = limit;
      void this.#stop();
    });
    const guardMs = attempt === "guarded" ? this.#limits.guardMs : null;
    const outcome = await thread
      .run({ name, bundle: this.#bundle, work, guardMs, status: this.#status })
      .finally(() => {
        stopWatching();
        this.#isBusy = false;
        busyThreads--;
      });
    if (outcome.type === "task-result") return outcome.result as Result;
    if (outcome.type === "task-error") throw unpackError(outcome.error);

    await this.#stop();
    const { beats, tick } = this.#heartbeat();
    if (exceeded !== undefined) return this.#lostAtLimit(exceeded, name, attempt, tick);
    if (outcome.type === "terminated") throw new Error(CLOSED);
    // A thread that died before this task began was ended by something that an earlier task left behind.
    if (beats === 0 && thread.tasks > 1) return this.run(name, work, attempt);
    if (beats === 0 && outcome.type === "crashed" && !isOutOfMemory(outcome.error)) throw outcome.error;
    return new LostJob("threw", describeEnd(outcome), tick);
  }

  close(): Promise<void> {
    this.#isClosed = true;
    const thread = this.#thread;
    if (thread === undefined || this.#isBusy || this.#isWorn) return this.#stop();
    this.#thread = undefined;
    return retire(thread);
  }

  get #isWorn(): boolean {
    const { tasks, heapMb } = this.#limits;
    return (this.#thread?.tasks ?? 0) >= tasks || Atomics.load(this.#status, Status.heapMb) >= heapMb;
  }

  async #stop(): Promise<void> {
    if (this.#thread !== undefined) this.#stopping = this.#thread.terminate();
    this.#thread = undefined;
    await this.#stopping;
  }

  #heartbeat(): Heartbeat {
    return { beats: Atomics.load(this.#status, Status.beats), tick: Atomics.load(this.#status, Status.tick) };
  }

  #watch(name: TaskName, attempt: Attempt, onExceeded: (limit: ExceededLimit) => void): () => void {
    const { startMs, suspectMs, giveUpMs, patientMs, matchMs, msPerTick, slowdown, inspectMs } = this.#limits;
    const totalMs = {
      play: (tick: number) => matchMs + (this.#bundle.isExisting ? slowdown : msPerTick) * tick,
      // Shrinking keeps to a time budget of its own.
      investigate: undefined,
      inspect: () => inspectMs,
    }[name];
    const silenceMs = { plain: suspectMs, guarded: giveUpMs, patient: patientMs }[attempt];
    // A server that is slow to start is not run again with guards, under which it would be several times slower.
    const firstSilenceMs =
      this.#bundle.isExisting && attempt === "plain" ? EXISTING_LOOP_FACTOR * suspectMs : silenceMs;
    const status = this.#status;
    const timer = {
      meter: threadMeter(
        () => Atomics.load(status, Status.threadId),
        () => busyThreads,
      ),
      onWorked: (workedMs: number) => Atomics.store(status, Status.workedMs, workedMs),
    };
    return startWatchdog(() => this.#heartbeat(), { startMs, silenceMs, firstSilenceMs, totalMs }, onExceeded, timer);
  }

  #lostAtLimit(limit: ExceededLimit, name: TaskName, attempt: Attempt, tick: number): LostJob {
    const { startMs, giveUpMs, patientMs, msPerTick, slowdown, inspectMs } = this.#limits;
    if (limit === "start") {
      const fix = "Use fewer --workers, or install tickproof again.";
      throw new UsageError(`A worker thread did not start in ${startMs / 1000} s. ${fix}`);
    }
    if (limit === "silence") {
      const progressMs = Atomics.load(this.#status, Status.progressMs);
      const isNearing =
        progressMs > 0 && Atomics.load(this.#status, Status.workedMs) - progressMs <= RECENT_PROGRESS_MS;
      if (attempt !== "patient" && !isNearing) return LostJob.silent(giveUpMs, tick);
      const message = `The match is too slow to finish: one tick took over ${patientMs / 1000} s of CPU time.`;
      return new LostJob("slow", message, tick);
    }
    const pace = this.#bundle.isExisting
      ? `it needed more than ${slowdown} s of CPU time for each simulated second`
      : `its ticks took more than ${msPerTick} ms of CPU time each`;
    const message =
      name === "play" ? `The match is too slow to finish: ${pace}.` : `It took over ${inspectMs / 1000} s.`;
    return new LostJob("slow", message, tick, true);
  }
}

function createStatus(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT * Object.keys(Status).length));
}

function isOutOfMemory(error: unknown): boolean {
  return (error as NodeJS.ErrnoException | undefined)?.code === "ERR_WORKER_OUT_OF_MEMORY";
}

function describeEnd(end: Exclude<ThreadEnd, { type: "terminated" }>): string {
  if (end.type === "exited") return `The project ended its thread with status ${end.status}, as process.exit() does.`;
  if (isOutOfMemory(end.error)) return `The match filled ${HEAP_MB} MB of memory.`;
  return `The project ended its thread with an error that nothing caught (${describeThrown(end.error)}).`;
}
