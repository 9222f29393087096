import type { BitReader, BitWriter } from "./bits.js";
import type { ValueFault } from "./faults.js";

/**
 * Everything derived from a schema, as plain functions. Those that take `into` reuse its objects and arrays and
 * return the result. `into` must have been made by these operations, and shares nothing with the other arguments.
 */
export interface Ops<T> {
  /** The canonical text of the schema. */
  readonly signature: string;
  /** Whether this is a struct of scalars only. */
  readonly flat: boolean;
  /** No encoding is longer than this. */
  readonly maxBits: number;
  readonly hasPress: boolean;
  /** The coarsest step among the fields that `distance` measures. */
  readonly precision: number;
  /** The defaults: false, null, the first member, the value nearest zero, "" and []. */
  create(): T;
  clone(value: T): T;
  copy(into: T, value: T): T;
  /** Copies, leaving `serverOnly` fields at their defaults. */
  copyVisible(into: T, value: T): T;
  equal(a: T, b: T): boolean;
  /** Compares all but `unpredicted` and `serverOnly` fields. */
  equalPredicted(a: T, b: T): boolean;
  /** Compares only `unpredicted` fields. One that only one side has is a difference. */
  equalUnpredicted(a: T, b: T): boolean;
  /** An unsigned 32-bit hash, chained from `h`, and the same on every engine. */
  hash(value: T, h: number): number;
  /** Checks and rounds anything at all into a valid value, and pushes up to 16 faults. */
  settle(into: T, raw: unknown, faults: ValueFault[]): T;
  /** Writes a valid value as a delta against `base`, which is `create()` for a full value. */
  encode(w: BitWriter, value: T, base: T): void;
  /** Reads a valid value or throws `MalformedError`, after which `into` is good only for writing into again. */
  decode(r: BitReader, into: T, base: T): T;
  /** Unsets every press, in place. */
  clearPresses(value: T): T;
  /** Sets in `into` the presses that are set in `from` and unset in `into`. */
  carryPresses(into: T, from: T): T;
  /** Blends fractional numbers and angles, without rounding. The rest is `a`'s until `alpha` reaches 1. */
  lerp(into: T, a: T, b: T, alpha: number): T;
  /** The Euclidean distance over predicted fractional numbers and angles that both values have. */
  distance(a: T, b: T): number;
}
