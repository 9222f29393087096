import { setImmediate as nextTurn } from "node:timers/promises";
import { UsageError } from "../../node/usage-error.js";
import { isBuiltIn } from "../../project/config/built-in-metrics.js";
import { figure } from "../../text/figures.js";
import {
  BALANCE_FORMAT,
  type Comparison,
  isUnproven,
  type MatchRow,
  type Measured,
  type Movement,
  playedIn,
  type Setup,
  someOf,
} from "../results/balance-report.js";
import { judgeGuards } from "./guards.js";
import { PairedSums } from "./paired-sums.js";
import { readReport } from "./read-report.js";
import { type Reading, readingAt, readingsOf, sampleOf } from "./readings.js";
import { type CellMatches, findMatches, type LocatedRun, type RunMatches } from "./run-matches.js";
import { adjustedChances, FALSE_ALARM_RATE, MAX_BLOCKS, MIN_PAIRS } from "./statistics.js";

/** A long comparison lets timers and signals run after this many matches. */
const MATCHES_PER_TURN = 256;

/** Compares two saved balance reports, or the folders that hold them. Throws if their set-ups are unlike. */
export async function compare(before: string, after: string): Promise<Comparison> {
  return compareInTurns(await readReport(before), await readReport(after));
}

/** Throws a UsageError that names the first difference, unless two runs can be compared. */
export function requireAlike(before: Setup, after: Setup): void {
  const refuse = (difference: string): UsageError =>
    new UsageError(
      `The two runs are of unlike set-ups: ${difference}. Run both with the same flags and the same matrix.`,
    );
  const words = { game: "the game", scan: "--scan", live: "--live", seconds: "--seconds", qualifying: "--qualifying" };
  const attempts = before.qualifying === null ? "--matches" : "--attempts";
  const differ = (key: keyof Setup, word: string): void => {
    if (before[key] !== after[key])
      throw refuse(
        `${word} was ${before[key] ?? "not given"} in the first, and ${after[key] ?? "not given"} in the second`,
      );
  };
  for (const [key, word] of Object.entries(words)) differ(key as keyof Setup, word);
  for (const [which, has, lacks] of [
    ["first", before, after],
    ["second", after, before],
  ] as const) {
    const extra = has.cells.filter((name) => !lacks.cells.includes(name));
    if (extra.length > 0)
      throw refuse(`only the ${which} has the ${extra.length === 1 ? "cell" : "cells"} ${someOf(extra)}`);
  }
  differ("attempts", attempts);
}

/** Says which metrics moved between two runs, by how much and how surely, and holds that against the later one's guards. */
export function compareRuns(before: LocatedRun, after: LocatedRun): Comparison {
  const steps = comparing(before, after);
  for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
}

/** Compares two runs, and yields now and then so that the caller's lock, progress and signals keep working. */
export async function compareInTurns(before: LocatedRun, after: LocatedRun): Promise<Comparison> {
  const steps = comparing(before, after);
  for (let count = 1; ; count++) {
    const step = steps.next();
    if (step.done) return step.value;
    if (count % MATCHES_PER_TURN === 0) await nextTurn();
  }
}

function* comparing(before: LocatedRun, after: LocatedRun): Generator<void, Comparison> {
  requireAlike(before.setup, after.setup);
  const known = new Set(after.metrics.map(({ name }) => name));
  const metrics = [...after.metrics, ...before.metrics.filter(({ name }) => !known.has(name))];
  const guarded = Object.keys(after.guards).flatMap((path) => readingAt(metrics, path) ?? []);
  const earlier = yield* findMatches(before, guarded);
  const later = yield* findMatches(after, guarded);
  const readings = readingsOf(metrics, [...earlier.paths, ...later.paths]);
  const sums = new Map(readings.map((reading) => [reading, new PairedSums()]));
  const { places, pairs, sameSeed } = yield* addPairs(earlier, later, sums);

  const [onlyBefore, onlyAfter]: [string[], string[]] = [[], []];
  const measured = [...sums].filter(([{ path, info }, sum]) => {
    const [had, has] = [sum.before[1] > 0, sum.after[1] > 0];
    if (had !== has && path === info.name) (had ? onlyBefore : onlyAfter).push(path);
    return had && has;
  });
  const chances = adjustedChances(measured.map(([, sum]) => sum.differences(Math.min(MAX_BLOCKS, places))));
  const movements = measured.map(([{ path }, sum], index): Movement => {
    const p = chances[index] as number;
    return { ...sum.movement(path), p, moved: p <= FALSE_ALARM_RATE };
  });
  movements.sort((a, b) => a.p - b.p || Math.abs(b.changePct ?? 1e9) - Math.abs(a.changePct ?? 1e9));

  const guards = judgeGuards({ before, after, earlier, later, sums, movements });
  const gates = [...guards, ...after.budgets];
  const doubts = [...doubtsAbout("first", before, earlier), ...doubtsAbout("second", after, later)];
  if (pairs === 0) doubts.push("No cell has a match that qualified in both runs.");
  return {
    format: BALANCE_FORMAT,
    kind: "comparison",
    verdict: gates.some(({ broken }) => broken)
      ? "fail"
      : gates.some(isUnproven) || doubts.length > 0
        ? "invalid"
        : "pass",
    game: after.setup.game,
    pairs,
    sameSeed,
    canTell: pairs >= MIN_PAIRS,
    doubts,
    changedSettings: changedSettings(before, after),
    movements,
    onlyBefore,
    onlyAfter,
    guards,
    budgets: after.budgets,
  };
}

