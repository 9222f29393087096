import { createHash } from "node:crypto";
import { CellTally } from "./cell-tally.js";
import type { LoadedConfig } from "./config.js";
import { Patterns } from "./match/patterns.js";
import type { MatchResult } from "./match/run-match.js";
import { addCounts, noCauses, noInputs } from "./match/seat-health.js";
import type { MatchSpec } from "./match/spec.js";
import type { CheckOptions, Plan } from "./options.js";
import type { Bundle } from "./project/bundle.js";
import { type Cell, type Finding, REPORT_FORMAT, type Report } from "./report.js";

const DIGEST_LENGTH = 16;

/** A check that is ready to play its matches. */
export interface Run {
  readonly bundle: Bundle;
  readonly plan: Plan;
  readonly tally: RunTally;
  readonly out: string;
  readonly onProgress: CheckOptions["onProgress"];
  /** When it began, by `performance.now()`. */
  readonly startMs: number;
}

/** Sums up a run. Matches must be added in their order. */
export class RunTally {
  matches = 0;
  simulatedSec = 0;
  readonly #plan: Plan;
  readonly #config: LoadedConfig;
  readonly #cells: Map<string, CellTally>;
  readonly #patterns = new Patterns();
  readonly #digest = createHash("sha256");

  constructor(plan: Plan, config: LoadedConfig) {
    this.#plan = plan;
    this.#config = config;
    this.#cells = new Map(
      plan.modes.flatMap((mode) =>
        plan.networks.map((network) => [`${mode} ${network}`, new CellTally(plan, mode, network, config)]),
      ),
    );
  }

  add(spec: MatchSpec, result: MatchResult): void {
    this.matches++;
    this.simulatedSec += result.ticks / this.#config.game.tickRate;
    this.#cells.get(`${spec.mode} ${spec.network}`)?.add(result, spec);
    for (const pattern of result.patterns) this.#patterns.merge(pattern);
    this.#digest.update(`${spec.seed} ${result.digest}\n`);
  }

  /** Gives the cell of a match its disconnect isolation. */
  isolate(spec: MatchSpec, isolation: Cell["isolation"]): void {
    const cell = this.#cells.get(`${spec.mode} ${spec.network}`);
    if (cell !== undefined) cell.isolation = isolation;
  }

  toReport(findings: Finding[], out: string | null, wallSec: number): Report {
    const cells = [...this.#cells.values()].map((tally) => tally.toCell());
    const events: Record<string, number> = {};
    const inputs = noInputs();
    const corrections = { total: 0, abnormal: 0, byCause: noCauses(), patterns: this.#patterns.all };
    for (const cell of cells) {
      addCounts(events, cell.events);
      for (const health of Object.values(cell.netcodeHealth)) {
        addCounts(inputs, health.inputs);
        addCounts(corrections.byCause, health.corrections.byCause);
        corrections.total += health.corrections.total;
        corrections.abnormal += health.corrections.abnormal;
      }
    }
    const failed = findings.some((finding) => finding.severity === "error");
    const proved = cells.every((cell) => cell.mustHappen.every((entry) => entry.met));
    return {
      format: REPORT_FORMAT,
      game: this.#config.game.name,
      live: this.#plan.live,
      verdict: failed ? "fail" : proved ? "pass" : "invalid",
      seed: this.#plan.seed,
      matches: this.matches,
      simulatedSec: Math.round(1000 * this.simulatedSec) / 1000,
      wallSec: Math.round(1000 * wallSec) / 1000,
      droppedTicks: 0,
      digest: this.#digest.copy().digest("hex").slice(0, DIGEST_LENGTH),
      out,
      events,
      inputs,
      corrections,
      findings,
      cells,
    };
  }
}
