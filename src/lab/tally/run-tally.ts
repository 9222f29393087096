import type { ProjectCode } from "../../project/bundle.js";
import type { CheckOptions, Plan } from "../plan/options.js";
import { type Finding, hadNoTraffic, REPORT_FORMAT, type Report } from "../results/check-report.js";
import type { TalliedGame } from "../results/description.js";
import type { MatchResult } from "../results/match-result.js";
import type { MatchSpec } from "../results/match-spec.js";
import { Patterns } from "../results/patterns.js";
import { addCounts, totalsOf } from "../results/seat-health.js";
import { applyAllow } from "./allow.js";
import { CellTally } from "./cell-tally.js";
import { verdictOf } from "./conclude.js";
import { GapTally } from "./gap-tally.js";

/** A check that is ready to play its matches. */
export interface CheckRun {
  readonly bundle: ProjectCode;
  readonly plan: Plan;
  readonly tally: RunTally;
  readonly out: string;
  readonly onProgress: CheckOptions["onProgress"];
  /** When it began, by `performance.now()`. */
  readonly startMs: number;
}

/** Sums up a run. The matches of each cell must be added in their order. */
export class RunTally {
  readonly cells: readonly CellTally[];
  readonly #plan: Plan;
  readonly #config: TalliedGame;

  constructor(plan: Plan, config: TalliedGame) {
    this.#plan = plan;
    this.#config = config;
    this.cells = plan.modes.flatMap((mode) =>
      plan.networks.map((network) => new CellTally(plan, mode, network, config)),
    );
  }

  get allow(): TalliedGame["allow"] {
    return this.#config.allow;
  }

  get matches(): number {
    return this.cells.reduce((sum, { matches }) => sum + matches, 0);
  }

  get simulatedSec(): number {
    return this.cells.reduce((sum, { ticks }) => sum + ticks, 0) / this.#config.game.tickRate;
  }

  add(spec: MatchSpec, result: MatchResult): void {
    this.cells.find(({ mode, network }) => mode === spec.mode && network === spec.network)?.add(result, spec);
  }

  toReport(findings: Finding[], out: string | null, wallSec: number, campaign: Report["campaign"] = null): Report {
    const cells = this.cells.map((tally) => tally.toCell());
    const patterns = new Patterns();
    for (const pattern of this.cells.flatMap((cell) => cell.patterns.all)) patterns.merge(pattern);
    const events: Record<string, number> = {};
    for (const cell of cells) addCounts(events, cell.events);
    const notReached = GapTally.notReached(
      this.cells.map(({ gaps }) => gaps),
      events,
    );
    const totals = totalsOf(cells.flatMap((cell) => Object.values(cell.netcodeHealth)));
    const { inputs } = totals;
    const corrections = { ...totals.corrections, patterns: patterns.all };
    const isProven = cells.every((cell) => cell.mustHappen.every((entry) => entry.met));
    // Even a shard, which leaves mustHappen to the merge, proves nothing if none of its matches had traffic.
    const isBarren = cells.some(({ barren }) => barren) || (this.simulatedSec === 0 && cells.some(hadNoTraffic));
    return {
      format: REPORT_FORMAT,
      game: this.#config.game.name,
      live: this.#plan.live,
      verdict: verdictOf(findings, campaign, { isProven, isBarren }),
      seed: this.#plan.seed,
      matches: this.matches,
      simulatedSec: Math.round(1000 * this.simulatedSec) / 1000,
      wallSec: Math.round(1000 * wallSec) / 1000,
      droppedTicks: 0,
      digest: CellTally.digestOf(this.cells),
      out,
      campaign,
      events,
      ...(notReached && { notReached }),
      inputs,
      corrections,
      ...applyAllow(findings, this.#config.allow),
      cells,
    };
  }
}
