import type { CollectionNode } from "./node.js";
import type { Fields } from "./struct.js";

/** A key of a map or a record, or an item of a set. */
export type Key = string | number | boolean;

/** How to reach the entries of a `Map`, a `Set` or a plain object. The value of a set's entry is its key. */
export interface Container<C = unknown> {
  create(): C;
  keys(container: C): Key[];
  values(container: C): unknown[];
  /** Undefined if there is no such entry. */
  get(container: C, key: Key): unknown;
  set(container: C, key: Key, value: unknown): void;
  delete(container: C, key: Key): void;
  /** Returns an empty container, which may be the one given. */
  emptied(container: C): C;
}

function cleared<C extends { clear(): void }>(container: C): C {
  container.clear();
  return container;
}

const MAP: Container<Map<Key, unknown>> = {
  create: () => new Map(),
  keys: (map) => [...map.keys()],
  values: (map) => [...map.values()],
  get: (map, key) => map.get(key),
  set: (map, key, value) => map.set(key, value),
  delete: (map, key) => map.delete(key),
  emptied: cleared,
};

const SET: Container<Set<Key>> = {
  create: () => new Set(),
  keys: (set) => [...set],
  values: (set) => [...set],
  get: (set, key) => (set.has(key) ? key : undefined),
  set: (set, key) => set.add(key),
  delete: (set, key) => set.delete(key),
  emptied: cleared,
};

const RECORD: Container<Fields> = {
  create: () => ({}),
  keys: Object.keys,
  values: Object.values,
  get: (record, key) => (Object.hasOwn(record, key as string) ? record[key as string] : undefined),
  set(record, key, value) {
    if (key !== "__proto__") record[key as string] = value;
  },
  delete: (record, key) => delete record[key as string],
  emptied: () => ({}),
};

const NUMBERED_RECORD: Container<Fields> = { ...RECORD, keys: (record) => Object.keys(record).map(Number) };

/** Whether the names of a record's properties stand for numbers. */
export function isNumberedRecord({ kind, keyNode }: CollectionNode): boolean {
  return kind === "record" && keyNode.kind !== "string" && keyNode.kind !== "enum";
}

export function containerOf(node: CollectionNode): Container {
  if (node.kind === "record") return isNumberedRecord(node) ? NUMBERED_RECORD : RECORD;
  return node.kind === "map" ? MAP : SET;
}

export function sameKeys(a: readonly Key[], b: readonly Key[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** The step of a path that leads to an entry. */
export const pathKeyOf = (key: Key): string | number => (typeof key === "boolean" ? String(key) : key);

/** The segment of a path for an entry, such as `["sword"]` or `[3]`. */
export const entrySegment = (key: Key): string => `[${JSON.stringify(key)}]`;
