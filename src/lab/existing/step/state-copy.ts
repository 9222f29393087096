// Copies of a game's values that its code can run on. Unlike a snapshot, a copy keeps classes, Sets and cycles.
import { EventEmitter } from "node:events";
import { types } from "node:util";
import { anything } from "../../../virtual/core/anything.js";
import { MAX_DEPTH, MAX_VALUES } from "../snapshot.js";

export type Fields = Record<string, unknown>;

/** A field of the state with more parts than this is taken for the world around the player. */
export const MAX_FIELD_PARTS = 20_000;
/** Another argument with more parts than this is copied once, and again only when it is seen to have changed. */
export const MAX_ARGUMENT_PARTS = 256;

const TOO_LARGE = Symbol("too large");

/** A large value, as it was when it was copied. Copies of other values refer to it, and it is never compared. */
export class Bulk {
  constructor(readonly value: unknown) {}
}

/** What stands for a function, a socket or a promise. A replay must not reach the running game through it. */
export const INERT = (): undefined => undefined;

export function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null;
}

/** Copies the values of the running machines for the instance that replays them. */
export class Copier {
  /** Whether any copy since it was last cleared refers to a `Bulk`. */
  hasUsedBulk = false;
  readonly #prototypeFor: (prototype: object | null) => object | null;
  readonly #accessors = new Map<object | null, readonly string[]>();
  readonly #bulky = new WeakSet<object>();
  #bulks = new WeakMap<object, Bulk>();
  #seen: Map<object, unknown> | undefined;
  #root: object | undefined;
  #rootCopy: unknown;
  #partsLeft = 0;
  #originals: object[] | undefined;

  /** `prototypeFor` gives the replaying instance's own prototype for one of a running machine's. */
  constructor(prototypeFor: (prototype: object | null) => object | null) {
    this.#prototypeFor = prototypeFor;
  }

  /** `originals` is given each object that is copied. */
  state(value: unknown, originals?: object[]): unknown {
    this.#originals = originals;
    if (isFlat(value)) {
      originals?.push(value);
      return { ...value };
    }
    if (!isObject(value) || Symbol.iterator in value) return this.#whole(value, MAX_VALUES, undefined);
    this.#originals?.push(value);
    const copy = this.#blank(value);
    this.#rootCopy = copy;
    for (const key of this.#keysOf(value)) put(copy, key, this.#whole(value[key], MAX_FIELD_PARTS, value));
    return copy;
  }

  argument(value: unknown): unknown {
    this.#originals = undefined;
    if (isFlat(value)) return { ...value };
    return this.#whole(value, MAX_ARGUMENT_PARTS, undefined);
  }

  /** Copies the large values again that some copies refer to, as themselves or in a field. */
  refreshBulks(copies: unknown[], originals: readonly unknown[]): void {
    this.#bulks = new WeakMap();
    for (const [index, copy] of copies.entries()) {
      const original = originals[index] as Fields;
      if (copy instanceof Bulk) copies[index] = this.argument(original);
      else if (isObject(copy))
        for (const key of Object.keys(copy)) if (copy[key] instanceof Bulk) copy[key] = this.argument(original[key]);
    }
  }

  #whole(value: unknown, maxParts: number, root: object | undefined): unknown {
    if (!isObject(value)) return typeof value === "function" ? INERT : value;
    if (!this.#bulky.has(value)) {
      const copy = this.#attempt(value, maxParts, root);
      if (copy !== TOO_LARGE) return copy;
      this.#bulky.add(value);
    }
    this.hasUsedBulk = true;
    let bulk = this.#bulks.get(value);
    if (bulk === undefined) {
      const originals = this.#originals;
      this.#originals = undefined;
      const copy = this.#attempt(value, MAX_VALUES, undefined);
      this.#originals = originals;
      if (copy === TOO_LARGE)
        throw new RangeError(`It was given a value of over ${MAX_VALUES} parts or ${MAX_DEPTH} levels`);
      bulk = new Bulk(copy);
      this.#bulks.set(value, bulk);
    }
    return bulk;
  }

