import { SourceText } from "../../project/source/source-text.js";
import { isWorkerLoss } from "../results/fault.js";
import type { MatchResult } from "../results/match-result.js";
import type { BlockPlace, MatchGaps, NotReached, UnreachedLines } from "../results/not-reached.js";

/** How many lines an excerpt has on each side, and in all. */
const CONTEXT_LINES = 2;
const MAX_EXCERPT_LINES = 40;
/** How many places of a report have an excerpt. */
const MAX_EXCERPTS = 500;

/** Keeps what every match so far has left out. The order of the matches makes no difference. */
export class GapTally {
  #common: Omit<MatchGaps, "isCutOff"> | undefined;
  #cutOffMatches = 0;
  /** Whether a match was played without the measure, as by 0.1.0. It may have reached anything. */
  #isUnknown = false;

  add({ gaps, faults }: MatchResult): void {
    if (gaps === undefined) {
      this.#isUnknown ||= !faults.some(isWorkerLoss);
      return;
    }
    if (gaps.isCutOff) this.#cutOffMatches++;
    this.#narrow(gaps);
  }

  /** What none of these tallies' matches reached, or undefined if that is not known. */
  static notReached(tallies: readonly GapTally[], events: Readonly<Record<string, number>>): NotReached | undefined {
    const all = new GapTally();
    for (const tally of tallies) {
      if (tally.#isUnknown) return undefined;
      if (tally.#common !== undefined) all.#narrow(tally.#common);
      all.#cutOffMatches += tally.#cutOffMatches;
    }
    if (all.#common === undefined) return undefined;
    const { rules, commands, blocks } = all.#common;
    return {
      rules: [...rules],
      commands: [...commands],
      events: Object.keys(events).filter((name) => events[name] === 0),
      cutOffMatches: all.#cutOffMatches,
      lines: Object.keys(blocks)
        .sort()
        .flatMap((file) => linesOf(file, blocks[file] ?? [])),
    };
  }

  #narrow(other: Omit<MatchGaps, "isCutOff">): void {
    const { rules, commands, blocks } = this.#common ?? other;
    const otherBlocks = new Map(Object.entries(other.blocks));
    this.#common = {
      rules: shared(rules, other.rules),
      commands: shared(commands, other.commands),
      blocks: Object.fromEntries(
        Object.entries(blocks).map(([file, places]) => [file, shared(places, otherBlocks.get(file) ?? [])]),
      ),
    };
  }
}

function shared<Item extends string | BlockPlace>(some: readonly Item[], others: readonly Item[]): Item[] {
  const keys = new Set(others.map(String));
  return some.filter((item) => keys.has(String(item)));
}

/** Joins the blocks that overlap, or that follow each other with no other code between them. */
function linesOf(file: string, places: readonly BlockPlace[]): UnreachedLines[] {
  const lines: UnreachedLines[] = [];
  for (const [from, to, column] of places.toSorted((a, b) => a[0] - b[0] || a[2] - b[2])) {
    const last = lines.at(-1);
    if (last !== undefined && from <= last.to + (column === 0 ? 1 : 0)) last.to = Math.max(last.to, to);
    else lines.push({ file, from, to, startsMidLine: column > 0, excerpt: null });
  }
  return lines;
}

/** Gives the lines their text, from the source map of the code that played the matches. */
export function addExcerpts(lines: readonly UnreachedLines[], map: string): void {
  const source = new SourceText(map);
  for (const place of lines.slice(0, MAX_EXCERPTS)) {
    const from = Math.max(1, place.from - CONTEXT_LINES);
    const quoted = source.quote(place.file, from, Math.min(place.to + CONTEXT_LINES, from + MAX_EXCERPT_LINES - 1));
    if (quoted.length > 0) place.excerpt = { from, lines: quoted };
  }
}
