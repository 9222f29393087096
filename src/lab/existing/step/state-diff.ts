// Compares and patches the copies of state-copy.ts, at any depth.
import { types } from "node:util";
import type { Change, PathKey } from "../../../schema/diff.js";
import { pathOf } from "../snapshot.js";
import { Bulk, type Fields, isObject, lend, put } from "./state-copy.js";

/** A difference names this many places at most. Where there are more, it names what holds them. */
const MAX_CHANGES_OF_A_PART = 64;

/** Whether a field of the state itself counts. */
export type Counts = (field: string) => boolean;

/** Whether two copies are equal. 0 equals −0, NaN equals NaN, and large values and functions do not count. */
export function isSame(first: unknown, second: unknown, counts?: Counts, above?: unknown[]): boolean {
  if (first === second || Object.is(first, second)) return true;
  if (isIgnored(first) || isIgnored(second)) return true;
  if (!isObject(first) || !isObject(second)) return false;
  if (above?.includes(first)) return true;
  if (!isOfFields(first) || !isOfFields(second)) {
    if (familyOf(first) !== familyOf(second)) return false;
    const [a, b] = [itemsOf(first), itemsOf(second)];
    if (a === undefined || b === undefined || a.size !== b.size) return false;
    const inner = [...(above ?? []), first];
    for (const [key, item] of a) if (!b.has(key) || !isSame(item, b.get(key), undefined, inner)) return false;
    return true;
  }
  const [keys, others] = [Object.keys(first), Object.keys(second)];
  let isAligned = keys.length === others.length;
  for (let index = 0; index < keys.length; index++) {
    const key = keys[index] as string;
    const field = first[key];
    isAligned &&= key === others[index];
    const other = isAligned || Object.hasOwn(second, key) ? second[key] : undefined;
    if (field === other || counts?.(key) === false) continue;
    if (!isSame(field, other, undefined, isObject(field) ? [...(above ?? []), first] : above)) return false;
  }
  if (isAligned) return true;
  for (const key of others)
    if (!Object.hasOwn(first, key) && counts?.(key) !== false && !isSame(undefined, second[key])) return false;
  return true;
}

/** The places where two copies differ. A list that differs in length, and a Set, differ as wholes. */
export function changesBetween(before: unknown, after: unknown, counts?: Counts): Change[] {
  const walk = (first: unknown, second: unknown, keys: PathKey[], above: unknown[]): Change[] => {
    if (above.includes(first) || isSame(first, second, undefined, above)) return [];
    const whole = (): Change[] => [{ path: pathOf(keys) || "state", keys, before: first, after: second }];
    const [a, b] = [partsOf(first), partsOf(second)];
    if (a === undefined || b === undefined || familyOf(first) !== familyOf(second)) return whole();
    if (isList(first) && a.size !== b.size) return whole();
    const changes = [...new Set([...a.keys(), ...b.keys()])]
      .filter((key) => keys.length > 0 || counts?.(String(key)) !== false)
      .flatMap((key) => walk(a.get(key), b.get(key), [...keys, key as PathKey], [...above, first]));
    return keys.length > 0 && changes.length > MAX_CHANGES_OF_A_PART ? whole() : changes;
  };
  return walk(before, after, [], []);
}

/** Puts a change's `after` into a lent value, if it has that place. Returns the value. */
export function applyChange(lent: unknown, { keys, after }: Pick<Change, "keys" | "after">): unknown {
  const last = keys.at(-1);
  if (last === undefined) return lend(after);
  const holder = valueAt(lent, keys.slice(0, -1));
  if (holder instanceof Map) void (after === undefined ? holder.delete(last) : holder.set(last, lend(after)));
  else if (isObject(holder) && isList(holder)) holder[last] = lend(after);
  else if (isObject(holder) && after === undefined) delete holder[last];
  else if (isObject(holder)) put(holder, String(last), lend(after));
  return lent;
}

export function valueAt(value: unknown, keys: readonly PathKey[]): unknown {
  return keys.reduce<unknown>(
    (holder, key) => (holder instanceof Map ? holder.get(key) : isObject(holder) ? holder[key] : undefined),
    value,
  );
}

/** The names of a state's own fields, as `Counts` is asked for them. */
export function fieldsOf(state: unknown): string[] {
  return state instanceof Map ? Array.from(state.keys(), String) : isObject(state) ? Object.keys(state) : [];
}

/** The distance between the numbers of some changes. */
export function sizeOf(changes: readonly Change[]): number {
  const gaps = changes.map(({ before, after }) =>
    typeof before === "number" && typeof after === "number" ? after - before : 0,
  );
  return Math.sqrt(gaps.reduce((sum, gap) => sum + gap * gap, 0));
}

const isIgnored = (value: unknown): boolean => typeof value === "function" || value instanceof Bulk;
const isList = (value: unknown): boolean => Array.isArray(value) || types.isTypedArray(value);

/** JSON turns a typed array into a plain one, so the two are alike. */
function familyOf(value: unknown): string {
  return isList(value) ? "list" : value instanceof Map ? "map" : value instanceof Set ? "set" : "other";
}

function isOfFields(value: Fields): boolean {
  if (Object.getPrototypeOf(value) === Object.prototype) return true;
  const isBytes = ArrayBuffer.isView(value) || value instanceof ArrayBuffer;
  return !(isBytes || Array.isArray(value) || value instanceof Map || value instanceof Set || types.isDate(value));
}

/** What a collection holds. An object has no identity across machines, so in a Set it goes by its place. */
function itemsOf(value: object): Map<unknown, unknown> | undefined {
  const keyFor = (key: unknown, index: number): unknown => (isObject(key) ? `#${index}` : key);
  if (value instanceof Map) return new Map(Array.from(value, ([key, item], index) => [keyFor(key, index), item]));
  if (value instanceof Set) return new Map(Array.from(value, (item, index) => [keyFor(item, index), item]));
  if (types.isDate(value)) return new Map([[0, value.getTime()]]);
  if (value instanceof ArrayBuffer) return itemsOf(new Uint8Array(value));
  if (value instanceof DataView) return itemsOf(value.buffer);
  return isList(value) ? new Map((value as unknown[]).entries()) : undefined;
}

/** The parts of a value that a change can name. */
function partsOf(value: unknown): Map<unknown, unknown> | undefined {
  if (!isObject(value)) return undefined;
  if (isOfFields(value)) return new Map(Object.entries(value));
  if (value instanceof Map) return [...value.keys()].some(isObject) ? undefined : value;
  return isList(value) ? itemsOf(value) : undefined;
}
