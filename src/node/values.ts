import { inspect } from "node:util";
import { didYouMean } from "../text/nearest.js";
import { UsageError } from "./usage-error.js";

const MAX_SHOWN_LENGTH = 80;

/** Whether a value is an object of values by name, and not a list, a Map, a promise or the like. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return ["[object Object]", "[object Module]"].includes(Object.prototype.toString.call(value));
}

/** A user's value, short enough for a message. */
export function show(value: unknown): string {
  if (typeof value === "function") return "a function";
  if (value instanceof Promise) return "a promise";
  const text = typeof value === "string" ? JSON.stringify(value) : inspect(value, { depth: 0, breakLength: Infinity });
  return text.length > MAX_SHOWN_LENGTH ? `${text.slice(0, MAX_SHOWN_LENGTH)}…` : text;
}

/** The error for a name that is not among `known`. `opening` reads like "There is no network". */
export function unknownName(opening: string, name: string, known: readonly string[]): UsageError {
  return new UsageError(`${opening} ${show(name)}.${didYouMean(name, known) || ` Choose from ${known.join(", ")}.`}`);
}

/** Throws `unknownName` for the first key that is not among `known`. */
export function refuseUnknownKeys(value: object, known: readonly string[], opening: string): void {
  const unknown = Object.keys(value).find((key) => !known.includes(key));
  if (unknown !== undefined) throw unknownName(opening, unknown, known);
}
