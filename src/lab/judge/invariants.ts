import type { Model } from "../../game/model.js";
import type { State } from "../../game/state.js";
import { mix } from "../../schema/hash.js";
import { describeThrown } from "../../simulate/call.js";
import type { Tick } from "../../simulate/tick.js";
import type { FaultLog } from "../faults/fault-log.js";
import type { Machine } from "../machine/machine.js";

type InvariantCheck = (state: State, tick: { previous: State; events: readonly unknown[] }) => unknown;

/** Follows the confirmed ticks of a match: counts their events, hashes them, and checks the project's invariants. */
export class Invariants {
  readonly events = new Map<string, number>();
  digest = 0;
  readonly #model: Model;
  readonly #faults: FaultLog;
  /** An invariant that broke is not asked again: its first breach is the one to read. */
  #invariants: readonly (readonly [name: string, check: InvariantCheck])[];
  /** Invariants see copies, so that they cannot change the match. */
  #state: State;
  #watched = 0;
  readonly #context: { previous: State; events: readonly unknown[] };

  constructor({ model, config }: Machine, faults: FaultLog) {
    this.#model = model;
    this.#faults = faults;
    this.#invariants = Object.entries(config.invariants ?? {}) as [string, InvariantCheck][];
    this.#state = model.state.create();
    this.#context = { previous: model.state.create(), events: [] };
  }

  watch(tick: Tick): void {
    const model = this.#model;
    this.digest = model.state.hash(tick.state, this.digest);
    for (const { name, data } of tick.events) {
      const type = model.events.of(name);
      this.events.set(name, (this.events.get(name) ?? 0) + 1);
      this.digest = type.ops.hash(data, mix(this.digest, type.index));
    }
    if (this.#invariants.length === 0) return;

    const context = this.#context;
    const spare = context.previous;
    context.previous = this.#state;
    context.events = tick.events;
    this.#state = model.state.copy(spare, tick.state);
    // The first tick has no tick before it. A replay's first may be from mid-match.
    if (this.#watched++ > 0)
      for (const invariant of this.#invariants) this.#check(invariant[0], invariant[1], tick.number);
  }

  #check(name: string, check: InvariantCheck, tick: number): void {
    let how: string;
    let thrown: unknown;
    try {
      const verdict = check(this.#state, this.#context);
      if (verdict === true || verdict === undefined) return;
      how =
        typeof verdict === "string"
          ? `: ${verdict}`
          : verdict === false
            ? "."
            : `: it returned ${describeThrown(verdict)}, not true.`;
    } catch (error) {
      thrown = error;
      how = `: it threw ${describeThrown(error)}`;
    }
    this.#invariants = this.#invariants.filter(([other]) => other !== name);
    const message = `The invariant "${name}" broke${how}`;
    this.#faults.add({ kind: "invariant", about: name, tick, site: this.#faults.siteOf(thrown), message });
  }
}
