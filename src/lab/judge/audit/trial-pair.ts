import type { State } from "../../../game/state.js";
import { RuleError } from "../../../simulate/call.js";
import { changedField } from "../../../simulate/changed-field.js";
import { compareTicks } from "../../../simulate/compare-ticks.js";
import type { Tick } from "../../../simulate/tick.js";
import { AmbientValues, type Choice, type Tape, type Variation } from "../../machine/ambient-values.js";
import type { IdleCall, Machine } from "../../machine/machine.js";
import type { Instance } from "./twin.js";

/** What a trial runs again: a tick from the state before it, or a call of `idle`. */
export type Subject = { readonly tape: Tape } & (
  | { readonly previous: State; readonly tick: Tick }
  | { readonly idle: IdleCall }
);

/** What other values changed. `field` is null where they decide whether a rule throws. */
export interface Effect {
  readonly field: string | null;
}

/**
 * Two instances that load alike and run the same calls. One always gets the authority's chance and time. So whatever
 * their modules keep, only the other's different values can set them apart.
 */
export class TrialPair {
  readonly #control: Instance;
  readonly #varied: Instance;

  constructor(control: Instance, varied: Instance) {
    this.#control = control;
    this.#varied = varied;
  }

  /** Without a variation, an effect shows that a module has kept a value from an earlier run. */
  run(subject: Subject, variation?: Variation, choiceOn?: (machine: Machine) => Choice): Effect | undefined {
    const { tape } = subject;
    // Distorted maths draws nothing, so the control need not know which calls are chosen.
    const controlChoice = variation?.mathFactor === undefined ? choiceOn?.(this.#control.machine) : undefined;
    const control = new AmbientValues(tape, undefined, controlChoice);
    const expected = resultOn(this.#control, subject, control);
    const values = new AmbientValues(tape, variation, choiceOn?.(this.#varied.machine), control);
    const result = resultOn(this.#varied, subject, values);
    if (expected instanceof RuleError || result instanceof RuleError)
      return expected instanceof RuleError && result instanceof RuleError ? undefined : { field: null };
    const { model } = this.#varied.machine;
    if (!("idle" in subject)) return compareTicks(model, expected as Tick, result as Tick);
    const field = changedField(model.game.input, model.input, "input", expected, result);
    return field === undefined ? undefined : { field };
  }
}

function resultOn({ twin }: Instance, subject: Subject, values: AmbientValues): unknown {
  return "idle" in subject ? twin.idle(subject.idle, values) : twin.run(subject.previous, subject.tick, values);
}
