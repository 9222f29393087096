import { describe } from "../text/describe.js";

/** One `settle` reports no more than this. */
export const MAX_FAULTS = 16;

/** Something a rule left that its schema forbids. `path` is relative to the value settled, and "" for the value itself. */
export interface ValueFault {
  kind: "bad-value" | "not-in-schema";
  path: string;
  message: string;
}

/** Records a fault, if there is room. Its path grows from the inside out, by `prefixPaths`. */
export function report(faults: ValueFault[], kind: ValueFault["kind"], path: string, message: string): void {
  if (faults.length < MAX_FAULTS) faults.push({ kind, path, message });
}

/** Records that `found` is not the `wanted` sort of value. */
export function mismatch(faults: ValueFault[], wanted: string, found: unknown, hint = ""): void {
  const actual = found === undefined ? "it is missing" : `found ${describe(found)}`;
  report(faults, "bad-value", "", `Expected ${wanted}, but ${actual}.${hint}`);
}

/** Puts a segment before the path of each fault from index `from` on. */
export function prefixPaths(faults: ValueFault[], from: number, segment: string): void {
  for (let i = from; i < faults.length; i++) {
    const fault = faults[i] as ValueFault;
    fault.path = segment + fault.path;
  }
}
