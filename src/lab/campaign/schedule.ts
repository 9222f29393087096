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
/** How many results of a cell may wait for an earlier one, beyond those that the players have room for. */
const WINDOW_MATCHES = 64;
/** Reading a long campaign lets timers run this often. */
const BREATH_MS = 50;
/** When the time is up, the matches that have begun get this long to end. */
const GRACE_MS = 30_000;

/** One cell, as the schedule sees it. */
export interface CellPlan {
  /** Its matches are numbered from 0 to below this. */
  readonly limit: number;
  /** The most that it can still use. Playing no more than that at once keeps a run the same at any speed. */
  readonly wanted: number;
  specAt(index: number): MatchSpec;
  add(spec: MatchSpec, result: MatchResult, index: number): void;
}

export interface ScheduleSetup {
  readonly results: Results;
  /** With none, only what is saved counts. */
  readonly player: MatchRunner | undefined;
  readonly shard: Shard | null;
  /** By `performance.now()`. */
  readonly deadlineMs: number;
  readonly save: (series: string, index: number, seed: number, result: MatchResult) => void;
  readonly onAdded: (result: MatchResult, wasSaved: boolean) => void;
}

interface Turn {
  readonly index: number;
  readonly spec: MatchSpec;
  /** Null for one that was given up on. */
  result: MatchResult | null | undefined;
  readonly wasSaved: boolean;
}

interface CellQueue {
  readonly cell: number;
  readonly series: CellPlan;
  readonly turns: Turn[];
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
  readonly #lanes: readonly CellQueue[];
  #running = 0;
  #isOver = false;
  #failure: { readonly error: unknown } | undefined;
  #wake = (): void => {};

  constructor(cells: readonly CellPlan[], setup: ScheduleSetup) {
    this.#setup = setup;
    const blank = { next: 0, running: 0, busyMs: 0, barren: 0, isShort: false };
    this.#lanes = cells.map((series, cell) => ({ cell, series, turns: [], ...blank }));
    if (setup.player !== undefined) setup.player.onRoom = () => this.#wake();
  }

  /** Whether every match that was this run's is in. */
  get isComplete(): boolean {
    return this.#lanes.every(({ isShort }) => !isShort);
  }

  /** About how many matches are still to come, if all that are needed qualify. */
  get remaining(): number {
    const share = this.#setup.shard?.count ?? 1;
    const of = (lane: CellQueue): number =>
      Math.min(lane.series.wanted, lane.turns.length + Math.floor((lane.series.limit - lane.next) / share));
    return this.#lanes.reduce((sum, lane) => sum + (this.isBarren(lane.cell) ? 0 : of(lane)), 0);
  }

  /** Whether a cell was given up. */
  isBarren(cell: number): boolean {
    return (this.#lanes[cell] as CellQueue).barren >= MAX_BARREN_MATCHES;
  }

  async run(): Promise<void> {
    const { deadlineMs } = this.#setup;
    const clock = setInterval(() => this.#wake(), 1000);
    try {
      for (;;) {
        for (const lane of this.#lanes) while (!this.#catchUp(lane)) await nextTurn();
        const started = this.#fill();
        if (this.#failure !== undefined) throw this.#failure.error;
        if (started || this.#lanes.some(({ turns }) => turns[0]?.result !== undefined)) continue;
        if (this.#running === 0 && !this.#lanes.some((lane) => this.#hasRoom(lane))) return;
        if (performance.now() > deadlineMs + GRACE_MS) this.#abandon();
        else await new Promise<void>((resolve) => (this.#wake = resolve));
      }
    } finally {
      this.#isOver = true;
      clearInterval(clock);
    }
  }

  /** Adds the results whose turn has come, up to the next match that must be played. False if it only paused. */
  #catchUp(lane: CellQueue): boolean {
    const { results, shard, player, deadlineMs } = this.#setup;
    const { series, turns, cell } = lane;
    for (const untilMs = performance.now() + BREATH_MS; performance.now() < untilMs; ) {
      while (turns[0]?.result !== undefined) this.#add(lane, turns.shift() as Turn);
      if (!this.#hasRoom(lane)) return true;
      const index = lane.next;
      const result = results.read(String(cell), index, () => series.specAt(index).seed);
      if (result !== undefined) turns.push({ index, spec: series.specAt(index), result, wasSaved: true });
      else if (isInShard(shard, cell, index)) {
        if (player !== undefined && performance.now() < deadlineMs) return true;
        lane.isShort = true;
        if (index >= results.endOf(String(cell))) lane.next = series.limit;
      }
      lane.next = Math.min(series.limit, lane.next + 1);
    }
    return false;
  }

  #hasRoom({ cell, series, turns, next }: CellQueue): boolean {
    const room = Math.min(series.wanted, WINDOW_MATCHES + (this.#setup.player?.slots ?? 0));
    return next < series.limit && turns.length < room && !this.isBarren(cell);
  }

  /** Starts a match, if there is room for one. The cell that has had least gets it, so a stuck one starves no other. */
  #fill(): boolean {
    const { player, deadlineMs } = this.#setup;
    if (player === undefined || this.#running >= player.slots || performance.now() >= deadlineMs) return false;
    let best: CellQueue | undefined;
    for (const lane of this.#lanes) {
      if (this.#hasRoom(lane) && (best === undefined || (lane.running - best.running || lane.busyMs - best.busyMs) < 0))
        best = lane;
    }
    if (best === undefined) return false;
    if (this.#isToPlay(best)) void this.#play(best, player);
    return true;
  }

  /** A match that ended while an earlier cell was being read may have moved this one on to a saved match. */
  #isToPlay({ cell, series, next }: CellQueue): boolean {
    const { results, shard } = this.#setup;
    return (
      isInShard(shard, cell, next) && results.read(String(cell), next, () => series.specAt(next).seed) === undefined
    );
  }

  async #play(lane: CellQueue, player: MatchRunner): Promise<void> {
    const index = lane.next++;
    const turn: Turn = { index, spec: lane.series.specAt(index), result: undefined, wasSaved: false };
    const startMs = performance.now();
    lane.turns.push(turn);
    lane.running++;
    this.#running++;
    try {
      const result = await player.play(turn.spec);
      if (this.#isOver || turn.result === null) return;
      this.#setup.save(String(lane.cell), index, turn.spec.seed, result);
      turn.result = result;
      lane.busyMs += performance.now() - startMs;
      lane.running--;
      this.#running--;
    } catch (error) {
      this.#failure ??= { error };
    } finally {
      this.#wake();
    }
  }

  #abandon(): void {
    for (const lane of this.#lanes) for (const turn of lane.turns) turn.result ??= null;
    this.#running = 0;
  }

  #add(lane: CellQueue, { index, spec, result, wasSaved }: Turn): void {
    if (this.isBarren(lane.cell)) return;
    if (result == null) {
      lane.isShort = true;
      return;
    }
    try {
      lane.series.add(spec, result, index);
      lane.barren = isBarren(result) ? lane.barren + 1 : 0;
    } catch (error) {
      if (!wasSaved) throw error;
      const where = `match ${index} of cell ${lane.cell}`;
      throw new UsageError(
        `The saved result of ${where} is not one that tickproof wrote. Remove results/${lane.cell}.*.`,
      );
    }
    this.#setup.onAdded(result, wasSaved);
  }
}

function isBarren({ ticks, faults }: MatchResult): boolean {
  return ticks === 0 || faults.some((fault) => fault.kind === "hung" || isWorkerLoss(fault));
}
