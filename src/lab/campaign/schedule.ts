// Decides which match is played next. Each cell takes its results in the order of their numbers, whether they come
// from the folder, a thread or another machine, so nothing in a report depends on how a campaign was carried out.

import { setImmediate as nextTurn } from "node:timers/promises";
import { UsageError } from "../../node/usage-error.js";
import { isInShard, type Shard } from "../plan/campaign-limits.js";
import { isWorkerLoss } from "../results/fault.js";
import type { MatchResult } from "../results/match-result.js";
import type { MatchSpec } from "../results/match-spec.js";
import type { MatchRunner } from "../results/playable.js";
import type { Results } from "./results.js";

/** A cell is given up after this many matches in a row that hung, ended their worker or never began. */
export const MAX_BARREN_MATCHES = 10;
/** How many results of a cell may wait for an earlier one, beyond the runner's slots. */
const WINDOW_MATCHES = 64;
/** While a long campaign is being read, timers get to run this often. */
const YIELD_MS = 50;
/** When the time is up, the matches that have begun get this long to end. */
const GRACE_MS = 30_000;

/** One cell, as the schedule sees it. */
export interface CellPlan {
  /** Its matches are numbered from 0 to below this. */
  readonly limit: number;
  /**
   * The most results that the cell can still use. Playing no more than that at once keeps a run the same at any speed.
   */
  readonly wanted: number;
  specAt(index: number): MatchSpec;
  add(spec: MatchSpec, result: MatchResult, index: number): void;
}

export interface ScheduleSetup {
  readonly results: Results;
  /** Plays the missing matches. Without it, only saved results count. */
  readonly runner: MatchRunner | undefined;
  readonly shard: Shard | null;
  /** When to stop starting matches, by `performance.now()`. */
  readonly deadlineMs: number;
  readonly save: (series: string, index: number, seed: number, result: MatchResult) => void;
  readonly onAdded: (result: MatchResult, wasSaved: boolean) => void;
}

interface QueuedMatch {
  readonly index: number;
  readonly spec: MatchSpec;
  /** Undefined while the match runs, and null if it was given up on. */
  result: MatchResult | null | undefined;
  readonly wasSaved: boolean;
}

interface CellQueue {
  readonly cell: number;
  readonly plan: CellPlan;
  readonly matches: QueuedMatch[];
  next: number;
  running: number;
  busyMs: number;
  barren: number;
  /** Whether it lacks a match that was this run's to play. */
  isShort: boolean;
}

/** Takes a campaign's cells through their matches. */
export class Schedule {
  readonly #setup: ScheduleSetup;
  readonly #queues: readonly CellQueue[];
  #running = 0;
  #isOver = false;
  #failure: { readonly error: unknown } | undefined;
  #wake = (): void => {};

  constructor(cells: readonly CellPlan[], setup: ScheduleSetup) {
    this.#setup = setup;
    const blank = { next: 0, running: 0, busyMs: 0, barren: 0, isShort: false };
    this.#queues = cells.map((plan, cell) => ({ cell, plan, matches: [], ...blank }));
    if (setup.runner !== undefined) setup.runner.onRoom = () => this.#wake();
  }

  /** Whether every match that was this run's is in. */
  get isComplete(): boolean {
    return this.#queues.every(({ isShort }) => !isShort);
  }

  /** About how many matches are still to come, if all that are needed qualify. */
  get remaining(): number {
    const share = this.#setup.shard?.count ?? 1;
    const of = (queue: CellQueue): number =>
      Math.min(queue.plan.wanted, queue.matches.length + Math.floor((queue.plan.limit - queue.next) / share));
    return this.#queues.reduce((sum, queue) => sum + (this.isBarren(queue.cell) ? 0 : of(queue)), 0);
  }

