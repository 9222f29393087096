import type { State } from "../../../game/state.js";
import { type CallObserver, RuleError } from "../../../simulate/call.js";
import { compareTicks, type TickDifference } from "../../../simulate/compare-ticks.js";
import { Simulator } from "../../../simulate/simulator.js";
import { Tick } from "../../../simulate/tick.js";
import { AmbientValues, type Variation } from "../../machine/ambient-values.js";
import type { IdleCall, Machine } from "../../machine/machine.js";
import type { AuditSetup } from "./audit.js";

/** One of the audit's instances. */
export interface Instance {
  readonly machine: Machine;
  readonly twin: Twin;
}

/** Another instance of the game, which runs journalled ticks again. The same arguments must give the same result. */
export class Twin {
  /** Whether its `t.opaque` objects stay from one tick to the next. Its owner must then release it. */
  staysLive = false;
  readonly #machine: Machine;
  readonly #host: Machine;
  readonly #simulator: Simulator;
  readonly #tick: Tick;

  constructor(machine: Machine, { host, setup, past }: AuditSetup, observer: CallObserver = machine) {
    this.#machine = machine;
    this.#host = host;
    this.#simulator = new Simulator(machine.model, setup, observer, past);
    if (this.#simulator.opaque) this.#simulator.opaque.keptTicks = 1;
    this.#tick = new Tick(machine.model);
  }

  /**
   * Runs the host's newest tick, with the chance and the time that the host had, or with a variation of them. Returns how
   * its result differs from the original's, or what it threw. `previous` is not read for tick 0.
   */
  rerun(previous: State, original: Tick, variation?: Variation): TickDifference | RuleError | undefined {
    const tape = this.#host.tapeOf(original.number);
    const tick = this.run(previous, original, tape && new AmbientValues(tape, variation));
    const outcome = tick instanceof RuleError ? tick : compareTicks(this.#machine.model, original, tick);
    if (outcome === undefined) this.#simulator.opaque?.standFor(original.state);
    return outcome;
  }

  release(): void {
    this.#simulator.opaque?.release();
  }

  /** Runs what went into a tick. The result holds until the next run. */
  run(previous: State, original: Tick, values: AmbientValues | undefined): Tick | RuleError {
    const tick = this.#tick.repeat(original);
    this.#machine.values = values;
    try {
      if (tick.number === 0) this.#simulator.setup(tick);
      else this.#simulator.advance(previous, tick);
      return tick;
    } catch (error) {
      return asRuleError(error);
    } finally {
      this.#machine.values = undefined;
      if (!this.staysLive) this.release();
    }
  }

  /** Returns the input that `idle` gives, or what it threw. */
  idle({ last, seat, tick }: IdleCall, values: AmbientValues): unknown {
    this.#machine.values = values;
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
