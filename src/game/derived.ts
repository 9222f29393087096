import type { DeepReadonly } from "../schema/t.js";
import { requireKnownOptions } from "../text/known-options.js";

/**
 * How many results are kept by default. A server's rooms share one declaration, and each may be on a different level.
 */
const DEFAULT_KEEP = 64;

/**
 * Declares large data that follows from a few values of the state, such as a level from its seed. Returns a function
 * of those values, for rules, bots and renderers alike. Each machine builds the data once and freezes it; it is never
 * copied or sent. `keep` is how many results a machine holds before it forgets the one unused for longest.
 */
export function derived<Keys extends (string | number | boolean | null)[], Data>(
  build: (...keys: Keys) => Data,
  options: { readonly keep?: number } = {},
): (...keys: Keys) => DeepReadonly<Data> {
  requireKnownOptions("derived", options, ["keep"]);
  const { keep = DEFAULT_KEEP } = options;
  if (!Number.isInteger(keep) || keep < 1)
    throw new TypeError(`derived: keep must be a whole number from 1, not ${keep}.`);
  const root: Branch<Data> = { children: new Map(), usedAt: 0 };
  const kept = new Set<Branch<Data>>();
  let uses = 0;
  let last = root;
  /** The keys of `last`. NaN equals nothing, so until it is replaced every call looks its keys up. */
  let [key0, key1, key2, key3]: unknown[] = [Number.NaN];

  const find = (keys: unknown[]): Data => {
    while (keys.length > 0 && keys[keys.length - 1] === undefined) keys.pop();
    let found: Branch<Data> | undefined = root;
    for (const key of keys) {
      if (typeof key === "object" && key !== null)
        throw new TypeError("derived: pass the values that the data follows from, such as world.seed, not an object.");
      found = found?.children.get(key);
    }
    if (found === undefined || !kept.has(found)) {
      const data = deepFreeze(build(...(keys as Keys)));
      if (kept.size >= keep) forgetOldest(kept);
      found = keys.reduce(childOf<Data>, root);
      found.data = data;
      kept.add(found);
    }
    found.usedAt = ++uses;
    last = found;
    [key0, key1, key2, key3] = keys.length > 4 ? [Number.NaN] : keys;
    return found.data as Data;
  };

  // Rules call this many times a tick, so the usual call allocates nothing.
  const get = (a: unknown, b: unknown, c: unknown, d: unknown, ...more: unknown[]): unknown =>
    a === key0 && b === key1 && c === key2 && d === key3 && more.length === 0 ? last.data : find([a, b, c, d, ...more]);
  return get as (...keys: unknown[]) => DeepReadonly<Data>;
}

/** Where some keys lead, and their data if it is kept. */
interface Branch<Data> {
  readonly parent?: Branch<Data>;
  readonly key?: unknown;
  readonly children: Map<unknown, Branch<Data>>;
  data?: Data | undefined;
  /** 0 while it has no data. */
  usedAt: number;
}

function childOf<Data>(parent: Branch<Data>, key: unknown): Branch<Data> {
  const child = parent.children.get(key) ?? { parent, key, children: new Map(), data: undefined, usedAt: 0 };
  parent.children.set(key, child);
  return child;
}

function forgetOldest<Data>(kept: Set<Branch<Data>>): void {
  let branch = [...kept].reduce((oldest, other) => (other.usedAt < oldest.usedAt ? other : oldest));
  kept.delete(branch);
  branch.data = undefined;
  branch.usedAt = 0;
  for (; branch.parent !== undefined && branch.usedAt === 0 && branch.children.size === 0; branch = branch.parent)
    branch.parent.children.delete(branch.key);
}

/** Makes plain objects and arrays read-only, all the way down. Typed arrays cannot be frozen, and stay as they are. */
export function deepFreeze<T>(value: T): T {
  const pending: unknown[] = [value];
  while (pending.length > 0) {
    const next = pending.pop();
    if (typeof next !== "object" || next === null || ArrayBuffer.isView(next) || Object.isFrozen(next)) continue;
    for (const item of Object.values(Object.freeze(next))) if (typeof item === "object") pending.push(item);
  }
  return value;
}