  /** Whether a cell was given up. */
  isBarren(cell: number): boolean {
    return (this.#queues[cell] as CellQueue).barren >= MAX_BARREN_MATCHES;
  }

  async run(): Promise<void> {
    const { deadlineMs } = this.#setup;
    const clock = setInterval(() => this.#wake(), 1000);
    try {
      for (;;) {
        for (const queue of this.#queues) while (!this.#catchUp(queue)) await nextTurn();
        const started = this.#fill();
        if (this.#failure !== undefined) throw this.#failure.error;
        if (started || this.#queues.some(({ matches }) => matches[0]?.result !== undefined)) continue;
        if (this.#running === 0 && !this.#queues.some((queue) => this.#hasRoom(queue))) return;
        if (performance.now() > deadlineMs + GRACE_MS) this.#abandon();
        else await new Promise<void>((resolve) => (this.#wake = resolve));
      }
    } finally {
      this.#isOver = true;
      clearInterval(clock);
    }
  }

  /** Adds the results whose turn has come, up to the next match that must be played. False if it only paused. */
  #catchUp(queue: CellQueue): boolean {
    const { results, shard, runner, deadlineMs } = this.#setup;
    const { plan, matches, cell } = queue;
    for (const untilMs = performance.now() + YIELD_MS; performance.now() < untilMs; ) {
      while (matches[0]?.result !== undefined) this.#add(queue, matches.shift() as QueuedMatch);
      if (!this.#hasRoom(queue)) return true;
      const index = queue.next;
      const result = results.read(String(cell), index, () => plan.specAt(index).seed);
      if (result !== undefined) matches.push({ index, spec: plan.specAt(index), result, wasSaved: true });
      else if (isInShard(shard, cell, index)) {
        if (runner !== undefined && performance.now() < deadlineMs) return true;
        queue.isShort = true;
        if (index >= results.endOf(String(cell))) queue.next = plan.limit;
      }
      queue.next = Math.min(plan.limit, queue.next + 1);
    }
    return false;
  }

  #hasRoom({ cell, plan, matches, next }: CellQueue): boolean {
    const room = Math.min(plan.wanted, WINDOW_MATCHES + (this.#setup.runner?.slots ?? 0));
    return next < plan.limit && matches.length < room && !this.isBarren(cell);
  }

  /**
   * Starts a match, if there is room for one. The cell that has had least gets it, so a stuck one starves no other. Of
   * equals the last does: the harshest networks are listed last, and code compiled for them serves the others too.
   */
  #fill(): boolean {
    const { runner, deadlineMs } = this.#setup;
    if (runner === undefined || this.#running >= runner.slots || performance.now() >= deadlineMs) return false;
    let best: CellQueue | undefined;
    for (const queue of this.#queues) {
      if (
        this.#hasRoom(queue) &&
        (best === undefined || (queue.running - best.running || queue.busyMs - best.busyMs) <= 0)
      )
        best = queue;
    }
    if (best === undefined) return false;
    if (this.#isToPlay(best)) void this.#play(best, runner);
    return true;
  }

  /** A match that ended while an earlier cell was being read may have moved this one on to a saved match. */
  #isToPlay({ cell, plan, next }: CellQueue): boolean {
    const { results, shard } = this.#setup;
    return isInShard(shard, cell, next) && results.read(String(cell), next, () => plan.specAt(next).seed) === undefined;
  }

  async #play(queue: CellQueue, runner: MatchRunner): Promise<void> {
    const index = queue.next++;
    const match: QueuedMatch = { index, spec: queue.plan.specAt(index), result: undefined, wasSaved: false };
    const startMs = performance.now();
    queue.matches.push(match);
    queue.running++;
    this.#running++;
    try {
      const result = await runner.play(match.spec);
      if (this.#isOver || match.result === null) return;
      this.#setup.save(String(queue.cell), index, match.spec.seed, result);
      match.result = result;
      queue.busyMs += performance.now() - startMs;
      queue.running--;
      this.#running--;
    } catch (error) {
      this.#failure ??= { error };
    } finally {
      this.#wake();
    }
  }

  #abandon(): void {
    for (const queue of this.#queues) for (const match of queue.matches) match.result ??= null;
    this.#running = 0;
  }

  #add(queue: CellQueue, { index, spec, result, wasSaved }: QueuedMatch): void {
    if (this.isBarren(queue.cell)) return;
    if (result == null) {
      queue.isShort = true;
      return;
    }
    try {
      queue.plan.add(spec, result, index);
      queue.barren = isBarren(result) ? queue.barren + 1 : 0;
    } catch (error) {
      if (!wasSaved) throw error;
      const where = `match ${index} of cell ${queue.cell}`;
      throw new UsageError(
        `The saved result of ${where} is not one that tickproof wrote. Remove results/${queue.cell}.*.`,
      );
    }
    this.#setup.onAdded(result, wasSaved);
  }
}

function isBarren({ ticks, faults }: MatchResult): boolean {
  return ticks === 0 || faults.some((fault) => fault.kind === "hung" || isWorkerLoss(fault));
}