/** Adds each pair to the sums. Built-in metrics pair every match, and the project's only those that qualified. */
function* addPairs(
  earlier: RunMatches,
  later: RunMatches,
  sums: ReadonlyMap<Reading, PairedSums>,
): Generator<void, { places: number; pairs: number; sameSeed: number }> {
  const builtIn = [...sums].filter(([{ path }]) => isBuiltIn(path));
  const own = [...sums].filter(([{ path }]) => !isBuiltIn(path));
  const counts = { places: 0, pairs: 0, sameSeed: 0 };
  for (const [name, second] of later.cells) {
    const first = earlier.cells.get(name);
    if (first === undefined) continue;
    const [anyPartners, qualifiedPartners] = [partnersOf(first, second, false), partnersOf(first, second, true)];
    for (const [place, seed] of second.seeds.entries()) {
      const [any, qualified] = [anyPartners[place], qualifiedPartners[place]];
      if (any === undefined && qualified === undefined) continue;
      const row = second.rowAt(place);
      const add = (some: typeof own, partner: MatchRow): void => {
        for (const [reading, sum] of some) sum.add(sampleOf(partner, reading), sampleOf(row, reading), counts.places);
      };
      const partner = any === undefined ? undefined : first.rowAt(any);
      if (partner !== undefined) add(builtIn, partner);
      if (qualified !== undefined) {
        add(own, partner !== undefined && qualified === any ? partner : first.rowAt(qualified));
        counts.pairs++;
        if (first.seeds[qualified] === seed) counts.sameSeed++;
      }
      counts.places++;
      yield;
    }
  }
  return counts;
}

/** For each later match, the place of its earlier one. Matches of one seed go together, and then the rest in order. */
function partnersOf(first: CellMatches, second: CellMatches, mustQualify: boolean): (number | undefined)[] {
  const placesIn = ({ qualified }: CellMatches): number[] =>
    [...qualified.keys()].filter((place) => !mustQualify || qualified[place]);
  const free = new Map<number | undefined, number[]>();
  // A long run may draw a seed twice. The last is put in first, so that they are taken in their order.
  for (const place of placesIn(first).reverse()) {
    const same = free.get(first.seeds[place]);
    if (same === undefined) free.set(first.seeds[place], [place]);
    else same.push(place);
  }
  const partners = new Array<number | undefined>(second.seeds.length).fill(undefined);
  const places = placesIn(second);
  for (const place of places) partners[place] = free.get(second.seeds[place])?.pop();
  const spare = [...free.values()].flat().sort((a, b) => b - a);
  for (const place of places) partners[place] ??= spare.pop();
  return partners;
}

/** Why a run's matches are not all that it was to have. */
function doubtsAbout(which: string, run: Measured, { count }: RunMatches): string[] {
  const [found, played] = [count, playedIn(run)].map((number) => figure(number));
  return [
    count < playedIn(run) &&
      `Only ${found} of the ${which} run's ${played} matches were compared. The rest are in the results of its --out folder: name that folder, with its results whole.`,
    run.campaign?.finished === false && `The ${which} run is unfinished. Run its command with its folder as --out.`,
    run.campaign?.shard != null && `The ${which} run is one shard. Merge the shards, and compare that.`,
  ].filter((doubt) => typeof doubt === "string");
}

function changedSettings(before: Measured, after: Measured): string[] {
  const changes = after.cells.flatMap(({ name, allSettings: now }) => {
    const was = before.cells.find((cell) => cell.name === name)?.allSettings ?? {};
    return Object.keys({ ...was, ...now }).flatMap((key) => {
      const [from, to] = [was[key], now[key]].map((value) => JSON.stringify(value) ?? "absent");
      return from === to ? [] : [`${key}: ${from} → ${to}`];
    });
  });
  return [...new Set(changes)];
}
