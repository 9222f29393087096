import * as v from "valibot";
import { flag, number, numbers, text, texts } from "./shapes.js";

/** What one match left out. */
export interface MatchGaps {
  readonly rules: readonly string[];
  readonly commands: readonly string[];
  /** Whether its time was up before the game ended it. False for a game that has no end. */
  readonly isCutOff: boolean;
  /** By file, the blocks of the rules that the authority never entered. */
  readonly blocks: Readonly<Record<string, readonly BlockPlace[]>>;
}

/** Where a block lies in its file. `column` is 0 if no other code precedes it on its first line. */
export type BlockPlace = readonly [from: number, to: number, column: number];

export const MATCH_GAPS = v.object({
  rules: texts,
  commands: texts,
  isCutOff: flag,
  blocks: v.record(text, v.array(v.strictTuple([number, number, number]))),
});

/** Lines of the rules that no match executed. */
export interface UnreachedLines {
  /** Relative to the project. */
  file: string;
  /** The first and the last line, counted from 1. */
  from: number;
  to: number;
  /** Whether other code precedes them on the first line, as a condition precedes `return` in `if (dead) return;`. */
  startsMidLine: boolean;
  /** Their text with the lines around it, from line number `from`. Null beyond the limit on quoted lines. */
  excerpt: { from: number; lines: string[] } | null;
}

/** What no match of a check reached. It never changes the verdict. */
export interface NotReached {
  /** Of those that the game defines. */
  rules: string[];
  commands: string[];
  events: string[];
  /** How many matches ran out of time before the game ended them. 0 for a game that never calls `ctx.end`. */
  cutOffMatches: number;
  /** In the order of their files and lines. */
  lines: UnreachedLines[];
}

export const NOT_REACHED = v.object({
  rules: texts,
  commands: texts,
  events: texts,
  cutOffMatches: number,
  lines: v.array(
    v.object({
      file: text,
      ...numbers("from", "to"),
      startsMidLine: flag,
      excerpt: v.nullable(v.object({ from: number, lines: texts })),
    }),
  ),
});
