import type { ProjectCode } from "../../project/bundle.js";
import type { MatchResult } from "../results/match-result.js";
import { lostMatch } from "../results/match-result.js";
import type { MatchSpec } from "../results/match-spec.js";
import type { Investigation, ShrinkOptions, Sighting } from "../results/playable.js";
import { shareBundle } from "./task.js";
import { Lost, THREAD_LIMITS, type ThreadLimits, WatchedThread } from "./watched-thread.js";

/** Worker threads that play matches of one project, under a watchdog. Each starts when it is first needed. */
export class MatchPool {
  /** One match more than there are threads, so that a thread need not wait for its last result to be saved. */
  readonly slots: number;
  readonly #threads: readonly WatchedThread[];
  readonly #idle: WatchedThread[];
  readonly #waiting: ((thread: WatchedThread) => void)[] = [];
  /** Once one match has hung, others will, and need not each wait for the watchdog. */
  #guard = false;

  constructor(bundle: ProjectCode, workers: number, limits: ThreadLimits = THREAD_LIMITS) {
    this.slots = workers + 1;
    const shared = shareBundle(bundle);
    this.#threads = Array.from({ length: workers }, () => new WatchedThread(shared, limits));
    this.#idle = [...this.#threads];
  }

  /** Plays a match. One that never ends, or that ends its worker, comes back as a result with that fault. */
  async play(spec: MatchSpec): Promise<MatchResult> {
    const result = await this.run<MatchResult>("default", spec);
    return result instanceof Lost ? lostMatch(result.kind, result.message, result.tick) : result;
  }

  /** Shrinks, locates and records a fault. Where that cannot be done, the sighting comes back as it was. */
  async investigate(sighting: Sighting, options: ShrinkOptions): Promise<Investigation> {
    const hopeless = sighting.fault.key.endsWith(" worker");
    const result = hopeless ? undefined : await this.run<Investigation>("examine", { sighting, options });
    return result === undefined || result instanceof Lost ? { ...sighting, recording: null } : result;
  }

  async close(): Promise<void> {
    await Promise.all(this.#threads.map((thread) => thread.close()));
  }

  /** Calls one of the functions that the worker exports. */
  async run<Result>(name: string, work: unknown): Promise<Result | Lost> {
    const thread = this.#idle.pop() ?? (await new Promise<WatchedThread>((resolve) => this.#waiting.push(resolve)));
    try {
      const guard = this.#guard;
      const result = await thread.run<Result>(name, work, guard);
      if (guard || !(result instanceof Lost) || result.wasMoving) return result;
      this.#guard = true;
      return await thread.run<Result>(name, work, true);
    } finally {
      const next = this.#waiting.shift();
      if (next === undefined) this.#idle.push(thread);
      else next(thread);
    }
  }
}
