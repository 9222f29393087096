import { MetricsCollector } from "../../metrics/collector.js";
import type { Tick } from "../../simulate/tick.js";
import type { Machine } from "../machine/machine.js";
import type { Measurement } from "../results/match-result.js";
import { SERVER } from "../results/whereabouts.js";
import type { Judge } from "./judge.js";

/** A reason for not qualifying becomes a row of the report, so its length is limited. */
const MAX_REASON_LENGTH = 80;

/** Collects a project's metrics over a match, and asks whether the match qualifies. */
export class Measurer {
  readonly #judge: Judge;
  readonly #machine: Machine;
  #collector: MetricsCollector | undefined;
  #last: Tick | undefined;

  /** `machine` is an instance that plays no part in the match. */
  constructor(judge: Judge, machine: Machine) {
    const { config, model } = machine;
    this.#judge = judge;
    this.#machine = machine;
    this.#collector = config.metrics && new MetricsCollector(model, config.metrics, { refusesWrites: true });
  }

  watch(tick: Tick): void {
    this.#last = tick;
    try {
      this.#collector?.watch(tick);
    } catch (error) {
      this.#collector = undefined;
      this.#threw(error, "a metric");
    }
  }

  /** `events` is how often each happened. */
  close(events: ReadonlyMap<string, number>): Measurement {
    let who = "a metric";
    try {
      const metrics = this.#collector?.result() ?? null;
      who = "qualifies";
      return { metrics, unqualified: this.#ask(events) };
    } catch (error) {
      this.#threw(error, who);
      return { metrics: null, unqualified: null };
    }
  }

  #ask(counts: ReadonlyMap<string, number>): string | null {
    const { config, model } = this.#machine;
    const last = this.#last;
    if (config.qualifies === undefined || last === undefined || this.#judge.aborted) return null;
    const events = Object.fromEntries(model.events.all.map(({ name }) => [name, counts.get(name) ?? 0]));
    const outcome = last.ended ? (last.outcome as never) : undefined;
    const verdict = config.qualifies({
      outcome,
      state: model.state.clone(last.state),
      events,
      seconds: last.number / model.game.tickRate,
    });
    return reasonIn(verdict);
  }

  #threw(error: unknown, who: string): void {
    this.#judge.faults.addThrown(withStackOfCause(error), SERVER, { name: who }, this.#judge.tick);
  }
}

/** Why `qualifies` turned a match down, from what it returned, or null if it did not. */
export function reasonIn(verdict: unknown): string | null {
  if (typeof verdict !== "boolean" && typeof verdict !== "string")
    throw new TypeError("qualifies must return true, false or a reason.");
  return verdict === true ? null : (verdict || "did not qualify").slice(0, MAX_REASON_LENGTH);
}

/** The collector's error names the metric, and what it caught has the line. */
export function withStackOfCause(error: unknown): unknown {
  if (error instanceof Error && error.cause instanceof Error) error.stack = error.cause.stack;
  return error;
}
