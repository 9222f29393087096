// All machines use the engine's one set of built-in objects. This gives each machine its own changes to them.
import { EventEmitter } from "node:events";
import { Duplex, Readable, Stream, Writable } from "node:stream";
import type { Machine } from "../core/machine.js";
import type { Interceptor } from "./interceptor.js";

/** A turn is a run of one machine's events. Programs patch as they start, so each early turn is searched. */
const EARLY_TURNS = 8;
const TURNS_BETWEEN_SEARCHES = 1024;

const { defineProperty, deleteProperty, getOwnPropertyDescriptor, getPrototypeOf, ownKeys } = Reflect;
const enumerableKeys = Object.keys;

const CLASSES = [
  ...[Object, Function, Array, String, Number, Boolean, Symbol, BigInt, RegExp, Date, Promise, Map, Set, WeakMap],
  ...[WeakSet, Error, TypeError, RangeError, ArrayBuffer, DataView, Uint8Array, Float32Array, Float64Array],
  ...[Int8Array, Int16Array, Int32Array, Uint16Array, Uint32Array, Uint8ClampedArray, getPrototypeOf(Uint8Array)],
  ...[Buffer, EventEmitter, EventTarget, Event, URL, URLSearchParams, TextEncoder, TextDecoder, Blob],
  ...[AbortController, AbortSignal, Stream, Readable, Writable, Duplex],
] as { prototype: object }[];

const TARGETS: ReadonlySet<unknown> = new Set([
  ...CLASSES.flatMap((each) => [each, each.prototype]),
  ...[globalThis, JSON, Reflect, Math, Intl, getPrototypeOf(getPrototypeOf([].values()) as object)],
]);

/** An assignment adds an enumerable property. These have none of their own, so every turn can afford to look. */
const OFTEN_EXTENDED: readonly object[] = [Object, Array, String, Number, Function, Date, Map, Set, Promise].map(
  ({ prototype }) => prototype,
);

/** Undefined stands for a property that is absent. */
type Properties = Map<PropertyKey, PropertyDescriptor | undefined>;

interface MachineState {
  turns: number;
  readonly changes: Map<object, Properties>;
}

const states = new WeakMap<Machine, MachineState>();

/** The changes that the machines of one world have made, of which only the current machine's are in place. */
export class SharedObjects {
  readonly #originals = new Map<object, Properties>();
  /** Those that have run since the last search. A change that no single turn accounts for stays with all of them. */
  readonly #suspects = new Set<MachineState>();
  readonly #maxListeners = EventEmitter.defaultMaxListeners;
  #current: MachineState | undefined;
  #turnsUnsearched = 0;

  constructor() {
    for (const target of TARGETS as Set<object>) {
      const originals: Properties = new Map();
      for (const key of ownKeys(target)) originals.set(key, getOwnPropertyDescriptor(target, key));
      this.#originals.set(target, originals);
    }
  }

  /** Ends the current machine's turn, and puts the next one's changes in place of its own. */
  switchTo(machine: Machine): void {
    let next = states.get(machine);
    if (next === undefined) {
      next = { turns: 0, changes: new Map() };
      states.set(machine, next);
    }
    const isEarly = ++next.turns <= EARLY_TURNS || (this.#current?.turns ?? 0) <= EARLY_TURNS;
    this.#endTurn(isEarly || ++this.#turnsUnsearched >= TURNS_BETWEEN_SEARCHES);
    this.#swap(next);
    this.#suspects.add(next);
  }

  /** Puts every object back as it was. */
  restore(): void {
    this.#endTurn(true);
    this.#swap(undefined);
    EventEmitter.defaultMaxListeners = this.#maxListeners;
  }

  #endTurn(searches: boolean): void {
    const current = this.#current;
    if (current === undefined) return;
    for (const target of OFTEN_EXTENDED) {
      for (const key of enumerableKeys(target)) this.#notice(target, key, [current]);
    }
    if (searches) this.#search();
    if (current.changes.size === 0) return;
    for (const [target, changes] of current.changes) {
      for (const key of changes.keys()) changes.set(key, getOwnPropertyDescriptor(target, key));
    }
  }

