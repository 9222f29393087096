// What the instrumented programs of one match call: as they define the step and their classes, and as the server writes.
import { UsageError } from "../../../node/usage-error.js";
import type { ExistingStep } from "../../../project/config/existing.js";
import type { Hooks } from "../../../project/factory.js";
import { didYouMean } from "../../../text/nearest.js";
import { COLYSEUS_FILES } from "./colyseus-inputs.js";
import type { Place, StepHooks } from "./instrument.js";
import type { StepFunction } from "./replayer.js";
import { isObject } from "./state-copy.js";

/** What one machine does with what its program tells it. */
export interface HookListener {
  /** Returns what is to take the step's place. */
  wrap(step: StepFunction): StepFunction;
  /** A class of the game's was defined. It has the same name on every machine. */
  defined(name: string, prototype: object): void;
  /** A class of Colyseus's input channel was defined. */
  definedByColyseus?(prototype: object): void;
  writes?(place: Place, target: object): void;
  stores?(place: Place, value: object): void;
  writesOuter?(place: Place): void;
  refuse(error: UsageError): void;
}

export function createHooks(step: ExistingStep, places: readonly Place[], listener: HookListener): Hooks {
  const wrapped = new WeakSet<object>();
  const defined = new WeakSet<object>();
  const wrap = (real: unknown, hint = ""): unknown => {
    if (typeof real !== "function") {
      const name = JSON.stringify(step.export);
      listener.refuse(
        new UsageError(`existing.step.export is ${name}, which is not a function of ${step.module}.${hint}`),
      );
      return real;
    }
    const made = wrapped.has(real) ? real : listener.wrap(real as StepFunction);
    wrapped.add(made);
    return made;
  };
  const wrapMethod = (owner: { prototype?: object } | undefined, name: string): void => {
    const holders = [owner?.prototype, owner].filter((each): each is object => Object(each) === each);
    const holder = holders.find((each) => name in each);
    const names = holders.flatMap((each) => Object.getOwnPropertyNames(each));
    const hint = didYouMean(name, names) || " Name a method of its prototype, or a static one.";
    const value = wrap(holder && Reflect.get(holder, name), hint);
    if (holder === undefined) return;
    // A constructor function is not announced as a class is.
    if (holder === owner?.prototype && !defined.has(holder)) listener.defined(step.export, holder);
    Reflect.defineProperty(holder, name, { value, writable: true, configurable: true });
  };
  const hooks: StepHooks = {
    class: (place, { prototype }) => {
      const { site } = (places[place] as Place).site;
      defined.add(prototype);
      if (COLYSEUS_FILES.test(site)) listener.definedByColyseus?.(prototype);
      else listener.defined(`${site} ${Object.getOwnPropertyNames(prototype)}`, prototype);
    },
    write: (place, target) => {
      if (isObject(target)) listener.writes?.(places[place] as Place, target);
      return target;
    },
    store: (place, value) => {
      if (isObject(value)) listener.stores?.(places[place] as Place, value);
      return value;
    },
    outer: (place) => listener.writesOuter?.(places[place] as Place),
  };
  return { ...hooks, step: (real: unknown) => wrap(real), method: wrapMethod };
}
