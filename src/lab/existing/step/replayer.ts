// A second instance of the server, which starts as the real one does and then plays no part. Calls are replayed on it.

import type { OnAmbient } from "../../../project/globals/globals.js";
import { createDate } from "../../../project/globals/machine-clock.js";
import { createMath } from "../../../project/globals/machine-math.js";
import type { Site } from "../../../project/sites.js";
import { describeChanges } from "../../../schema/describe-changes.js";
import { describeThrown } from "../../../simulate/call.js";
import { anything } from "../../../virtual/core/anything.js";
import { errorWithStack } from "../../../virtual/core/blocked.js";
import type { Machine } from "../../../virtual/core/machine.js";
import type { GlobalObject } from "../../../virtual/program/global-object.js";
import { EndlessLoop } from "../../faults/endless-loop.js";
import type { FaultDetails } from "../../faults/fault-log.js";
import { ambientFault } from "../../machine/ambient.js";
import { canonicalText, capture } from "../snapshot.js";
import { isObject, lend } from "./state-copy.js";
import { changesBetween, isSame } from "./state-diff.js";

/** Ambient calls are traced to their lines in this many replays, and then in one of this many, since a stack is slow. */
const FIRST_TRACES = 8;
const TRACE_EVERY = 251;

export type StepFunction = (this: unknown, ...args: unknown[]) => unknown;

/** A copy of `this` and of each argument, in that order. */
export type Slots = readonly unknown[];

/** What a function that was passed to the step returned, by its arguments. A replay must not call the real one. */
export class Answers {
  readonly #byQuestion = new Map<string, unknown>();

  /** The function to pass in place of `real`. */
  recording(real: StepFunction, copy: (value: unknown) => unknown): StepFunction {
    const note = (args: unknown[], result: unknown): unknown => {
      if (result !== undefined) this.#byQuestion.set(questionOf(args), copy(result));
      return result;
    };
    return new Proxy(real, { apply: (target, self, args) => note(args, Reflect.apply(target, self, args)) });
  }

  /** The function to pass in a replay. What was passed may have been a stub, so it also accepts any other use. */
  replaying(): unknown {
    const answers = this.#byQuestion;
    const apply = (_stub: object, _self: unknown, args: unknown[]): unknown =>
      answers.size === 0 ? undefined : lend(answers.get(questionOf(args)));
    return new Proxy(anything() as object, { apply });
  }
}

const questionOf = (args: unknown[]): string => canonicalText(capture(args).snapshot);

/** The state after a call: what it returned, if that looks like the state that it was given, and otherwise that state. */
export function stateAfter(state: unknown, result: unknown): unknown {
  if (!isObject(state)) return typeof result === typeof state ? result : state;
  if (!isObject(result) || result === state) return state;
  if (Object.getPrototypeOf(result) !== Object.getPrototypeOf(state) && Symbol.iterator in result) return state;
  const keys = Object.keys(state);
  const shared = keys.filter((key) => key in result).length;
  return shared > 0 && 2 * shared >= Math.min(keys.length, Object.keys(result).length) ? result : state;
}

/** A replay threw, as it may when it mixes the values of two sides. */
export class ReplayError extends Error {}

export class Replayer {
  /** Undefined until the instance has loaded the step's module. */
  step: StepFunction | undefined;
  isReplaying = false;
  /** The last line at which a replay wrote to a variable of a module. */
  outerWrite: Site | undefined;
  readonly #stateSlot: number;
  readonly #siteOf: (stack: string) => Site | null;
  readonly #ambient: Omit<FaultDetails, "tick">[] = [];
  #isTracing = false;
  #hasReadChance = false;
  #audits = 0;
  readonly #seenAmbient = new Set<string>();

  constructor(stateSlot: number, siteOf: (stack: string) => Site | null) {
    this.#stateSlot = stateSlot;
    this.#siteOf = siteOf;
  }

  /** Gives the instance clocks, chance and maths that report their use in a replay. */
  watch(global: GlobalObject, machine: Machine): void {
    const onAmbient: OnAmbient = (kind, name) => {
      if (!this.isReplaying) return undefined;
      this.#hasReadChance ||= kind !== "math";
      if (!this.#isTracing && this.#seenAmbient.has(name)) return undefined;
      this.#seenAmbient.add(name);
      const site = this.#siteOf(String(errorWithStack(name).stack));
      const fault = ambientFault(kind, name, `The step uses ${name}`, false);
      const fix =
        kind === "math" ? fault.fix : "Put the value into the input or the state, so that both sides have it.";
      this.#ambient.push({ ...fault, site, about: site?.site ?? name, ...(fix && { fix }) });
      return undefined;
    };
    const { Math: own, performance } = global.value as unknown as typeof globalThis;
    const { now } = performance;
    performance.now = () => {
      onAmbient("clock", "performance.now");
      return now();
    };
    global.define({ Math: createMath(own.random, onAmbient), Date: createDate(() => machine.wallMs(), onAmbient) });
  }

  /** Runs one call on a lent state, and returns the state after it. */
  run(state: unknown, slots: Slots): unknown {
    const lent = slots.map((slot, index) => {
      if (index === this.#stateSlot) return state;
      return slot instanceof Answers ? slot.replaying() : lend(slot);
    });
    this.isReplaying = true;
    try {
      return stateAfter(state, (this.step as StepFunction).call(...(lent as [unknown])));
    } catch (thrown) {
      if (thrown instanceof EndlessLoop) throw thrown;
      throw new ReplayError(describeThrown(thrown), { cause: thrown });
    } finally {
      this.isReplaying = false;
    }
  }

  /** Replays a call. Returns how that differs from what the call gave, or undefined if it does not. */
  flawOf(slots: Slots, after: unknown): { readonly field: string | null; readonly text: string } | undefined {
    this.#isTracing = ++this.#audits <= FIRST_TRACES || this.#audits % TRACE_EVERY === 0;
    this.#hasReadChance = false;
    try {
      const replayed = this.run(lend(slots[this.#stateSlot]), slots);
      // A clock or chance explains any difference, and is reported by itself.
      if (this.#hasReadChance || isSame(replayed, after)) return undefined;
      const changes = changesBetween(after, replayed);
      return { field: changes[0]?.path ?? null, text: describeChanges(changes, "was", "and in the replay") };
    } catch (error) {
      if (error instanceof ReplayError) return { field: null, text: `the replay threw ${error.message}` };
      throw error;
    } finally {
      this.#isTracing = false;
    }
  }

  /** The ambient calls that replays have made since it was last asked. */
  takeAmbient(): readonly Omit<FaultDetails, "tick">[] {
    return this.#ambient.length === 0 ? this.#ambient : this.#ambient.splice(0);
  }
}
