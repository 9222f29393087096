// Finds which of the server's states a client started again from, and how the value that it had differs from that.
import type { Change } from "../../../schema/diff.js";
import type { Entry, ServerHistory, Write } from "./server-history.js";
import { type Counts, changesBetween, isSame, valueAt } from "./state-diff.js";

/** A number that is this close to the server's counts as rounded, on whatever grid. */
const ROUNDING = 0.01;
/** The coarser grids that are recognised. */
const GRIDS = [1, 0.5, 0.25, 0.125, 0.1, 0.0625, 0.05, 1 / 32, 0.02, 1 / 64];
/** An old snapshot is looked for among this many of the server's entries. */
const MAX_SEARCHED = 600;

/** A place where the client's value, `after`, is not the server's. `passing` is one that the server held between two calls. */
export interface Residue {
  readonly change: Change;
  readonly kind: "rounded" | "left-out" | "passing" | "foreign";
  /** For a passing value, the write that left the next one. */
  readonly write?: Write | undefined;
}

export interface Anchor {
  readonly entry: Entry;
  readonly residues: readonly Residue[];
  /** Whether the client replayed from the input after the last one that this state includes. */
  readonly isInPlace: boolean;
}

/** A state from which a client went on. */
export interface Restart {
  readonly state: unknown;
  readonly atMs: number;
  /** The input that it stepped next. */
  readonly next: number;
  /** What it had until then: its newest prediction, and the one before that input. */
  readonly own: readonly unknown[];
}

const COSTS = { rounded: 1, passing: 2, "left-out": 3, foreign: 100 };

/** `predicted` tells the fields that the step changes. The others need not travel, so they do not decide. */
export function anchorOf(history: ServerHistory, restart: Restart, predicted: Counts): Anchor | undefined {
  const { state, atMs, next } = restart;
  const inPlace = entriesBefore(history, next).filter((entry) => entry.atMs <= atMs);
  const at = (entry: Entry): Anchor => ({
    entry,
    residues: changesBetween(entry.after, state).map((change) =>
      residueOf(change, restart.own, history.at(entry.index + 1)),
    ),
    isInPlace: inPlace.includes(entry),
  });
  const costOf = ({ residues }: Anchor, only?: Counts): number =>
    residues.reduce((sum, { change, kind }) => sum + (only?.(`${change.keys[0]}`) === false ? 0 : COSTS[kind]), 0);
  const cheapest = (entries: readonly Entry[]): Anchor | undefined =>
    entries
      .map(at)
      .sort((a, b) => costOf(a, predicted) - costOf(b, predicted) || costOf(a) - costOf(b))
      .at(0);
  const best = cheapest(inPlace);
  if (best !== undefined && costOf(best, predicted) === 0) return best;

  const others: Entry[] = [];
  for (let index = history.last?.index ?? -1; index >= history.oldestIndex && others.length < MAX_SEARCHED; index--) {
    const entry = history.at(index) as Entry;
    if (entry.atMs <= atMs) others.push(entry);
  }
  const exact = others.find(({ after }) => isSame(after, state, predicted));
  if (exact !== undefined) return at(exact);
  if (best !== undefined && costOf(best, predicted) < COSTS.foreign) return best;
  const near = cheapest(others);
  const isRounded = near?.residues.every(({ kind, change }) => kind === "rounded" || !predicted(`${change.keys[0]}`));
  return isRounded ? near : best;
}

/** The server's states that include the input before this one, and no later one. The first state of a player counts too. */
function entriesBefore(history: ServerHistory, next: number): Entry[] {
  const found = new Set<Entry>();
  for (let index = history.indexOf(next - 1) ?? -1; history.at(index)?.ack === next - 1; index++)
    found.add(history.at(index) as Entry);
  const first = history.indexOf(next);
  for (let index = (first ?? 0) - 1; first !== undefined && history.at(index) !== undefined; index--) {
    const entry = history.at(index) as Entry;
    if (entry.ack === next - 1 || entry.kind === "reset") found.add(entry);
    if (entry.kind === "reset" || (entry.kind === "call" && entry.turn !== "filled")) break;
  }
  return [...found];
}

function residueOf(change: Change, own: readonly unknown[], following: Entry | undefined): Residue {
  const { keys, path, before, after } = change;
  if (typeof before === "number" && typeof after === "number" && isRounding(before, after))
    return { change, kind: "rounded" };
  const write = following?.kind === "write" ? following.writes.find((each) => each.change.path === path) : undefined;
  if (write !== undefined) return { change, kind: "passing", write };
  const isKept = own.some((state) => isSame(valueAt(state, keys), after));
  return { change, kind: before === undefined || !after || isKept ? "left-out" : "foreign" };
}

function isRounding(sent: number, arrived: number): boolean {
  const error = Math.abs(sent - arrived);
  const isOnGrid = (grid: number): boolean => Math.abs(arrived / grid - Math.round(arrived / grid)) < 1e-6;
  return error <= ROUNDING || Math.fround(sent) === arrived || GRIDS.some((grid) => error < grid && isOnGrid(grid));
}
