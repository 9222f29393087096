/** A Map, a Set, a WeakMap or a WeakSet. */
export interface Collection {
  get?(key: object): unknown;
  has(key: object): boolean;
  delete(key: object): boolean;
}

/** What a method does: look a key up, store one, delete one, or walk all. */
export type Access = "read" | "store" | "delete" | "walk";

/** Told of an access before it is made. It returns the collection to make it on. A walk has no key. */
export type Redirect = (collection: Collection, access: Access, key: object | undefined) => Collection;

type Method = (this: Collection, key?: unknown, value?: unknown) => unknown;

const ACCESSES: readonly (readonly [PropertyKey, Access])[] = [
  ["get", "read"],
  ["has", "read"],
  ["set", "store"],
  ["add", "store"],
  ["delete", "delete"],
  ...["keys", "values", "entries", "forEach", Symbol.iterator].map((name) => [name, "walk"] as const),
];

let redirect: Redirect | undefined;

const METHODS = [Map, Set, WeakMap, WeakSet].flatMap(({ prototype }) => {
  const holder = prototype as unknown as Record<PropertyKey, Method>;
  return ACCESSES.filter(([name]) => name in holder).map(([name, access]) => {
    const real = holder[name] as Method;
    const watched: Method = function (key, value) {
      const told = redirect;
      const isWalk = access === "walk";
      if (told === undefined || !(isWalk || (typeof key === "object" && key !== null)))
        return real.call(this, key, value);
      redirect = undefined;
      const target = told(this, access, isWalk ? undefined : (key as object));
      redirect = told;
      const result = real.call(target, key, value);
      return result === target ? this : result;
    };
    return { holder, name, access, real, watched };
  });
});

/**
 * Runs `action` with methods that `redirectCollections` can switch on. Those that walk are replaced only on request,
 * because the engine then gives up its fast way of spreading any collection in the thread.
 */
export function withWatchedCollections<T>(walks: boolean, action: () => T): T {
  for (const { holder, name, access, watched } of METHODS) if (walks || access !== "walk") holder[name] = watched;
  try {
    return action();
  } finally {
    redirect = undefined;
    for (const { holder, name, access, real } of METHODS) if (walks || access !== "walk") holder[name] = real;
  }
}

/** Tells `to` of each walk and of each access by an object key, until it is called with nothing. */
export function redirectCollections(to?: Redirect): void {
  redirect = to;
}

/** Moves an entry to another key. */
export function rekey(collection: Collection, from: object, to: object): void {
  if (from === to) return;
  if (collection instanceof Map || collection instanceof WeakMap) collection.set(to, collection.get(from));
  else (collection as Set<object>).add(to);
  collection.delete(from);
}

/** An empty collection of the same built-in type. */
export function emptyLike(collection: Collection): Collection {
  if (collection instanceof Map) return new Map();
  if (collection instanceof Set) return new Set();
  return collection instanceof WeakMap ? new WeakMap() : new WeakSet();
}
