// A second instance of the server, which starts as the real one does and then plays no part. Calls are replayed on it.

import type { Site } from "../../../project/sites.js";
import { describeChanges } from "../../../schema/describe-changes.js";
import { describeThrown } from "../../../simulate/call.js";
import { anything } from "../../../virtual/core/anything.js";
import { EndlessLoop } from "../../faults/endless-loop.js";
import { canonicalText, capture } from "../snapshot.js";
import { AmbientLines } from "./ambient-lines.js";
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
  readonly ambient: AmbientLines;
  readonly #stateSlot: number;
  #audits = 0;

  constructor(stateSlot: number, siteOf: (stack: string) => Site | null) {
    this.#stateSlot = stateSlot;
    this.ambient = new AmbientLines(siteOf);
  }

  /** Runs one call on a lent state, and returns the state after it. */
  run(state: unknown, slots: Slots): unknown {
    return this.ambient.replay(() => this.#call(state, slots));
  }

  /** Replays a call. Returns how that differs from what the call gave, or undefined if it does not. */
  flawOf(slots: Slots, after: unknown): { readonly field: string | null; readonly text: string } | undefined {
    const { ambient } = this;
    const isTracing = ++this.#audits <= FIRST_TRACES || this.#audits % TRACE_EVERY === 0;
    const call = (): unknown => this.#call(lend(slots[this.#stateSlot]), slots);
    try {
      const replayed = ambient.replay(call, isTracing);
      const agrees = isSame(replayed, after);
      const { wasDrawn } = ambient;
      if (wasDrawn) this.#judgeAmbient(call, replayed, isTracing || ambient.hasNews || !(agrees || ambient.hasEffect));
      // A clock or chance that changes the state explains any difference, and is reported by itself.
      if (agrees || (wasDrawn && ambient.hasEffect)) return undefined;
      const changes = changesBetween(after, replayed);
      return { field: changes[0]?.path ?? null, text: describeChanges(changes, "was", "and in the replay") };
    } catch (error) {
      if (error instanceof ReplayError) return { field: null, text: `the replay threw ${error.message}` };
      throw error;
    }
  }

  #judgeAmbient(call: () => unknown, replayed: unknown, isDue: boolean): void {
    const { ambient } = this;
    const orThrown = (): unknown => {
      try {
        return call();
      } catch (error) {
        if (error instanceof ReplayError) return error.message;
        throw error;
      }
    };
    if (isDue || (!ambient.hasEffect && ambient.screens(orThrown, replayed))) ambient.judge(orThrown);
  }

  #call(state: unknown, slots: Slots): unknown {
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
}
