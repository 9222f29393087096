import type { GameClient, Onlooker } from "../client/game-client.js";
import type { Clock } from "../kit/clock.js";
import type { SharedCause, SkipReason } from "../netcode/wire/messages.js";
import { diff } from "../schema/diff.js";
import type { Schema } from "../schema/t.js";
import { SAMPLE_MS, WINDOW_MS } from "./history.js";

/** The most rows that the log shows or keeps. */
export const MAX_ROWS = 30;
/** The most corrections that wait for a cause: over ten seconds of one in every snapshot. */
const MAX_WAITING = 256;
/** A cause that has not come by then is held up or lost, with a connection or a match that has ended. */
const ANSWER_MS = 10_000;
/** The client knows of these at once, so they overtake the answers that are on their way. */
const OWN_REASONS: readonly string[] = ["link", "size"] satisfies SkipReason[];
/** A correction that comes this long after a similar one starts a new row. */
const REPEAT_MS = 5000;
const MAX_MARKS = WINDOW_MS / SAMPLE_MS + 1;

/** One correction. */
export interface LoggedCorrection {
  readonly atMs: number;
  readonly tick: number;
  /** The fields that changed: the player's, and then the world's as `world.name`. */
  readonly fields: readonly string[];
  readonly size: number;
  readonly snapped: boolean;
  readonly abnormal: boolean;
}

/** A run of similar corrections. It has the newest one's time, tick and sentence, and the largest one's size. */
export interface LogRow extends LoggedCorrection {
  readonly count: number;
  /**
   * "skipped" has its reason in `text`. "missing" is for an answer that was awaited and never came, and "private" for a
   * cause that the server keeps.
   */
  readonly answer: "waiting" | "given" | "skipped" | "missing" | "private";
  readonly cause: string;
  readonly text: string;
  /** The part of `text` that gives the reasons. */
  readonly why?: string;
}

/** Adds a row to a list that has the newest first. */
function fold(rows: LogRow[], row: LogRow): void {
  const last = rows[0];
  const repeats =
    last !== undefined &&
    row.atMs - last.atMs <= REPEAT_MS &&
    row.answer === last.answer &&
    row.cause === last.cause &&
    (row.answer !== "skipped" || row.text === last.text) &&
    row.snapped === last.snapped &&
    row.fields.join() === last.fields.join();
  if (repeats) {
    const size = Math.max(last.size, row.size);
    rows[0] = { ...row, size, count: last.count + row.count, abnormal: last.abnormal || row.abnormal };
  } else if (rows.unshift(row) > MAX_ROWS) rows.pop();
}

function givenUp(row: LogRow): LogRow {
  return row.answer === "waiting" ? { ...row, answer: "missing" } : row;
}

/** A client's corrections, joined to their causes as those arrive. */
export class CorrectionLog {
  /** When corrections fell, oldest first. Those closer together than a chart can show share a mark. */
  readonly marks: { readonly atMs: number; snapped: boolean }[] = [];
  readonly #settled: LogRow[] = [];
  /** Oldest first, and not yet grouped, since their causes may differ. */
  readonly #waiting: LogRow[] = [];

  /** `awaitsCause` is whether the server shares them. */
  add(entry: LoggedCorrection, awaitsCause: boolean): void {
    this.#waiting.push({ ...entry, count: 1, answer: awaitsCause ? "waiting" : "private", cause: "", text: "" });
    this.#settle(this.#waiting.length - (awaitsCause ? MAX_WAITING : 0));
    const mark = this.marks.at(-1);
    if (mark !== undefined && entry.atMs - mark.atMs < SAMPLE_MS) mark.snapped ||= entry.snapped;
    else if (this.marks.push({ atMs: entry.atMs, snapped: entry.snapped }) > MAX_MARKS) this.marks.shift();
  }

  explain({ tick, cause, text, why }: SharedCause): void {
    const index = this.#waiting.findIndex((row) => row.tick === tick && row.answer === "waiting");
    const row = this.#waiting[index];
    if (row === undefined) return;
    this.#waiting[index] = { ...row, answer: cause === "" ? "skipped" : "given", cause, text, why };
    if (cause === "" && OWN_REASONS.includes(text)) return;
    // Answers come in order, so the corrections before this one will get none.
    this.#settle(index + 1);
  }

  /** Newest first. */
  rows(nowMs: number): readonly LogRow[] {
    const rows = [...this.#settled];
    for (const row of this.#waiting) fold(rows, nowMs - row.atMs > ANSWER_MS ? givenUp(row) : row);
    return rows;
  }

  #settle(count: number): void {
    for (const row of this.#waiting.splice(0, count)) fold(this.#settled, givenUp(row));
  }
}

function changedFields(schema: Schema, seen: unknown, settled: unknown): string[] {
  return [...new Set(diff(schema, seen, settled, { predictedOnly: true }).map(({ keys }) => String(keys[0])))];
}

/** An onlooker that writes a client's corrections, and their causes, into a log. */
export function logCorrections(client: GameClient, log: CorrectionLog, clock: Clock): Onlooker {
  return {
    corrected({ seen, settled, world, tick, size, snapped, abnormal }) {
      const { playerSchema, game } = client.model;
      const ofWorld = world === undefined ? [] : changedFields(game.world, world.seen, world.settled);
      const fields = [...changedFields(playerSchema, seen, settled), ...ofWorld.map((name) => `world.${name}`)];
      log.add({ atMs: clock.now(), tick, fields, size, snapped, abnormal }, client.link?.sharesCauses === true);
    },
    explained: (cause) => log.explain(cause),
  };
}
