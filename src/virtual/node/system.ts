// What the stand-ins of one Node process share, and the helpers from which they are made.
import type { EventEmitter } from "node:events";
import type { Machine } from "../core/machine.js";
import type { Environment, PlatformSetup } from "../program/platform.js";
import type { Timers } from "./timers.js";

export type Exports = Record<string, unknown>;
export type Callback = (...args: unknown[]) => unknown;

/** One Node process. */
export interface System extends Environment {
  readonly setup: PlatformSetup;
  readonly machine: Machine;
  readonly timers: Timers;
  readonly process: EventEmitter & Exports;
  cwd: string;
}

/** Defines a property that is made on first use, and that can be replaced. */
export function defineLazily(target: object, name: PropertyKey, make: () => unknown, enumerable = true): void {
  const set = (value: unknown): unknown => {
    Reflect.defineProperty(target, name, { value, writable: true, enumerable, configurable: true });
    return value;
  };
  Object.defineProperty(target, name, { get: () => set(make()), set, enumerable, configurable: true });
}

/** A copy of a module's exports with some of them replaced. A program that patches it reaches no other machine. */
export function copyOf(real: object, replaced: object = {}): Exports {
  const copy: Exports = {};
  for (const name of Object.getOwnPropertyNames(real)) {
    const { get, value, enumerable = false } = Object.getOwnPropertyDescriptor(real, name) as PropertyDescriptor;
    if (get !== undefined) defineLazily(copy, name, () => Reflect.get(real, name), enumerable);
    else if (enumerable) copy[name] = value;
    else Object.defineProperty(copy, name, { value, writable: true, configurable: true });
  }
  return Object.defineProperties(copy, Object.getOwnPropertyDescriptors(replaced));
}

/** Reports a call that cannot be simulated, and returns the error to throw. */
export function unsupported(machine: Machine, name: string): Error {
  return machine.block({ kind: "unsupported", name }, `${name} cannot be simulated.`);
}

/** A function or class that can be imported and extended, and whose call is reported. */
export function refusal(machine: Machine, name: string): Callback {
  return function refuse(): never {
    throw unsupported(machine, name);
  };
}

/** Like `copyOf`, but every function that is neither replaced nor `kept` is refused, whichever Node version added it. */
export function guardedCopy(machine: Machine, name: string, real: object, replaced = {}, kept = /^$/): Exports {
  const copy = copyOf(real, replaced);
  for (const key of Object.keys(real)) {
    if (key in replaced || kept.test(key)) continue;
    defineLazily(copy, key, () => {
      const value = Reflect.get(real, key);
      return typeof value === "function" ? refusal(machine, `${name}.${key}`) : value;
    });
  }
  return copy;
}

/** An error with one of Node's codes. */
export function codedError(code: string, message: string, Type: ErrorConstructor = TypeError): Error {
  return Object.assign(new Type(message), { code });
}

export function requireFunction(value: unknown): asserts value is Callback {
  if (typeof value === "function") return;
  throw codedError(
    "ERR_INVALID_ARG_TYPE",
    `The "callback" argument must be of type function. Received ${typeof value}`,
  );
}

/** The form with a callback of a synchronous function. The work is done at once, and the answer is an event. */
export function withCallback({ timers }: System, work: (...args: never[]) => unknown): Callback {
  return (...args) => {
    const callback = args.pop();
    requireFunction(callback);
    try {
      const result = work(...(args as never[]));
      timers.soon(() => (result === undefined ? callback(null) : callback(null, result)));
    } catch (error) {
      // Node throws for a wrong argument, and passes on a failure of the work.
      if (/^ERR_(INVALID_ARG|OUT_OF_RANGE|CRYPTO_INVALID)/.test(String((error as Exports).code))) throw error;
      timers.soon(() => callback(error));
    }
  };
}

/** The form with a promise of a synchronous function. */
export function withPromise({ timers }: System, work: (...args: never[]) => unknown): Callback {
  return (...args) =>
    new Promise((resolve, reject) => {
      try {
        const result = work(...(args as never[]));
        timers.soon(() => resolve(result));
      } catch (error) {
        timers.soon(() => reject(error));
      }
    });
}

/** A function that answers through a callback if it is given one, and otherwise at once. */
export function eitherWay(system: System, work: (...args: never[]) => unknown): Callback {
  const later = withCallback(system, work);
  return (...args) => (typeof args.at(-1) === "function" ? later(...args) : work(...(args as never[])));
}
