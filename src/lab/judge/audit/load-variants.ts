import type { State } from "../../../game/state.js";
import { RuleError } from "../../../simulate/call.js";
import type { Tick } from "../../../simulate/tick.js";
import { ambientFault } from "../../machine/ambient.js";
import { type LoadPlace, type LoadVariation, loadVariations } from "../../machine/load-calls.js";
import type { AmbientTrials } from "./ambient-trials.js";
import type { AuditSetup } from "./audit.js";
import type { Instance } from "./twin.js";

/** An instance that got other values at one place as it loaded. One with extreme values runs only some ticks. */
interface Variant extends Instance {
  readonly place: LoadPlace;
  readonly isExtreme: boolean;
}

/** Finds results that depend on what a module took from chance, the clock or the engine's maths as it loaded. */
export class LoadVariants {
  readonly #setup: AuditSetup;
  readonly #trials: AmbientTrials;
  readonly #isExplained: (field: string | null) => boolean;
  #variants: Variant[] = [];

  /** `isExplained` says whether another bug accounts for two instances that differ in a field. */
  constructor(setup: AuditSetup, trials: AmbientTrials, isExplained: (field: string | null) => boolean) {
    this.#setup = setup;
    this.#trials = trials;
    this.#isExplained = isExplained;
  }

  async load(places: readonly LoadPlace[], load: (variation: LoadVariation) => Promise<Instance>): Promise<void> {
    for (const [index, place] of places.entries()) {
      for (const [turn, variation] of loadVariations(place, index).entries()) {
        // A project that cannot load with some value has no result to compare.
        const instance = await load(variation).catch(() => undefined);
        if (instance !== undefined) this.#variants.push({ place, isExtreme: turn > 0, ...instance });
      }
    }
  }

  /** Checks a tick that the host has just run. `isChosen` marks one that is unlike those before it, or a sample. */
  watch(previous: State, tick: Tick, isChosen: boolean): void {
    const { host, faults } = this.#setup;
    for (const { machine, twin, place, isExtreme } of this.#variants) {
      const outcome = isExtreme && !isChosen ? undefined : twin.rerun(previous, tick);
      if (outcome === undefined) continue;
      const { number } = tick;
      const { kind, name, site } = place;
      const field = outcome instanceof RuleError ? null : outcome.field;
      this.#trials.ruleOut({ run: `variant ${site?.site}`, machine, previous, tick }, () => {
        this.#variants = this.#variants.filter((other) => other.place !== place);
        // A rule that subtracts the time of loading from the present has one bug, in the rule.
        if (this.#isExplained(field)) return;
        const what = `The result of ${outcome.rule} depends on a value that a module took from ${name} as it loaded`;
        faults.add({ ...ambientFault(kind, name, what, host.model.hasPeers), site, field, tick: number });
      });
    }
  }
}
