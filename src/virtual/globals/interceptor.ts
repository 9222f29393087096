import type { Machine } from "../core/machine.js";
import { isCalledByProgram } from "./callers.js";

type Real = (...values: unknown[]) => unknown;

/** A program's call of a real function. */
export interface Call {
  readonly machine: Machine;
  readonly real: Real;
  readonly receiver: unknown;
  readonly values: unknown[];
  readonly isNew: boolean;
}

export interface Rule {
  /** Answers in place of the real function. */
  answer(call: Call): unknown;
  /** Picks the calls that matter. It is asked first, since reading the stack is slow. */
  when?(values: unknown[]): boolean;
  /** Whether a call also counts if Node makes it on a program's behalf. */
  readonly throughNode?: boolean;
}

const { apply, construct, defineProperty, deleteProperty, getOwnPropertyDescriptor } = Reflect;

/** Replaces real functions with ones that treat a program's calls differently, and all other calls as before. */
export class Interceptor {
  readonly #current: () => Machine | undefined;
  readonly #undo: (() => void)[] = [];

  constructor(current: () => Machine | undefined) {
    this.#current = current;
  }

  /** Intercepts a function, if this version of Node has it. */
  method(owner: object, key: string, rule: Rule): void {
    const real: unknown = Reflect.get(owner, key);
    if (typeof real !== "function") return;
    const { enumerable = false } = this.keep(owner, key) ?? {};
    const value = this.#guard(real as Real, rule);
    defineProperty(owner, key, { value, enumerable, writable: true, configurable: true });
  }

  getter(owner: object, key: string, rule: Rule): void {
    const real = this.keep(owner, key)?.get;
    if (real !== undefined) defineProperty(owner, key, { get: this.#guard(real, rule) });
  }

  /** Notes a property as it is, for `restore`. */
  keep(owner: object, key: string): PropertyDescriptor | undefined {
    const before = getOwnPropertyDescriptor(owner, key);
    this.#undo.push(() => (before ? defineProperty(owner, key, before) : deleteProperty(owner, key)));
    return before;
  }

  restore(): void {
    for (const undo of this.#undo.splice(0).reverse()) undo();
  }

  #guard(real: Real, { answer, when, throughNode = false }: Rule): Real {
    const callerOf = (trap: (...values: never[]) => unknown, values: unknown[]): Machine | undefined => {
      const machine = when === undefined || when(values) ? this.#current() : undefined;
      return machine !== undefined && isCalledByProgram(trap, throughNode) ? machine : undefined;
    };
    function onCall(_real: Real, receiver: unknown, values: unknown[]): unknown {
      const machine = callerOf(onCall, values);
      return machine ? answer({ machine, real, receiver, values, isNew: false }) : apply(real, receiver, values);
    }
    function onNew(_real: Real, values: unknown[], target: unknown): object {
      const machine = callerOf(onNew, values);
      if (machine) return answer({ machine, real, receiver: undefined, values, isNew: true }) as object;
      return construct(real, values, target === guard ? real : (target as Real));
    }
    const guard: Real = new Proxy(real, { apply: onCall, construct: onNew });
    return guard;
  }
}
