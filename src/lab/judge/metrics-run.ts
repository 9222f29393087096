import type { MetricsCollector } from "../../metrics/collector.js";
import type { Measurement } from "../results/match-result.js";

/** A reason for not qualifying becomes a row of the report, so its length is limited. */
const MAX_REASON_LENGTH = 80;

/** Runs a project's metrics and its `qualifies` for one match of either kind of game, and reports what they throw. */
export class MetricsRun {
  /** Undefined if there are no metrics, and once one has thrown. */
  #collector: MetricsCollector | undefined;
  readonly #onThrown: (error: unknown, who: string) => void;

  constructor(collector: MetricsCollector | undefined, onThrown: (error: unknown, who: string) => void) {
    this.#collector = collector;
    this.#onThrown = onThrown;
  }

  listensTo(event: string): boolean {
    return this.#collector?.listensTo(event) ?? false;
  }

  watch(tick: Parameters<MetricsCollector["watch"]>[0]): void {
    try {
      this.#collector?.watch(tick);
    } catch (error) {
      this.#collector = undefined;
      this.#onThrown(error, "a metric");
    }
  }

  /** `ask` returns what `qualifies` does, or true where that is not asked. */
  close(ask: () => unknown): Measurement {
    let who = "a metric";
    try {
      const metrics = this.#collector?.result() ?? null;
      who = "qualifies";
      return { metrics, unqualified: reasonIn(ask()) };
    } catch (error) {
      this.#onThrown(error, who);
      return { metrics: null, unqualified: null };
    }
  }
}

/** Why `qualifies` turned a match down, from what it returned, or null if it did not. */
function reasonIn(verdict: unknown): string | null {
  if (typeof verdict !== "boolean" && typeof verdict !== "string")
    throw new TypeError("qualifies must return true, false or a reason.");
  return verdict === true ? null : (verdict || "did not qualify").slice(0, MAX_REASON_LENGTH);
}
