import type { Change } from "./diff.js";

/** A sentence names this many fields, and this many reasons, and counts the rest. */
export const MAX_LISTED = 3;
const MAX_VALUE_LENGTH = 40;

/** JSON would show a map and a set as `{}`, and a megabyte of bytes whole. */
function spelled(_key: string, value: unknown): unknown {
  if (value instanceof Uint8Array) return `${value.length} bytes`;
  return value instanceof Map ? Object.fromEntries(value) : value instanceof Set ? [...value] : value;
}

/** A value as short text. */
export function describeValue(value: unknown): string {
  if (value === undefined) return "absent";
  if (typeof value === "string" && /^[\w-]+$/.test(value)) return value.slice(0, MAX_VALUE_LENGTH);
  const text = typeof value === "object" || typeof value === "string" ? JSON.stringify(value, spelled) : String(value);
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH - 1)}…` : text;
}

/** The first few items, and a count of the rest. */
export function listed(items: readonly string[], separator: string, noun: string): string {
  const more = items.length - MAX_LISTED;
  const shown = items.slice(0, MAX_LISTED);
  return (more > 0 ? [...shown, `and ${more} more ${noun}${more > 1 ? "s" : ""}`] : shown).join(separator);
}

/** Such as "x: predicted 3, was 4", for the words "predicted" and "was". */
export function describeChanges(changes: readonly Change[], first: string, second: string): string {
  const parts = changes.map(
    ({ path, before, after }) => `${path}: ${first} ${describeValue(before)}, ${second} ${describeValue(after)}`,
  );
  return listed(parts, "; ", "field");
}
