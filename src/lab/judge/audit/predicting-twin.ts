import type { Player, State } from "../../../game/state.js";
import { type Call, type CallObserver, RuleError } from "../../../simulate/call.js";
import { MoveRunner } from "../../../simulate/move-runner.js";
import type { Move, Tick } from "../../../simulate/tick.js";
import type { Machine } from "../../machine/machine.js";
import type { AuditSetup } from "./audit.js";
import { Twin } from "./twin.js";

/**
 * A twin that runs each move once for nothing just before it runs it in earnest, as a machine that predicts does.
 * Whole ticks always make their calls in one order, so they cannot show what one call leaves and the next uses up, such
 * as a regular expression's `lastIndex`.
 */
export class PredictingTwin extends Twin {
  /** The moves of the running tick that are still to come. */
  readonly #moves: Move[];

  constructor(machine: Machine, audit: AuditSetup) {
    const { model } = machine;
    const runner = new MoveRunner(model, audit.setup, machine);
    const moves: Move[] = [];
    const predict = ({ before, view, tick }: Call): void => {
      const { input, number } = moves.shift() as Move;
      const { name, values } = machine;
      // A trace goes by the machine's name, and must see the same calls here as on the host.
      machine.name = "prediction";
      machine.values = undefined;
      try {
        runner.move(model.player.create(), before as Player, input, view as State, number, tick);
      } catch (error) {
        if (!(error instanceof RuleError)) throw error;
      } finally {
        machine.name = name;
        machine.values = values;
      }
    };
    const observer: CallObserver = {
      enter(call) {
        if (call.rule === "move") predict(call);
        machine.enter(call);
      },
      exit: (call) => machine.exit(call),
      fault: (call, fault) => machine.fault(call, fault),
    };
    super(machine, audit, observer);
    this.#moves = moves;
  }

  override rerun(previous: State, original: Tick): ReturnType<Twin["rerun"]> {
    this.#moves.splice(0, this.#moves.length, ...original.moves.slice(0, original.moveCount));
    return super.rerun(previous, original);
  }
}
