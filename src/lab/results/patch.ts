/**
 * How one JSON value becomes another. A scalar stands for itself, `[value]` is a whole new object or list, and a record
 * holds the patches of the members that changed, with `length` for a list whose length did.
 */
export type Patch = null | boolean | number | string | [unknown] | { [key: string]: Patch };

type Members = Record<string, unknown>;

const isObject = (value: unknown): value is Members => typeof value === "object" && value !== null;

/** Undefined if nothing changed. The patch shares nothing with `after`. Members of a record are never removed. */
export function patchOf(before: unknown, after: unknown): Patch | undefined {
  if (before === after) return undefined;
  if (!isObject(after)) return after as Patch;
  if (!isObject(before)) return [structuredClone(after)];
  let patch: Record<string, Patch> | undefined;
  if (Array.isArray(after) && after.length !== before.length) patch = { length: after.length };
  for (const key of Object.keys(after)) {
    const inner = patchOf(before[key], after[key]);
    if (inner === undefined) continue;
    patch ??= {};
    patch[key] = inner;
  }
  return patch;
}

/** Leaves `before` as it is, and shares with it whatever did not change. */
export function patched(before: unknown, patch: Patch | undefined): unknown {
  if (patch === undefined) return before;
  if (Array.isArray(patch)) return patch[0];
  if (!isObject(patch)) return patch;
  if (Array.isArray(before)) return patchedList(before, patch);
  const after = { ...(before as Members) };
  for (const [key, inner] of Object.entries(patch)) after[key] = patched(after[key], inner);
  return after;
}

/** A patch may come from a file, so a list grows only by the items that it holds, whatever length it names. */
function patchedList(before: readonly unknown[], patch: Record<string, Patch>): unknown[] {
  const length = typeof patch.length === "number" ? patch.length : before.length;
  const after: unknown[] = [];
  for (let index = 0; index < length && (index < before.length || index in patch); index++)
    after.push(patched(before[index], patch[index]));
  return after;
}
