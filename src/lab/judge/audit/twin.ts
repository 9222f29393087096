import type { Model } from "../../../game/model.js";
import type { State } from "../../../game/state.js";
import { type CallObserver, RuleError } from "../../../simulate/call.js";
import { compareTicks, type TickDifference } from "../../../simulate/compare-ticks.js";
import type { Journal } from "../../../simulate/journal.js";
import { Simulator } from "../../../simulate/simulator.js";
import { type MatchSetup, Tick } from "../../../simulate/tick.js";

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
    const tick = this.#tick.repeat(original);
    try {
      if (tick.number === 0) this.#simulator.setup(tick);
      else this.#simulator.advance(previous, tick);
    } catch (error) {
      if (error instanceof RuleError) return error;
      throw error;
    }
    return compareTicks(this.#model, original, tick);
  }
}
