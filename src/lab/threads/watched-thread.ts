import { pathToFileURL } from "node:url";
import { Piscina } from "piscina";
import { packageFile } from "../../node/package.js";
import { UsageError } from "../../node/usage-error.js";
import { describeThrown } from "../../simulate/call.js";
import { GUARD_LIMIT_MS } from "../faults/endless-loop.js";
import { retire, type Thread, takeSpare } from "./spare-threads.js";
import { Pulse, type SharedBundle, type Task } from "./task.js";

const WORKER = pathToFileURL(packageFile("dist/lab/worker.js"));

/** A match with no tick for this long is played again with guards in its loops, which has the last word. */
const SUSPECT_MS = 2000;
/** What no guard ends, such as a regular expression that backtracks for ever, is given up on after this long. */
const GIVE_UP_MS = GUARD_LIMIT_MS + 5000;
const WATCH_MS = 250;
/** Several times what a project may take to load, for a machine that starts many threads at once. */
const LOAD_LIMIT_MS = 90_000;
const NEVER_LOADED = `A worker thread did not start in ${LOAD_LIMIT_MS / 1000} s. Use fewer --workers, or install tickproof again.`;
/** A rule that fills the memory ends its own worker, and not the process. */
const HEAP_MB = 2048;
/** Piscina first tries to `require` the worker. Node 20 aborts the process if a thread is ended while that links it. */
const NO_REQUIRED_MODULES = "--no-experimental-require-module";

export interface ThreadLimits {
  /** A thread is replaced after this many tasks, or after one that leaves this much on its heap. */
  readonly tasks: number;
  readonly heapMb: number;
  /** A match is given up once it has taken this long, and `msPerTick` for each tick so far. */
  readonly matchMs: number;
  readonly msPerTick: number;
}

/** A new thread takes a few seconds to warm up, which is under 1% of this many matches of a small game. */
export const THREAD_LIMITS: ThreadLimits = { tasks: 5000, heapMb: HEAP_MB / 4, matchMs: 30_000, msPerTick: 250 };

/** A task whose worker stopped answering, crawled or died. */
export class Lost {
  constructor(
    readonly kind: "hung" | "threw",
    readonly message: string,
    readonly tick: number,
    /** Whether its ticks still came, so that guards in its loops would find nothing. */
    readonly wasMoving = false,
  ) {}
}

/** One worker thread and its watchdog. The thread is replaced now and then, so that nothing builds up in it. */
export class WatchedThread {
  readonly #bundle: SharedBundle;
  readonly #limits: ThreadLimits;
  readonly #pulse = new Int32Array(new SharedArrayBuffer(4 * Object.keys(Pulse).length));
  #thread: Thread | undefined;
  #isBusy = false;
  #isClosed = false;

  constructor(bundle: SharedBundle, limits: ThreadLimits) {
    this.#bundle = bundle;
    this.#limits = limits;
  }

  /** Runs one task. Call it again only when that has ended. */
  async run<Result>(name: string, work: unknown, guard: boolean): Promise<Result | Lost> {
    if (this.#isWorn) await this.#stop();
    if (this.#isClosed) throw new Error("The pool is closed.");
    this.#thread ??= takeSpare() ?? startThread();
    this.#thread.tasks++;
    const pulse = this.#pulse.fill(0);
    const task: Task<unknown> = { bundle: this.#bundle, work, guard, pulse };
    const abort = new AbortController();
    const watchdog = this.#watch(abort, guard, name === "default");
    this.#isBusy = true;
    try {
      return await this.#thread.worker.run(task, { name, signal: abort.signal });
    } catch (error) {
      const lost: unknown = abort.signal.aborted
        ? abort.signal.reason
        : deathOf(error, Atomics.load(pulse, Pulse.tick));
      await this.#stop();
      if (lost instanceof Lost) return lost;
      throw lost ?? error;
    } finally {
      this.#isBusy = false;
      clearInterval(watchdog);
    }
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
    return (this.#thread?.tasks ?? 0) >= tasks || Atomics.load(this.#pulse, Pulse.heapMb) >= heapMb;
  }

  async #stop(): Promise<void> {
    const thread = this.#thread;
    this.#thread = undefined;
    await thread?.worker.destroy();
  }

  /** Time is counted in the watchdog's own turns, so that a machine that sleeps wakes to no false alarm. */
  #watch(abort: AbortController, guard: boolean, isMatch: boolean): NodeJS.Timeout {
    const { matchMs, msPerTick } = this.#limits;
    let [beats, silentMs, busyMs, loadingMs] = [0, 0, 0, 0];
    return setInterval(() => {
      const [now, tick] = [Atomics.load(this.#pulse, Pulse.beats), Atomics.load(this.#pulse, Pulse.tick)];
      if (now === 0) {
        loadingMs += WATCH_MS;
        // Piscina keeps a task for ever if its thread dies before it is ready.
        if (loadingMs >= LOAD_LIMIT_MS) abort.abort(new UsageError(NEVER_LOADED));
        return;
      }
      silentMs = now === beats ? silentMs + WATCH_MS : 0;
      busyMs += WATCH_MS;
      beats = now;
      if (silentMs >= (guard ? GIVE_UP_MS : SUSPECT_MS)) {
        const message = `Nothing returned for ${GIVE_UP_MS / 1000} s, in something other than a loop of the project's.`;
        abort.abort(new Lost("hung", message, tick));
      } else if (isMatch && busyMs > matchMs + msPerTick * tick) {
        abort.abort(new Lost("hung", `The match crawled: its ticks took more than ${msPerTick} ms each.`, tick, true));
      }
    }, WATCH_MS);
  }
}

function startThread(): Thread {
  const worker = new Piscina({
    filename: WORKER.href,
    minThreads: 0,
    maxThreads: 1,
    idleTimeout: Number.POSITIVE_INFINITY,
    execArgv: process.allowedNodeEnvironmentFlags.has(NO_REQUIRED_MODULES) ? [NO_REQUIRED_MODULES] : [],
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
  });
  // A worker that dies between tasks is replaced. One that dies in a task fails that task, where it is dealt with.
  worker.on("error", () => undefined);
  return { worker, tasks: 0 };
}

function deathOf(error: unknown, tick: number): Lost | undefined {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code === "ERR_WORKER_OUT_OF_MEMORY") return new Lost("threw", `The match filled ${HEAP_MB} MB of memory.`, tick);
  if (!/^worker exited/.test(message)) return undefined;
  return new Lost("threw", `The project ended its thread (${describeThrown(error)}).`, tick);
}
