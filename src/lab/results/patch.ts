import { hexRows, toJson } from "../../game/json-form.js";

/**
 * How one JSON value becomes another. A scalar stands for itself, `[value]` is a whole new object or list, and a record
 * holds the patches of the members that changed, with `length` for a list whose length did, and `[]` for a member
 * that is gone.
 */
export type Patch = null | boolean | number | string | [unknown] | [] | { [key: string]: Patch };

type Members = Record<string, unknown>;

const isObject = (value: unknown): value is Members => typeof value === "object" && value !== null;

/** A game's value as a tick log holds it. */
export function logged(value: unknown): unknown {
  return toJson(value, hexRows);
}

/** Undefined if nothing changed. The patch shares nothing with `after`. */
export function patchOf(before: unknown, after: unknown): Patch | undefined {
  if (before === after) return undefined;
  if (!isObject(after)) return after as Patch;
  if (!isObject(before) || Array.isArray(before) !== Array.isArray(after)) return [structuredClone(after)];
  const changes: [string, Patch][] = [];
  if (!Array.isArray(after)) {
    for (const key of Object.keys(before)) if (!Object.hasOwn(after, key)) changes.push([key, []]);
  } else if (after.length !== before.length) changes.push(["length", after.length]);
  for (const key of Object.keys(after)) {
    const inner = patchOf(Object.hasOwn(before, key) ? before[key] : undefined, after[key]);
    if (inner !== undefined) changes.push([key, inner]);
  }
  return changes.length === 0 ? undefined : Object.fromEntries(changes);
}

/** Leaves `before` as it is, and shares with it whatever did not change. */
export function patched(before: unknown, patch: Patch | undefined): unknown {
  if (patch === undefined) return before;
  if (Array.isArray(patch)) return patch[0];
  if (!isObject(patch)) return patch;
  if (Array.isArray(before)) return patchedList(before, patch);
  // A key may be a player's text, such as "__proto__", so none is assigned to an object.
  const after = new Map(Object.entries(before ?? {}));
  for (const [key, inner] of Object.entries(patch)) {
    const member = patched(after.get(key), inner);
    if (member === undefined) after.delete(key);
    else after.set(key, member);
  }
  return Object.fromEntries(after);
}

/** A patch may come from a file, so a list grows only by the items that it holds, whatever length it names. */
function patchedList(before: readonly unknown[], patch: Record<string, Patch>): unknown[] {
  const length = typeof patch.length === "number" ? patch.length : before.length;
  const after: unknown[] = [];
  for (let index = 0; index < length && (index < before.length || index in patch); index++)
    after.push(patched(before[index], patch[index]));
  return after;
}
