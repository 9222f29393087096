import { modelOf } from "../../src/game/model.js";
import { Journal } from "../../src/simulate/journal.js";
import { Simulator } from "../../src/simulate/simulator.js";

/** Runs a game's rules with no network: one move a seat each tick. `state` may be edited between ticks. */
export class Table {
  state: any;
  /** Every event so far. */
  events: any[] = [];
  /** Every value that had to be put right. */
  faults: any[] = [];
  outcome: any;
  model;
  #journal;
  #simulator;

  constructor(game: any, seats: number, { seed = 1, settings = {} } = {}) {
    this.model = modelOf(game);
    this.#journal = new Journal(this.model);
    const match = { moveSeed: seed, stepSeed: seed + 1, settings: this.model.resolveSettings(settings) };
    this.#simulator = new Simulator(this.model, match, {
      enter() {},
      exit() {},
      fault: (_, fault) => this.faults.push(fault),
    });
    const first = this.#journal.begin(0);
    this.#simulator.setup(first);
    this.state = first.state;
    this.run((tick) => {
      for (let seat = 0; seat < seats; seat++) tick.joins.push({ seat, data: this.model.join.create() });
    });
  }

  tick(inputs: Record<number, object> = {}) {
    return this.run((tick) => {
      for (const { seat } of this.state.players) {
        tick.addMove(seat, tick.number, { ...(this.model.input.create() as object), ...inputs[seat] });
      }
    });
  }

  /** Runs one tick that `fill` puts together. */
  run(fill: (tick: any) => void) {
    const tick = this.#journal.begin(this.#journal.newest + 1);
    fill(tick);
    this.#simulator.advance(this.state, tick);
    this.state = tick.state;
    this.events.push(...tick.events);
    if (tick.ended) this.outcome = tick.outcome;
    return this;
  }
}
