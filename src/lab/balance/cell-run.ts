import { CellTally } from "../cell-tally.js";
import type { LoadedConfig } from "../config.js";
import type { Fault } from "../match/fault-log.js";
import type { MatchResult } from "../match/judge.js";
import { type MatchSpec, specAt } from "../match/spec.js";
import { seatSamples, teamSamples } from "./built-in.js";
import type { PlannedCell } from "./plan.js";
import type { MatchRow, Setup } from "./report.js";

/** One cell's matches, as they come in. They must be added in their order. */
export class CellRun {
  readonly cell: PlannedCell;
  readonly tally: CellTally;
  readonly rows: MatchRow[] = [];
  readonly faults: { readonly spec: MatchSpec; readonly faults: readonly Fault[] }[] = [];
  readonly digests: number[] = [];
  readonly fed = new Set<string>();
  qualified = 0;
  readonly #index: number;
  readonly #setup: Setup;
  readonly #tickRate: number;

  constructor(cell: PlannedCell, index: number, setup: Setup, config: LoadedConfig) {
    this.cell = cell;
    this.tally = new CellTally(cell.plan, cell.mode, cell.network, config);
    this.#index = index;
    this.#setup = setup;
    this.#tickRate = config.game.tickRate;
  }

  /** How many more it needs if all of them qualify. Playing no more at once keeps a run the same at any speed. */
  get wanted(): number {
    const { attempts, qualifying } = this.#setup;
    return Math.min(attempts - this.rows.length, (qualifying ?? Number.POSITIVE_INFINITY) - this.qualified);
  }

  /** Plays until enough have qualified, or the attempts are spent. */
  async play(play: (spec: MatchSpec) => Promise<MatchResult>, onAdded: () => void): Promise<void> {
    while (this.wanted > 0) {
      const specs = Array.from({ length: this.wanted }, (_, turn) => specAt(this.cell.plan, this.rows.length + turn));
      const games = specs.map(play);
      // Its failure is met below, in its turn.
      for (const game of games) game.catch(() => undefined);
      for (const [turn, game] of games.entries()) {
        this.add(specs[turn] as MatchSpec, await game);
        onAdded();
      }
    }
  }

  add(spec: MatchSpec, result: MatchResult): void {
    const failure = this.#failureOf(result);
    const metrics = result.measurement?.metrics;
    this.tally.add(result, spec);
    this.digests.push(result.digest);
    if (result.faults.length > 0) this.faults.push({ spec, faults: result.faults });
    if (failure === null) this.qualified++;
    for (const name of metrics?.fed ?? []) this.fed.add(name);
    const players = this.cell.profiles.map((profile, seat) => {
      const health = result.seats[seat];
      return { profile, values: { ...metrics?.players[seat], ...(health && seatSamples(health, this.#tickRate)) } };
    });
    const team = { ...metrics?.team, ...teamSamples(result, failure === null) };
    this.rows.push({
      cell: this.#index,
      seed: spec.seed,
      seconds: result.ticks / this.#tickRate,
      failure,
      team,
      players,
    });
  }

  #failureOf({ faults, ticks, measurement }: MatchResult): string | null {
    if (faults.some(({ kind }) => kind === "threw" || kind === "hung")) return "crashed";
    if (ticks === 0) return "never started";
    // A scan's matches are cut short, so they are not held to what a whole one must reach.
    return this.#setup.scan ? null : (measurement?.unqualified ?? null);
  }
}
