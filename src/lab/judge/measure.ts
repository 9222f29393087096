import { MetricsCollector } from "../../metrics/collector.js";
import type { Tick } from "../../simulate/tick.js";
import type { Machine } from "../machine/machine.js";
import type { Measurement } from "../results/match-result.js";
import { SERVER } from "../results/whereabouts.js";
import type { Judge } from "./judge.js";
import { MetricsRun } from "./metrics-run.js";

/** Collects a project's metrics over a match, and asks whether the match qualifies. */
export class Measurer {
  readonly #judge: Judge;
  readonly #machine: Machine;
  readonly #metrics: MetricsRun;
  #last: Tick | undefined;

  /** `machine` is an instance that plays no part in the match. */
  constructor(judge: Judge, machine: Machine) {
    const { config, model } = machine;
    this.#judge = judge;
    this.#machine = machine;
    const collector = config.metrics && new MetricsCollector(model, config.metrics, { refusesWrites: true });
    this.#metrics = new MetricsRun(collector, (error, who) => this.#threw(error, who));
  }

  watch(tick: Tick): void {
    this.#last = tick;
    this.#metrics.watch(tick);
  }

  /** `events` is how often each happened. */
  close(events: ReadonlyMap<string, number>): Measurement {
    return this.#metrics.close(() => this.#ask(events));
  }

  #ask(counts: ReadonlyMap<string, number>): unknown {
    const { config, model } = this.#machine;
    const last = this.#last;
    if (config.qualifies === undefined || last === undefined || this.#judge.aborted) return true;
    const events = Object.fromEntries(model.events.all.map(({ name }) => [name, counts.get(name) ?? 0]));
    const outcome = last.ended ? (last.outcome as never) : undefined;
    return config.qualifies({
      outcome,
      state: model.state.clone(last.state),
      events,
      seconds: last.number / model.game.tickRate,
    });
  }

  #threw(error: unknown, who: string): void {
    this.#judge.faults.addThrown(withStackOfCause(error), SERVER, { name: who }, this.#judge.tick);
  }
}

/** The collector's error names the metric, and what it caught has the line. */
export function withStackOfCause(error: unknown): unknown {
  if (error instanceof Error && error.cause instanceof Error) error.stack = error.cause.stack;
  return error;
}
