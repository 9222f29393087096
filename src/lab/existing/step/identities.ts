// Says which input a call of the step is for, where the config's `identify` does so in place of a stamp.
import { UsageError } from "../../../node/usage-error.js";
import { show } from "../../../node/values.js";
import type { Identify, StepCall } from "../../../project/config/existing.js";
import { describeThrown } from "../../../simulate/call.js";
import { type Input, Stamp, stampOf } from "./ledger.js";
import { isObject } from "./state-copy.js";

/** A seat's newest inputs are known by their names: over two minutes at 60 a second. */
const MAX_NAMES = 8192;

export class Identities {
  readonly #identify: Identify;
  readonly #named: Map<unknown, Stamp>[];
  readonly #unnamed: (seat: number, orNew: boolean) => Input | undefined;
  /** The server tells a second packet from a repeat by the object that holds the input. */
  readonly #copies = new WeakMap<object, Stamp>();

  /** `unnamed` takes the input that a seat has just marked, if there is one, and with `orNew` marks one otherwise. */
  constructor(identify: Identify, seats: number, unnamed: (seat: number, orNew: boolean) => Input | undefined) {
    this.#identify = identify;
    this.#named = Array.from({ length: seats }, () => new Map());
    this.#unnamed = unnamed;
  }

  of(call: StepCall): Stamp | undefined {
    const found = this.#ask(call);
    if (found === null || (call.seat !== null && found.seat !== call.seat)) return undefined;
    const names = this.#named[found.seat] as Map<unknown, Stamp>;
    const known = names.get(found.input);
    if (call.seat === null) return known && this.#copyOf(known, call.input);
    const input = stampOf(call.input)?.input ?? this.#unnamed(call.seat, known === undefined);
    if (input === undefined || input === known?.input) return known;
    names.delete(found.input);
    names.set(found.input, new Stamp(input));
    if (names.size > 2 * MAX_NAMES) this.#named[found.seat] = new Map([...names].slice(-MAX_NAMES));
    return names.get(found.input);
  }

  #copyOf(stamp: Stamp, value: unknown): Stamp {
    if (!isObject(value)) return stamp;
    if (this.#copies.get(value)?.input !== stamp.input) this.#copies.set(value, new Stamp(stamp.input));
    return this.#copies.get(value) as Stamp;
  }

  #ask(call: StepCall): ReturnType<Identify> {
    const side = call.seat === null ? "the server" : "a client";
    let found: ReturnType<Identify>;
    try {
      found = this.#identify(call) ?? null;
    } catch (thrown) {
      throw new UsageError(`existing.step.identify threw ${describeThrown(thrown)} for a call on ${side}. Fix it.`);
    }
    if (found === null || (this.#named[found.seat] && ["number", "string"].includes(typeof found.input))) return found;
    throw new UsageError(
      `existing.step.identify returned ${show(found)} for a call on ${side}. Return null, or { seat, input } with a seat from 0 to ${this.#named.length - 1} and the input's number.`,
    );
  }
}
