import { UsageError } from "../../node/usage-error.js";
import { type ExceededLimit, type Heartbeat, startWatchdog } from "../../node/watchdog.js";
import { describeThrown } from "../../simulate/call.js";
import { EXISTING_LOOP_FACTOR } from "../faults/endless-loop.js";
import type { ThreadLimits } from "./limits.js";
import { LostJob } from "./lost-job.js";
import { retire, takeSpare } from "./spare-threads.js";
import { type SharedBundle, Status, type TaskName, unpackError } from "./task.js";
import { HEAP_MB, TaskThread, type ThreadEnd } from "./task-thread.js";

const CLOSED = "The pool is closed.";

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
  async run<Result>(name: TaskName, work: unknown, guard: boolean): Promise<Result | LostJob> {
    if (this.#isWorn) await this.#stop();
    if (this.#isClosed) throw new Error(CLOSED);
    this.#thread ??= takeSpare() ?? new TaskThread();
    const thread = this.#thread;
    let exceeded: ExceededLimit | undefined;
    this.#status = createStatus();
    this.#isBusy = true;
    const stopWatching = this.#watch(name, guard, (limit) => {
      exceeded = limit;
      void this.#stop();
    });
    const guardMs = guard ? this.#limits.guardMs : null;
    const outcome = await thread
      .run({ name, bundle: this.#bundle, work, guardMs, status: this.#status })
      .finally(() => {
        stopWatching();
        this.#isBusy = false;
      });
    if (outcome.type === "task-result") return outcome.result as Result;
    if (outcome.type === "task-error") throw unpackError(outcome.error);

    await this.#stop();
    const { beats, tick } = this.#heartbeat();
    if (exceeded !== undefined) return this.#lostAtLimit(exceeded, name, tick);
    if (outcome.type === "terminated") throw new Error(CLOSED);
    // A thread that died before this task began was ended by something that an earlier task left behind.
    if (beats === 0 && thread.tasks > 1) return this.run(name, work, guard);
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

  #watch(name: TaskName, guard: boolean, onExceeded: (limit: ExceededLimit) => void): () => void {
    const { startMs, suspectMs, giveUpMs, matchMs, msPerTick, slowdown, inspectMs } = this.#limits;
    const totalMs = {
      play: (tick: number) => matchMs + (this.#bundle.isExisting ? slowdown : msPerTick) * tick,
      // Shrinking keeps to a time budget of its own.
      investigate: undefined,
      inspect: () => inspectMs,
    }[name];
    const silenceMs = guard ? giveUpMs : suspectMs;
    // A server that is slow to start is not run again with guards, under which it would be several times slower.
    const firstSilenceMs = this.#bundle.isExisting && !guard ? EXISTING_LOOP_FACTOR * suspectMs : silenceMs;
    return startWatchdog(() => this.#heartbeat(), { startMs, silenceMs, firstSilenceMs, totalMs }, onExceeded);
  }

  #lostAtLimit(limit: ExceededLimit, name: TaskName, tick: number): LostJob {
    const { startMs, giveUpMs, msPerTick, slowdown, inspectMs } = this.#limits;
    if (limit === "start") {
      const fix = "Use fewer --workers, or install tickproof again.";
      throw new UsageError(`A worker thread did not start in ${startMs / 1000} s. ${fix}`);
    }
    if (limit === "silence") return LostJob.silent(giveUpMs, tick);
    const pace = this.#bundle.isExisting
      ? `it ran more than ${slowdown} times slower than real time`
      : `its ticks took more than ${msPerTick} ms each`;
    const message = name === "play" ? `The match crawled: ${pace}.` : `It took over ${inspectMs / 1000} s.`;
    return new LostJob("hung", message, tick, true);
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
