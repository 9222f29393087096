import type { Model } from "../../../game/model.js";
import type { State } from "../../../game/state.js";
import { type CallObserver, RuleError } from "../../../simulate/call.js";
import { compareTicks, type TickDifference } from "../../../simulate/compare-ticks.js";
import type { Journal } from "../../../simulate/journal.js";
import { Simulator } from "../../../simulate/simulator.js";
import { type MatchSetup, Tick } from "../../../simulate/tick.js";
import type { IdleCall, Machine } from "../../machine/machine.js";

/** One of the audit's instances. */
export interface Instance {
  readonly machine: Machine;
  readonly twin: Twin;
}

/** Another instance of the game, which runs journalled ticks again. The same arguments must give the same result. */
export class Twin {
  readonly #model: Model;
  readonly #simulator: Simulator;
  readonly #tick: Tick;

  constructor(model: Model, match: MatchSetup, observer: CallObserver, past?: Pick<Journal, "at">) {
    this.#model = model;
    this.#simulator = new Simulator(model, match, observer, past);
    this.#tick = new Tick(model);
  }

  /** Returns how its result differs from the original's, or what it threw. `previous` is not read for tick 0. */
  rerun(previous: State, original: Tick): TickDifference | RuleError | undefined {
    const tick = this.run(previous, original);
    return tick instanceof RuleError ? tick : compareTicks(this.#model, original, tick);
  }

  /** Runs what went into a tick. The result holds until the next run. */
  run(previous: State, original: Tick): Tick | RuleError {
    const tick = this.#tick.repeat(original);
    try {
      if (tick.number === 0) this.#simulator.setup(tick);
      else this.#simulator.advance(previous, tick);
      return tick;
    } catch (error) {
      return asRuleError(error);
    }
  }

  /** Returns the input that `idle` gives, or what it threw. */
  idle({ last, seat, tick }: IdleCall): unknown {
    try {
      return this.#simulator.rules.idle(last, seat, tick);
    } catch (error) {
      return asRuleError(error);
    }
  }
}

function asRuleError(error: unknown): RuleError {
  if (error instanceof RuleError) return error;
  throw error;
}
