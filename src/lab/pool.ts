import { Piscina } from "piscina";
import { describeThrown } from "../game/call.js";
import { GUARD_LIMIT_MS } from "./investigate/endless-loop.js";
import type { Investigation } from "./investigate/investigate.js";
import type { ShrinkOptions, Sighting } from "./investigate/shrink.js";
import { lostMatch } from "./match/lost-match.js";
import type { MatchResult } from "./match/run-match.js";
import type { MatchSpec } from "./match/spec.js";
import type { Bundle } from "./project/bundle.js";
import type { Task } from "./worker.js";

/** A worker cannot run TypeScript, so this names the built file, from src/ and dist/ alike. */
const WORKER = new URL("../../dist/lab/worker.js", import.meta.url);

/** A match with no tick for this long is played again with guards in its loops, which has the last word. */
const SUSPECT_MS = 2000;
/** What no guard ends, such as a regular expression that backtracks for ever, is given up on after this long. */
const GIVE_UP_MS = GUARD_LIMIT_MS + 5000;
const WATCH_MS = 250;
/** A rule that fills the memory ends its own worker, and not the process. */
const WORKER_HEAP_MB = 2048;
/** Piscina first tries to `require` the worker. Node 20 aborts the process if a thread is ended while that links it. */
const NO_REQUIRED_MODULES = "--no-experimental-require-module";

/** A task whose worker stopped answering, or died. */
class Lost {
  constructor(
    readonly tick: number,
    /** Undefined if the watchdog ended it. */
    readonly death: string | undefined,
  ) {}
}

/** Worker threads that play matches of one project, under a watchdog. */
export class MatchPool {
  readonly #pool: Piscina;
  /** Once one match has hung, others will, and need not each wait for the watchdog. */
  #guard = false;
  readonly #waiting: (() => void)[] = [];
  #free: number;

  constructor(bundle: Bundle, workers: number) {
    this.#free = 2 * workers;
    this.#pool = new Piscina({
      filename: WORKER.href,
      workerData: bundle,
      minThreads: workers,
      maxThreads: workers,
      execArgv: process.allowedNodeEnvironmentFlags.has(NO_REQUIRED_MODULES) ? [NO_REQUIRED_MODULES] : [],
      resourceLimits: { maxOldGenerationSizeMb: WORKER_HEAP_MB },
    });
    // A worker that dies between tasks is replaced. One that dies in a task fails that task, where it is dealt with.
    this.#pool.on("error", () => undefined);
  }

  /** Plays a match. One that never ends, or that ends its worker, comes back as a result with that fault. */
  async play(spec: MatchSpec): Promise<MatchResult> {
    const result = await this.#run<MatchResult>("default", spec);
    if (!(result instanceof Lost)) return result;
    const { tick, death } = result;
    const kind = death === undefined ? "hung" : "threw";
    const message =
      death ?? `Nothing returned for ${GIVE_UP_MS / 1000} s, in something other than a loop of the project's.`;
    return lostMatch(kind, message, tick);
  }

  /** Shrinks, locates and records a fault. Where that cannot be done, the sighting comes back as it was. */
  async investigate(sighting: Sighting, options: ShrinkOptions): Promise<Investigation> {
    const hopeless = sighting.fault.key.endsWith(" worker");
    const result = hopeless ? undefined : await this.#run<Investigation>("examine", { sighting, options });
    return result === undefined || result instanceof Lost ? { ...sighting, recording: null } : result;
  }

  close(): Promise<void> {
    return this.#pool.destroy();
  }

  async #run<Result>(name: string, work: unknown): Promise<Result | Lost> {
    // A task is handed over only shortly before its turn, so that it is guarded if a hang has been seen by then.
    if (this.#free === 0) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    else this.#free--;
    try {
      const guard = this.#guard;
      const result = await this.#watch<Result>(name, work, guard);
      if (guard || !(result instanceof Lost)) return result;
      this.#guard = true;
      return await this.#watch<Result>(name, work, true);
    } finally {
      const next = this.#waiting.shift();
      if (next === undefined) this.#free++;
      else next();
    }
  }

  async #watch<Result>(name: string, work: unknown, guard: boolean): Promise<Result | Lost> {
    const pulse = new Int32Array(new SharedArrayBuffer(8));
    const abort = new AbortController();
    let [beats, silentMs] = [0, 0];
    // Counted in the watchdog's own turns, so that a machine that sleeps wakes to no false alarm.
    const watchdog = setInterval(() => {
      const now = Atomics.load(pulse, 0);
      silentMs = now === beats && now > 0 ? silentMs + WATCH_MS : 0;
      beats = now;
      if (silentMs >= (guard ? GIVE_UP_MS : SUSPECT_MS)) abort.abort();
    }, WATCH_MS);
    try {
      return await this.#pool.run({ work, guard, pulse } satisfies Task<unknown>, { name, signal: abort.signal });
    } catch (error) {
      const tick = Atomics.load(pulse, 1);
      if (abort.signal.aborted) return new Lost(tick, undefined);
      const { code, message } = error as NodeJS.ErrnoException;
      if (code === "ERR_WORKER_OUT_OF_MEMORY")
        return new Lost(tick, `The match filled ${WORKER_HEAP_MB} MB of memory.`);
      if (/^worker exited/.test(message))
        return new Lost(tick, `The project ended its thread (${describeThrown(error)}).`);
      throw error;
    } finally {
      clearInterval(watchdog);
    }
  }
}
