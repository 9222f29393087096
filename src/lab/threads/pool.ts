import type { ProjectCode } from "../../project/bundle.js";
import { isWorkerLoss } from "../results/fault.js";
import type { MatchResult } from "../results/match-result.js";
import { lostMatch } from "../results/match-result.js";
import type { MatchSpec } from "../results/match-spec.js";
import type { Investigation, ShrinkOptions, Sighting } from "../results/playable.js";
import { threadLimits } from "./limits.js";
import { LostJob } from "./lost-job.js";
import { shareBundle, type TaskName } from "./task.js";
import { WatchedThread } from "./watched-thread.js";

/** Worker threads that play matches of one project, under a watchdog. Each thread starts when it is first needed. */
export class MatchPool {
  /** One match more than there are threads, so that a thread need not wait for its last result to be saved. */
  readonly slots: number;
  readonly #threads: readonly WatchedThread[];
  readonly #idle: WatchedThread[];
  readonly #waiting: ((thread: WatchedThread) => void)[] = [];
  /** Whether tasks start with guards in their loops. After one has hung, the others need not each wait for the watchdog. */
  #guard = false;
  /** The lines of the loops that a guard stopped in a match that had stalled without guards. */
  readonly #endless = new Set<string | undefined>();

  constructor(bundle: ProjectCode, workers: number) {
    this.slots = workers + 1;
    const shared = shareBundle(bundle);
    this.#threads = Array.from({ length: workers }, () => new WatchedThread(shared, threadLimits()));
    this.#idle = [...this.#threads];
  }

  /** Plays a match. One that never ends, or that ends its worker, comes back as a result with that fault. */
  async play(spec: MatchSpec): Promise<MatchResult> {
    const result = await this.run<MatchResult>("play", spec);
    return result instanceof LostJob ? lostMatch(result.kind, result.message, result.tick) : result;
  }

  /** Shrinks, locates and records a fault. Where that cannot be done, the sighting comes back as it was. */
  async investigate(sighting: Sighting, options: ShrinkOptions): Promise<Investigation> {
    const result = isWorkerLoss(sighting.fault)
      ? undefined
      : await this.run<Investigation>("investigate", { sighting, options });
    return result === undefined || result instanceof LostJob ? { ...sighting, recording: null } : result;
  }

  async close(): Promise<void> {
    await Promise.all(this.#threads.map((thread) => thread.close()));
  }

  /** Runs a task on the next free thread. */
  async run<Result>(name: TaskName, work: unknown): Promise<Result | LostJob> {
    const thread = this.#idle.pop() ?? (await new Promise<WatchedThread>((resolve) => this.#waiting.push(resolve)));
    try {
      return await this.#attempt<Result>(thread, name, work);
    } finally {
      const next = this.#waiting.shift();
      if (next === undefined) this.#idle.push(thread);
      else next(thread);
    }
  }

  /** A task that stalls is run again with guards. If they show only a long loop that will end, it gets the time for that. */
  async #attempt<Result>(thread: WatchedThread, name: TaskName, work: unknown): Promise<Result | LostJob> {
    const hasStalled = (result: unknown): result is LostJob => result instanceof LostJob && !result.wasTicking;
    const stoppedLoops = (result: unknown): (string | undefined)[] =>
      name !== "play" || result instanceof LostJob
        ? []
        : (result as MatchResult).faults.filter(({ kind }) => kind === "hung").map(({ site }) => site?.site);

    let result = this.#guard ? await thread.run<Result>(name, work, "guarded") : undefined;
    // Guards slow a match down, so they alone do not show that a loop is endless, or that a match is too slow.
    const isUnproven =
      (result instanceof LostJob && result.wasTicking) ||
      (result !== undefined && stoppedLoops(result).some((site) => !this.#endless.has(site)));
    if (result === undefined || isUnproven) {
      const plain = await thread.run<Result>(name, work, "plain");
      if (!hasStalled(plain)) return plain;
      this.#guard = true;
      result ??= await thread.run<Result>(name, work, "guarded");
      for (const site of stoppedLoops(result)) this.#endless.add(site);
    }
    return result instanceof LostJob && result.kind === "slow" ? thread.run<Result>(name, work, "patient") : result;
  }
}