  #attempt(value: object, maxParts: number, root: object | undefined): unknown {
    this.#partsLeft = maxParts;
    this.#root = root;
    this.#seen = undefined;
    try {
      return this.#copy(value, 0);
    } catch (thrown) {
      if (thrown === TOO_LARGE) return TOO_LARGE;
      throw thrown;
    }
  }

  #copy(value: unknown, depth: number): unknown {
    if (--this.#partsLeft < 0 || depth > MAX_DEPTH) throw TOO_LARGE;
    if (!isObject(value)) return typeof value === "function" ? INERT : value;
    // A part may name its owner. What leads back to the state by a longer way is the world that holds it.
    if (value === this.#root && depth > 1) throw TOO_LARGE;
    if (value === this.#root) return this.#rootCopy;
    const known = this.#seen?.get(value);
    if (known !== undefined) return known;
    this.#originals?.push(value);
    const isPlain = Object.getPrototypeOf(value) === Object.prototype;
    const special = isPlain ? undefined : this.#copySpecial(value, depth + 1);
    if (special !== undefined) return special;
    const copy = this.#blank(value);
    for (const key of this.#keysOf(value)) {
      const field = value[key];
      if (isObject(field)) this.#remember(value, copy);
      put(copy, key, this.#copy(field, depth + 1));
    }
    return copy;
  }

  /** Copies what is not an object of fields. Colyseus's collections become the built-in ones. */
  #copySpecial(value: object, depth: number): unknown {
    if (types.isTypedArray(value)) {
      this.#partsLeft -= value.length >> 3;
      return Uint8Array.prototype.slice.call(value);
    }
    const isSchemas = Symbol.iterator in value && "toJSON" in value;
    if (types.isMap(value) || (isSchemas && "get" in value && !("length" in value))) {
      const copy = this.#remember(value, new Map());
      for (const [key, item] of value as Map<unknown, unknown>) copy.set(key, this.#copy(item, depth));
      return copy;
    }
    if (types.isSet(value)) {
      const copy = this.#remember(value, new Set());
      for (const item of value) copy.add(this.#copy(item, depth));
      return copy;
    }
    if (Array.isArray(value) || (isSchemas && ("length" in value || "size" in value))) {
      const copy = this.#remember<unknown[]>(value, []);
      for (const item of value as unknown[]) copy.push(this.#copy(item, depth));
      return copy;
    }
    if (types.isDate(value) || types.isArrayBuffer(value) || types.isDataView(value)) return structuredClone(value);
    const isOpaque = types.isPromise(value) || types.isWeakMap(value) || types.isWeakSet(value);
    return isOpaque || (value instanceof EventEmitter && depth > 1) ? INERT : undefined;
  }

  #remember<Copy>(value: object, copy: Copy): Copy {
    this.#seen ??= new Map();
    this.#seen.set(value, copy);
    return copy;
  }

  #blank(value: object): Fields {
    const prototype = Object.getPrototypeOf(value);
    return prototype === Object.prototype ? {} : Object.create(this.#prototypeFor(prototype));
  }

  /** Its own fields, and those that its class keeps behind enumerable accessors, as a Colyseus schema does. */
  #keysOf(value: object): readonly string[] {
    const prototype = Object.getPrototypeOf(value);
    if (prototype === Object.prototype) return Object.keys(value);
    let names = this.#accessors.get(prototype);
    if (names === undefined) {
      names = accessorsOf(prototype);
      this.#accessors.set(prototype, names);
    }
    return names.length === 0 ? Object.keys(value) : [...Object.keys(value), ...names];
  }
}

/** Whether a value is a small plain object of scalars, as most inputs and many states are. A spread copies that fastest. */
function isFlat(value: unknown): value is Fields {
  if (!isObject(value) || Object.getPrototypeOf(value) !== Object.prototype) return false;
  let count = 0;
  for (const key in value) {
    const field = value[key];
    if (isObject(field) || typeof field === "function" || ++count > MAX_ARGUMENT_PARTS) return false;
  }
  return true;
}

function accessorsOf(prototype: object | null): string[] {
  if (prototype === null || prototype === Object.prototype) return [];
  const own = Object.entries(Object.getOwnPropertyDescriptors(prototype));
  const names = own.filter(([, { enumerable, get, set }]) => enumerable && get && set).map(([name]) => name);
  return [...accessorsOf(Object.getPrototypeOf(prototype)), ...names];
}

/** Gives a copy a plain field, also where its class has an accessor of that name. */
export function put(copy: Fields, key: string, value: unknown): void {
  if (key in copy) Object.defineProperty(copy, key, { value, writable: true, enumerable: true, configurable: true });
  else copy[key] = value;
}

/** A copy of a copy, for code that may change it. Each `Bulk` gives its value. */
export function lend(copy: unknown, seen?: Map<object, unknown>): unknown {
  if (!isObject(copy)) return copy === INERT ? anything() : copy;
  if (copy instanceof Bulk) return copy.value;
  if (isFlat(copy as unknown)) return { ...copy };
  const known = seen?.get(copy);
  if (known !== undefined) return known;
  const prototype = Object.getPrototypeOf(copy);
  if (prototype !== Object.prototype) {
    if (types.isTypedArray(copy)) return Uint8Array.prototype.slice.call(copy);
    if (types.isDate(copy) || types.isArrayBuffer(copy) || types.isDataView(copy)) return structuredClone(copy);
    if (Array.isArray(copy) || types.isMap(copy) || types.isSet(copy)) return lendCollection(copy, seen ?? new Map());
  }
  const lent: Fields = prototype === Object.prototype ? {} : Object.create(prototype);
  for (const key of Object.keys(copy)) {
    const field = copy[key];
    if (isObject(field)) seen = (seen ?? new Map()).set(copy, lent);
    put(lent, key, lend(field, seen));
  }
  return lent;
}

function lendCollection(copy: unknown[] | Map<unknown, unknown> | Set<unknown>, seen: Map<object, unknown>): unknown {
  const lent = Array.isArray(copy) ? [] : copy instanceof Map ? new Map() : new Set();
  seen.set(copy, lent);
  for (const [key, item] of copy.entries()) {
    if (lent instanceof Map) lent.set(key, lend(item, seen));
    else if (lent instanceof Set) lent.add(lend(item, seen));
    else (lent as unknown[]).push(lend(item, seen));
  }
  return lent;
}
