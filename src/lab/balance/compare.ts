import type { Sample } from "../../game/metrics/collector.js";
import { UsageError } from "../usage-error.js";
import { isBuiltIn } from "./built-in.js";
import type { Guard } from "./config.js";
import { readReport } from "./read-report.js";
import { pathsIn, type Reading, readingsOf, sampleOf } from "./readings.js";
import { BALANCE_FORMAT, type Comparison, type MatchRow, type Measured, type Movement, type Setup } from "./report.js";
import { adjustedChances, reachOfSum, rounded, total } from "./statistics.js";

/** A comparison of unchanged code says that something moved no more often than this. */
const FALSE_ALARM_RATE = 0.025;
/** All of n pairs fall one way by chance in 2 of 2ⁿ runs, which is below that rate from here on. */
const MIN_PAIRS = 7;
const MAX_NAMED = 3;

type Pair = readonly [before: MatchRow, after: MatchRow];

/** Compares two saved balance reports, or the folders that hold them. Throws if their set-ups are unlike. */
export async function compare(before: string, after: string): Promise<Comparison> {
  return compareRuns(await readReport(before), await readReport(after));
}

/** Throws a UsageError that names the first difference, unless two runs can be compared. */
export function requireAlike(before: Setup, after: Setup): void {
  const refuse = (difference: string): UsageError =>
    new UsageError(
      `The two runs are of unlike set-ups: ${difference}. Run both with the same flags and the same matrix.`,
    );
  const words = { game: "the game", scan: "--scan", live: "--live", seconds: "--seconds", qualifying: "--qualifying" };
  const attempts = before.qualifying === null ? "--matches" : "--attempts";
  const some = (names: string[]): string =>
    `${names
      .slice(0, MAX_NAMED)
      .map((name) => `"${name}"`)
      .join(", ")}${names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : ""}`;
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
      throw refuse(`only the ${which} has the ${extra.length === 1 ? "cell" : "cells"} ${some(extra)}`);
  }
  differ("attempts", attempts);
}

/** Says which metrics moved between two runs, by how much and how surely, and holds that against the later one's guards. */
export function compareRuns(before: Measured, after: Measured): Comparison {
  requireAlike(before.setup, after.setup);
  const everyPair = pairsOf(before, after, () => true);
  const qualifiedPairs = pairsOf(before, after, (row) => row.failure === null);
  const known = new Set(after.metrics.map(({ name }) => name));
  const readings = readingsOf(
    [...after.metrics, ...before.metrics.filter(({ name }) => !known.has(name))],
    pathsIn([...before.matches, ...after.matches]),
  );

  const [onlyBefore, onlyAfter]: [string[], string[]] = [[], []];
  const measured = readings.flatMap((reading) => {
    const pairs = isBuiltIn(reading.path) ? everyPair : qualifiedPairs;
    const samples = [0, 1].map((side) => pairs.map((pair) => sampleOf(pair[side] as MatchRow, reading))) as [
      Sample[],
      Sample[],
    ];
    const [had, has] = samples.map((side) => total(side)[1] > 0);
    if (had !== has && reading.path === reading.info.name) (had ? onlyBefore : onlyAfter).push(reading.path);
    return had && has ? [measure(reading, pairs, samples, everyPair)] : [];
  });
  const chances = adjustedChances(measured.map(({ differences }) => differences));
  const movements = measured.map(({ movement }, index): Movement => {
    const p = chances[index] as number;
    return { ...movement, p, moved: p <= FALSE_ALARM_RATE };
  });
  movements.sort((a, b) => a.p - b.p || Math.abs(b.changePct ?? 1e9) - Math.abs(a.changePct ?? 1e9));

  const guards = Object.entries(after.guards).map(([metric, guard]) => {
    const movement = movements.find((one) => one.metric === metric);
    return { metric, ...guard, broken: movement === undefined ? null : breaks(movement, guard) };
  });
  return {
    format: BALANCE_FORMAT,
    kind: "comparison",
    verdict: [...guards, ...after.budgets].some(({ broken }) => broken) ? "fail" : "pass",
    game: after.setup.game,
    pairs: qualifiedPairs.length,
    sameSeed: qualifiedPairs.filter(([a, b]) => a.seed === b.seed).length,
    canTell: qualifiedPairs.length >= MIN_PAIRS,
    changedSettings: changedSettings(before, after),
    ...{ movements, onlyBefore, onlyAfter, guards, budgets: after.budgets },
  };
}

/** Within each cell, matches of one seed go together, and then what is left in its order. */
function pairsOf(before: Measured, after: Measured, counts: (row: MatchRow) => boolean): Pair[] {
  const rowsOf = ({ cells, matches }: Measured, name: string): MatchRow[] =>
    matches.filter((row) => cells[row.cell]?.name === name && counts(row));
  return after.setup.cells.flatMap((name) => {
    const earlier = new Map(rowsOf(before, name).map((row) => [row.seed, row]));
    const later = rowsOf(after, name);
    const seeds = new Set(later.map(({ seed }) => seed));
    const spare = [...earlier.values()].filter(({ seed }) => !seeds.has(seed));
    return later.flatMap((row): Pair[] => {
      const other = earlier.get(row.seed) ?? spare.shift();
      return other === undefined ? [] : [[other, row]];
    });
  });
}

function measure(
  { path }: Reading,
  pairs: readonly Pair[],
  [earlier, later]: readonly [Sample[], Sample[]],
  everyPair: readonly Pair[],
): { movement: Omit<Movement, "p" | "moved">; differences: number[] } {
  const [[sumBefore, weightBefore], [sumAfter, weightAfter]] = [total(earlier), total(later)];
  const [before, after] = [sumBefore / weightBefore, sumAfter / weightAfter];
  const pooled = (sumBefore + sumAfter) / (weightBefore + weightAfter);
  const off = ([sum, weight]: Sample, value: number): number => sum - value * weight;
  // Every metric has its entries at the later match's place, so that flipping a pair flips it for all of them.
  const places = new Map(everyPair.map(([, row], index) => [row, index]));
  const differences = new Array<number>(everyPair.length).fill(0);
  const errors = pairs.map(([, row], index) => {
    const [a, b] = [earlier[index] as Sample, later[index] as Sample];
    const place = places.get(row) ?? index;
    differences[place] = (differences[place] as number) + off(b, pooled) - off(a, pooled);
    return off(b, after) / weightAfter - off(a, before) / weightBefore;
  });
  const [change, reach] = [after - before, reachOfSum(errors)];
  const interval = {
    low: reach === null ? null : rounded(change - reach),
    high: reach === null ? null : rounded(change + reach),
  };
  const movement = {
    ...{ metric: path, before: rounded(before), after: rounded(after) },
    change: { value: rounded(change), ...interval, matches: pairs.length },
    changePct: before === 0 ? null : rounded((100 * change) / Math.abs(before)),
  };
  return { movement, differences };
}

function breaks({ moved, before, after, changePct }: Movement, guard: Guard): boolean {
  const allowedPct = after > before ? guard.maxRisePct : guard.maxFallPct;
  return moved && allowedPct !== undefined && Math.abs(changePct ?? Number.POSITIVE_INFINITY) > allowedPct;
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
