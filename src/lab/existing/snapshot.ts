// Copies and compares state whose shape the lab does not know.
import { types } from "node:util";

/** Deeper than any game's state, and shallow enough for the stack. */
export const MAX_DEPTH = 200;
/** The most values in one snapshot. */
export const MAX_VALUES = 1_000_000;

/** A value as plain data that nothing else holds. A `Map` here stands for a Map, a Set or a list of bytes by its key. */
export type Snapshot = unknown;

/** The first place at which two snapshots differ. */
export interface Mismatch {
  /** Such as `players[1].x`. Empty if the values differ as wholes. */
  readonly path: string;
  readonly first: Snapshot;
  readonly second: Snapshot;
}

/** Stands where a value refers to one that contains it. */
const CIRCULAR = "[circular]";

/** Takes a snapshot, and counts its values. Functions and symbol keys are left out. */
export function capture(root: unknown): { readonly snapshot: Snapshot; readonly size: number } {
  const ancestors: object[] = [];
  let size = 0;
  const copy = (value: unknown): Snapshot => {
    if (++size > MAX_VALUES)
      throw new RangeError(`The value has over ${MAX_VALUES} parts. Pass less of it, or a hash.`);
    if (typeof value !== "object" || value === null) return typeof value === "function" ? undefined : value;
    if (ancestors.includes(value)) return CIRCULAR;
    if (ancestors.push(value) > MAX_DEPTH) throw new RangeError(`The value is over ${MAX_DEPTH} levels deep.`);
    const result = copyObject(value);
    ancestors.pop();
    return result;
  };
  const copyObject = (value: object): Snapshot => {
    if (types.isAnyArrayBuffer(value)) return copyObject(new Uint8Array(value));
    if (types.isDataView(value)) return copyObject(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
    if (types.isTypedArray(value)) {
      size += value.byteLength >> 4;
      return Uint8Array.prototype.slice.call(value);
    }
    if (Array.isArray(value)) return Array.from(value, copy);
    if (types.isMap(value)) return new Map(Array.from(value, ([key, item], index) => [keyFor(key, index), copy(item)]));
    if (types.isSet(value)) return new Map(Array.from(value, (item, index) => [keyFor(item, index), copy(item)]));
    // This covers dates, and classes whose fields are accessors, such as Colyseus's schemas.
    const { toJSON } = value as { toJSON?: unknown };
    if (typeof toJSON === "function" && types.isDate(value)) return value.getTime();
    const fields = (typeof toJSON === "function" && hasAccessors(value) ? toJSON.call(value) : value) as object;
    if (fields !== value) return copy(fields);
    const result: Record<string, Snapshot> = {};
    for (const key of Object.keys(fields)) if (key !== "__proto__") result[key] = copy(Reflect.get(fields, key));
    return result;
  };
  const snapshot = copy(root);
  return { snapshot, size };
}

/** An object has no identity across machines, so as a key it goes by its place. */
function keyFor(key: unknown, index: number): unknown {
  return typeof key === "object" && key !== null ? `#${index}` : key;
}

/** Whether an object keeps what `toJSON` gives somewhere other than in its own plain fields. */
function hasAccessors(value: object): boolean {
  const prototype = Object.getPrototypeOf(value);
  if (Symbol.iterator in value || Object.keys(value).length === 0) return true;
  return Object.values(Object.getOwnPropertyDescriptors(prototype ?? {})).some(({ set }) => set !== undefined);
}

/** Compares two snapshots. The order of keys does not count, 0 equals −0, and NaN equals NaN. */
export function firstMismatch(first: Snapshot, second: Snapshot): Mismatch | undefined {
  if (first === second || Object.is(first, second)) return undefined;
  const kind = kindOf(first);
  if (kind === "scalar" || kind !== kindOf(second)) return { path: "", first, second };
  if (kind === "list") {
    const [a, b] = [first as ArrayLike<Snapshot>, second as ArrayLike<Snapshot>];
    for (let index = 0; index < Math.min(a.length, b.length); index++) {
      const found = firstMismatch(a[index], b[index]);
      if (found !== undefined) return within(`[${index}]`, found);
    }
    return a.length === b.length ? undefined : { path: "length", first: a.length, second: b.length };
  }
  const keysOf = (value: Snapshot): unknown[] =>
    value instanceof Map ? [...value.keys()] : Object.keys(value as object);
  const at = (value: Snapshot, key: unknown): Snapshot =>
    value instanceof Map
      ? value.get(key)
      : Object.hasOwn(value as object, key as string)
        ? Reflect.get(value as object, key as string)
        : undefined;
  for (const key of [...keysOf(first), ...keysOf(second).filter((each) => at(first, each) === undefined)]) {
    const found = firstMismatch(at(first, key), at(second, key));
    if (found !== undefined) return within(segmentOf(key), found);
  }
  return undefined;
}

function kindOf(value: Snapshot): "scalar" | "list" | "keyed" {
  if (typeof value !== "object" || value === null) return "scalar";
  return Array.isArray(value) || ArrayBuffer.isView(value) ? "list" : "keyed";
}

function segmentOf(key: unknown): string {
  if (typeof key !== "string") return `[${String(key)}]`;
  return /^[A-Za-z_$][\w$]*$/.test(key) ? key : `[${JSON.stringify(key)}]`;
}

/** Such as `players[1].x`. */
export function pathOf(keys: readonly unknown[]): string {
  return keys.reduceRight<Mismatch>((found, key) => within(segmentOf(key), found), { path: "", first: 0, second: 0 })
    .path;
}

function within(segment: string, found: Mismatch): Mismatch {
  const separator = found.path === "" || found.path.startsWith("[") ? "" : ".";
  return { ...found, path: `${segment}${separator}${found.path}` };
}

/** A text that is equal for equal snapshots. */
export function canonicalText(snapshot: Snapshot): string {
  const kind = kindOf(snapshot);
  if (kind === "scalar") return typeof snapshot === "string" ? JSON.stringify(snapshot) : String(snapshot);
  if (kind === "list") return `[${Array.from(snapshot as ArrayLike<Snapshot>, canonicalText)}]`;
  const entries = snapshot instanceof Map ? [...snapshot] : Object.entries(snapshot as object);
  const present = entries.filter(([, value]) => value !== undefined);
  return `{${present.map(([key, value]) => `${canonicalText(key)}:${canonicalText(value)}`).sort()}}`;
}
