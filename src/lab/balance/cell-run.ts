import type { Mode } from "../../game/types.js";
import type { Results } from "../campaign/results.js";
import type { CellPlan } from "../campaign/schedule.js";
import { specAt } from "../plan/specs.js";
import type { MatchRow, Setup } from "../results/balance-report.js";
import type { TalliedGame } from "../results/description.js";
import type { MatchResult } from "../results/match-result.js";
import type { MatchSpec } from "../results/match-spec.js";
import { CellTally } from "../tally/cell-tally.js";
import { rowOf } from "./match-row.js";
import type { PlannedCell } from "./plan.js";
import { pathsIn } from "./readings.js";

/** A report keeps this many matches, shared among its cells, so that runs can be paired. */
export const MAX_KEPT_MATCHES = 10_000;
/** Limits the distinct reasons that are counted, because a project's `qualifies` may give any number of them. */
const MAX_REASONS = 100;

/** One cell's matches, as they come in. They must be added in their order. */
export class CellRun implements CellPlan {
  readonly cell: PlannedCell;
  readonly tally: CellTally;
  /** The cell's first matches, which the report lists. */
  readonly kept: MatchRow[] = [];
  readonly fed = new Set<string>();
  /** Every metric and key that a match has had. */
  readonly paths = new Set<string>();
  readonly failures = new Map<string, number>();
  readonly limit: number;
  qualified = 0;
  readonly #index: number;
  readonly #setup: Setup;
  readonly #tickRate: number;
  /** A bit for the number of each match that was counted and not kept. A running campaign has saved others since. */
  #unkept = new Uint8Array(0);

  constructor(cell: PlannedCell, index: number, setup: Setup, config: TalliedGame) {
    this.cell = cell;
    this.tally = new CellTally(cell.plan, cell.plan.modes[0] as Mode, cell.network, config);
    this.limit = setup.attempts;
    this.#index = index;
    this.#setup = setup;
    this.#tickRate = config.game.tickRate;
  }

  get wanted(): number {
    return (this.#setup.qualifying ?? Number.POSITIVE_INFINITY) - this.qualified;
  }

  specAt(index: number): MatchSpec {
    return specAt(this.cell.plan, index);
  }

  add(spec: MatchSpec, result: MatchResult, index: number): void {
    const row = this.#rowOf(spec, result);
    // Only a check reports the patterns of corrections.
    this.tally.add({ ...result, patterns: [] }, spec, index);
    for (const name of result.measurement?.metrics?.fed ?? []) this.fed.add(name);
    for (const path of pathsIn([row])) this.paths.add(path);
    if (row.failure === null) this.qualified++;
    else {
      const reason = this.failures.has(row.failure) || this.failures.size < MAX_REASONS ? row.failure : "other reasons";
      this.failures.set(reason, (this.failures.get(reason) ?? 0) + 1);
    }
    if (this.#setup.live !== null || this.kept.length < Math.floor(MAX_KEPT_MATCHES / this.#setup.cells.length)) {
      this.kept.push(row);
      return;
    }
    if (index >> 3 >= this.#unkept.length) {
      const grown = new Uint8Array(2 * (index >> 3) + 1);
      grown.set(this.#unkept);
      this.#unkept = grown;
    }
    this.#unkept[index >> 3] = (this.#unkept[index >> 3] ?? 0) | (1 << (index & 7));
  }

  /** All the matches that were added. Those that it did not keep are read again from the campaign. */
  *rows(results: Results | undefined): Generator<MatchRow> {
    yield* this.kept;
    for (let index = 0; index < 8 * this.#unkept.length; index++) {
      if (((this.#unkept[index >> 3] ?? 0) & (1 << (index & 7))) === 0) continue;
      const spec = this.specAt(index);
      const result = results?.read(String(this.#index), index, () => spec.seed);
      if (result !== undefined) yield this.#rowOf(spec, result);
    }
  }

  #rowOf({ seed }: MatchSpec, result: MatchResult): MatchRow {
    const { profiles, plan } = this.cell;
    return rowOf(
      { cell: this.#index, profiles, tickRate: this.#tickRate, scan: this.#setup.scan, isExisting: plan.isExisting },
      seed,
      result,
    );
  }
}