  #search(): void {
    for (const [target, originals] of this.#originals) {
      originals.forEach((original, key) => {
        if (!holdsValue(target, key, original)) this.#notice(target, key, this.#suspects);
      });
      for (const key of ownKeys(target)) if (!originals.has(key)) this.#notice(target, key, this.#suspects);
    }
    this.#suspects.clear();
    this.#turnsUnsearched = 0;
  }

  /** Gives a property to its owners, if it has changed and is not yet known as the current machine's. */
  #notice(target: object, key: PropertyKey, owners: Iterable<MachineState>): void {
    const all = this.#originals.get(target);
    const [original, found] = [all?.get(key), getOwnPropertyDescriptor(target, key)];
    if (isSame(original, found) || this.#current?.changes.get(target)?.has(key)) return;
    if (isNotAProgramsChange(target, key, original, found)) all?.set(key, found);
    else for (const owner of owners) if (!changesOf(owner, target).has(key)) changesOf(owner, target).set(key, found);
  }

  #swap(next: MachineState | undefined): void {
    const current = this.#current;
    if (next !== undefined && next.changes.size > 0) {
      for (const [target, changes] of next.changes) {
        for (const [key, descriptor] of changes) {
          this.#notice(target, key, this.#suspects);
          put(target, key, descriptor);
        }
      }
    }
    this.#current = next;
    if (current === undefined || current.changes.size === 0) return;
    for (const [target, changes] of current.changes) {
      for (const key of changes.keys()) {
        if (!next?.changes.get(target)?.has(key)) put(target, key, this.#originals.get(target)?.get(key));
      }
    }
  }
}

/** Keeps programs from changing a shared object in a way that could not be undone, and notes what they define on it. */
export function keepSharedObjectsOpen(interceptor: Interceptor): void {
  const when = ([target]: unknown[]): boolean => TARGETS.has(target);
  const opened = (machine: Machine, target: object, key: PropertyKey, given: unknown): unknown => {
    const present = getOwnPropertyDescriptor(target, key);
    if (present?.configurable === false || !(given instanceof Object)) return given;
    const state = states.get(machine);
    if (state !== undefined) changesOf(state, target).set(key, present);
    return Object.create(given, { configurable: { value: true } });
  };
  for (const owner of [Object, Reflect]) {
    interceptor.method(owner, "defineProperty", {
      when,
      answer: ({ machine, real, values: [target, key, given] }) =>
        real(target, key, opened(machine, target as object, key as PropertyKey, given)),
    });
  }
  interceptor.method(Object, "defineProperties", {
    when,
    answer({ machine, real, values }) {
      const [target, given] = values as [object, Record<PropertyKey, unknown>];
      const entries = ownKeys({ ...given }).map((key) => [key, opened(machine, target, key, given[key])]);
      return real(target, Object.fromEntries(entries));
    },
  });
  for (const key of ["freeze", "seal", "preventExtensions"]) {
    interceptor.method(Object, key, { when, answer: ({ values }) => values[0] });
  }
  interceptor.method(Reflect, "preventExtensions", { when, answer: () => true });
}

function changesOf(state: MachineState, target: object): Properties {
  const changes = state.changes.get(target) ?? new Map();
  state.changes.set(target, changes);
  return changes;
}

function put(target: object, key: PropertyKey, descriptor: PropertyDescriptor | undefined): void {
  if (descriptor === undefined) deleteProperty(target, key);
  else if (!isSame(descriptor, getOwnPropertyDescriptor(target, key))) defineProperty(target, key, descriptor);
}

/** A quick test that a plain property is unchanged, since making a descriptor for each is slow. */
function holdsValue(target: object, key: PropertyKey, original: PropertyDescriptor | undefined): boolean {
  try {
    return original?.value !== undefined && (target as Record<PropertyKey, unknown>)[key] === original.value;
  } catch {
    // A program has put a getter there that needs an instance.
    return false;
  }
}

function isSame(one: PropertyDescriptor | undefined, other: PropertyDescriptor | undefined): boolean {
  if (one === undefined || other === undefined) return one === other;
  return (
    Object.is(one.value, other.value) &&
    one.get === other.get &&
    one.set === other.set &&
    one.writable === other.writable &&
    one.enumerable === other.enumerable
  );
}

/** Tells the changes that the lab, Node and a host program make. */
function isNotAProgramsChange(
  target: object,
  key: PropertyKey,
  original: PropertyDescriptor | undefined,
  found: PropertyDescriptor | undefined,
): boolean {
  if (key === "constructor") return target === Date.prototype || target === Function.prototype;
  if (target !== globalThis || found === undefined) return false;
  if (original === undefined) return found.configurable === false;
  // A variable that the host program had before the match is the host's.
  if (original.get === undefined) return original.enumerable === true && typeof original.value !== "function";
  // Many of Node's globals turn from a getter into a value on first use. Calling the getter defines the value again.
  const loaded: unknown = original.get.call(target);
  defineProperty(target, key, found);
  return loaded === found.value;
}
