// Finds every match of a run. Its report lists only the first of each cell, and its campaign's results have them all.
import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { deriveSeed } from "../../math/random.js";
import { UsageError } from "../../node/usage-error.js";
import { isBuiltIn } from "../../project/config/built-in-metrics.js";
import { Results } from "../campaign/results.js";
import { type MatchRow, type Measured, playedIn } from "../results/balance-report.js";
import { EXISTING_MODE } from "../results/check-report.js";
import type { MatchResult } from "../results/match-result.js";
import { seedAt } from "../results/match-spec.js";
import { rowOf } from "./match-row.js";
import { pathsIn, type Reading, sampleOf } from "./readings.js";

/** A tick rate is worked out from a match's length, and this many figures drop the error of that division. */
const TICK_RATE_FIGURES = 12;

/** A run to compare. */
export interface LocatedRun extends Measured {
  /** Where its campaign may be. */
  readonly folders?: readonly string[];
}

/** One cell's matches in their order. Only what pairs them is held, and a row is read when it is needed. */
export class CellMatches {
  readonly seeds: number[] = [];
  readonly qualified: boolean[] = [];
  /** The guarded readings that have data in any of them. */
  readonly fed = new Set<string>();
  readonly rowAt: (place: number) => MatchRow;

  constructor(rowAt: (place: number) => MatchRow) {
    this.rowAt = rowAt;
  }
}

/** A run's matches, by the name of their cell. */
export class RunMatches {
  readonly cells = new Map<string, CellMatches>();
  /** Every metric and key that one of them has. */
  readonly paths = new Set<string>();
  count = 0;
  readonly #guarded: readonly Reading[];

  constructor(guarded: readonly Reading[]) {
    this.#guarded = guarded;
  }

  add(cell: CellMatches, row: MatchRow): void {
    this.count++;
    cell.seeds.push(row.seed);
    cell.qualified.push(row.failure === null);
    for (const path of pathsIn([row])) this.paths.add(path);
    for (const reading of this.#guarded) if (sampleOf(row, reading)[1] > 0) cell.fed.add(reading.path);
  }
}

/** All of a run's matches, or only those of its report if no folder has its results. It yields after each that it reads. */
export function* findMatches(run: LocatedRun, guarded: readonly Reading[]): Generator<void, RunMatches> {
  const listed = run.cells.map((): MatchRow[] => []);
  for (const row of run.matches) listed[row.cell]?.push(row);
  for (const folder of run.matches.length < playedIn(run) ? new Set(run.folders) : []) {
    const saved = yield* readSavedMatches(run, listed, folder, guarded);
    if (saved !== undefined) return saved;
  }
  const matches = new RunMatches(guarded);
  for (const [index, { name }] of run.cells.entries()) {
    const rows = listed[index] as MatchRow[];
    const cell = new CellMatches((place) => rows[place] as MatchRow);
    matches.cells.set(name, cell);
    for (const row of rows) matches.add(cell, row);
  }
  return matches;
}

/** Undefined unless the folder has the very matches of the report: the same digest, and the same figures where it lists them. */
function* readSavedMatches(
  run: Measured,
  listed: readonly MatchRow[][],
  folder: string,
  guarded: readonly Reading[],
): Generator<void, RunMatches | undefined> {
  if (!hasResults(folder)) return undefined;
  const results = new Results(folder);
  const tickRate = tickRateOf(run, listed, results);
  if (tickRate === undefined) return undefined;
  const matches = new RunMatches(guarded);
  const digests = createHash("sha256");
  for (const [index, { name, profiles, attempts, mode }] of run.cells.entries()) {
    const setup = { cell: index, profiles, tickRate, scan: run.setup.scan, isExisting: mode === EXISTING_MODE };
    const numbers: number[] = [];
    const cell = new CellMatches((place) => {
      const saved = readMatch(run, results, index, numbers[place] as number);
      if (saved === undefined) throw new UsageError(`${folder} lost a match while it was compared. Compare again.`);
      return rowOf(setup, saved.seed, saved.result);
    });
    matches.cells.set(name, cell);
    const digest = createHash("sha256");
    for (let number = 0; numbers.length < attempts && number < results.endOf(String(index)); number++) {
      const saved = readMatch(run, results, index, number);
      if (saved === undefined) continue;
      const [row, known] = [rowOf(setup, saved.seed, saved.result), listed[index]?.[numbers.length]];
      if (known !== undefined && ownFiguresOf(known) !== ownFiguresOf(row)) return undefined;
      numbers.push(number);
      matches.add(cell, row);
      digest.update(`${saved.seed} ${saved.result.digest}\n`);
      yield;
    }
    digests.update(digest.digest());
  }
  return digests.digest("hex").startsWith(run.digest) ? matches : undefined;
}

function hasResults(folder: string): boolean {
  try {
    return statSync(join(folder, "results")).isDirectory();
  } catch {
    return false;
  }
}

function readMatch(
  run: Measured,
  results: Results,
  cell: number,
  number: number,
): { seed: number; result: MatchResult } | undefined {
  const { name, network } = run.cells[cell] as Measured["cells"][number];
  const seed = seedAt(deriveSeed(run.seed, name), network, number);
  const result = results.read(String(cell), number, () => seed);
  return result && { seed, result };
}

/** Works out the tick rate, which a report does not state, from a match's seconds and its result's ticks. */
function tickRateOf(run: Measured, listed: readonly MatchRow[][], results: Results): number | undefined {
  for (const [cell, rows] of listed.entries()) {
    const secondsBySeed = new Map(rows.map(({ seed, seconds }) => [seed, seconds]));
    for (let number = 0; number < results.endOf(String(cell)); number++) {
      const saved = readMatch(run, results, cell, number);
      if (saved === undefined) continue;
      const seconds = secondsBySeed.get(saved.seed);
      if (seconds === undefined) break;
      if (seconds > 0) return Number((saved.result.ticks / seconds).toPrecision(TICK_RATE_FIGURES));
    }
  }
  return undefined;
}

/** What the project measured in a match, which the digest does not cover. */
function ownFiguresOf({ failure, team, players }: MatchRow): string {
  const own = [team, ...players.map(({ values }) => values)].map((samples) =>
    Object.entries(samples).filter(([path]) => !isBuiltIn(path)),
  );
  return JSON.stringify([failure, own]);
}
