// For showing a value without its schema.

/** The members of an object by their keys. Those of a Set have the value true. Any other value has none. */
export function membersOf(value: unknown): Map<unknown, unknown> {
  if (typeof value !== "object" || value === null) return new Map();
  if (value instanceof Map) return value;
  if (value instanceof Set) return new Map(Array.from(value, (item) => [item, true]));
  return new Map<unknown, unknown>(isNumbered(value) ? value.entries() : Object.entries(value));
}

/** The path of a member, such as `bag["axe"]`, `slots[2]` or `at.x`. */
export function memberPath(path: string, holder: unknown, key: unknown): string {
  if (holder instanceof Map || holder instanceof Set || isNumbered(holder)) return `${path}[${JSON.stringify(key)}]`;
  return path === "" ? String(key) : `${path}.${key}`;
}

/** Whether two values hold the same, in any order. */
export function isSameValue(a: unknown, b: unknown): boolean {
  if (a === b || typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b;
  if (isNumbered(a) && isNumbered(b))
    return a.length === b.length && a.every((item: unknown, index: number) => isSameValue(item, b[index]));
  const [left, right] = [membersOf(a), membersOf(b)];
  return left.size === right.size && [...left].every(([key, member]) => isSameValue(member, right.get(key)));
}

function isNumbered(value: unknown): value is unknown[] | Uint8Array {
  return Array.isArray(value) || value instanceof Uint8Array;
}
