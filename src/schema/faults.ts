import { describe } from "../text/describe.js";

/** The most faults that one call of `settle` reports. */
export const MAX_FAULTS = 16;

/** Something a rule left that its schema forbids. `path` is relative to the value settled, and "" for the value itself. */
export interface ValueFault {
  kind: "bad-value" | "not-in-schema";
  /** Set where the lab treats this fault differently from others of its kind. */
  code?: "missing-value" | "nan-value" | "bad-id" | "nan-id";
  path: string;
  message: string;
}

/** Records a fault, if there is room. Its path grows from the inside out, by `prefixPaths`. */
export function report(
  faults: ValueFault[],
  kind: ValueFault["kind"],
  path: string,
  message: string,
  code?: ValueFault["code"],
): void {
  if (faults.length < MAX_FAULTS) faults.push({ kind, code, path, message });
}

/** Records that `found` is not the `wanted` sort of value. */
export function mismatch(faults: ValueFault[], wanted: string, found: unknown, hint = ""): void {
  const actual = found === undefined ? "it is missing" : `found ${describe(found)}`;
  const code = found === undefined ? "missing-value" : Number.isNaN(found) ? "nan-value" : undefined;
  report(faults, "bad-value", "", `Expected ${wanted}, but ${actual}.${hint}`, code);
}

/** Puts a segment before the path of each fault from index `from` on. */
export function prefixPaths(faults: ValueFault[], from: number, segment: string): void {
  for (let i = from; i < faults.length; i++) {
    const fault = faults[i] as ValueFault;
    fault.path = segment + fault.path;
  }
}
