import type { Model } from "../game/model.js";
import { clear } from "../game/state.js";
import { RuleError } from "../simulate/call.js";
import type { Journal } from "../simulate/journal.js";
import { Simulator } from "../simulate/simulator.js";
import type { MatchSetup, Tick } from "../simulate/tick.js";
import { hashOfTick } from "./tick-hash.js";

/** The rules are given up on after this many throws, since each may be a loop that a guard took seconds to stop. */
const MAX_THROWS = 2;

/** Runs the rules for the ticks of which a recording has only the inputs and a hash. */
export class Rebuilder {
  readonly #model: Model;
  readonly #journal: Journal;
  readonly #simulator: Simulator;
  #throws = 0;

  constructor(model: Model, match: MatchSetup, journal: Journal) {
    this.#model = model;
    this.#journal = journal;
    this.#simulator = new Simulator(model, match, undefined, journal);
  }

  /** Fills in the journal's newest tick, and returns whether it came out as recorded. If not, it is left blank. */
  rebuild(tick: Tick, hash: number): boolean {
    const previous = this.#journal.at(tick.number - 1);
    if (previous === undefined || this.#throws >= MAX_THROWS) return false;
    try {
      this.#simulator.advance(previous.state, tick);
      if (hashOfTick(this.#model, tick) === hash) return true;
    } catch (error) {
      if (!(error instanceof RuleError)) throw error;
      this.#throws++;
    }
    tick.state = this.#model.state.create();
    tick.rostered = tick.outcome = null;
    tick.ended = false;
    clear(tick.events);
    return false;
  }

  release(): void {
    this.#simulator.opaque?.release();
  }
}
