import { toCorrection } from "../../explain/describe.js";
import { Explainer } from "../../explain/explainer.js";
import type { ExplainedCorrection } from "../../explain/explanation.js";
import { JOURNAL_MS } from "../../netcode/wire/protocol.js";
import type { Recording } from "../../recording/recording.js";
import { Journal } from "../../simulate/journal.js";
import { Machine } from "../machine/machine.js";
import type { Program } from "../machine/program.js";
import type { ReplayReport } from "../results/replay-report.js";
import { noCauses } from "../results/seat-health.js";

const MAX_NEAREST = 6;

/** The recorded corrections, each explained against the recorded journal as it stood then. */
export class RecordedCorrections {
  readonly #all: ExplainedCorrection[] = [];
  #total = 0;

  /** If the rules are no longer those that were recorded, a correction that they fail to reproduce proves nothing. */
  static async explain(program: Program, recording: Recording, sameRules: boolean): Promise<RecordedCorrections> {
    const result = new RecordedCorrections();
    const { model } = await Machine.create(program, { name: "explainer", seed: 0, nowMs: () => 0 });
    // Ticks are rebuilt on an instance of their own, so that neither run sees what the other leaves in a module.
    const rebuilder = await Machine.create(program, { name: "rebuilder", seed: 0, nowMs: () => 0 });
    const journal = new Journal(rebuilder.model, model.ticksIn(JOURNAL_MS));
    const explainer = new Explainer(model, recording.setup(model), journal);
    let firstTick: number | undefined;
    for (const entry of recording.entries(rebuilder.model, journal)) {
      program.heartbeat?.(journal.newest);
      if (entry.kind !== "misprediction") {
        firstTick = entry.kind === "hashed" ? undefined : (firstTick ?? entry.tick.number);
        continue;
      }
      result.#total++;
      if (firstTick === undefined || entry.claim.fromTick < firstTick) continue;
      const explanation = explainer.explain(entry.claim);
      if (explanation.cause !== "unexplained" || sameRules) result.#all.push(toCorrection(explanation));
    }
    return result;
  }

  /** The first correction that no replay reproduces. */
  get unexplained(): ExplainedCorrection | undefined {
    return this.#all.find(({ cause }) => cause === "unexplained");
  }

  /** The counts of the corrections, and the corrections nearest to a tick. */
  around(tick: number): ReplayReport["corrections"] {
    const byCause = noCauses();
    for (const { cause } of this.#all) byCause[cause]++;
    const nearest = this.#all
      .toSorted((a, b) => Math.abs(a.tick - tick) - Math.abs(b.tick - tick))
      .slice(0, MAX_NEAREST)
      .sort((a, b) => a.tick - b.tick);
    return { total: this.#total, byCause, skipped: this.#total - this.#all.length, nearest };
  }
}
