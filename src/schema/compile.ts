import { assemble } from "./assemble.js";
import type { BitReader, BitWriter } from "./bits.js";
import { describe } from "./describe.js";
import { report, type ValueFault } from "./faults.js";
import { canGenerate, generating } from "./generate.js";
import { isSchema, nodeOf, type Schema, SchemaError, type SchemaNode } from "./node.js";
import type { Part } from "./part.js";
import { trimPath } from "./path.js";
import { signatureOf } from "./signature.js";
import { type BackEnd, looping } from "./struct.js";

export type { ValueFault } from "./faults.js";

const MAX_CACHED_SCHEMAS = 512;
/** The precision of a schema with no stepped numbers. */
const DEFAULT_PRECISION = 0.001;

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

function isScalar(node: SchemaNode): boolean {
  if ("inner" in node) return node.inner === null || isScalar(node.inner);
  return node.kind !== "struct" && node.kind !== "list" && node.kind !== "keyed";
}

function settling<T>({ settle, copy, create }: Part<T>): Ops<T>["settle"] {
  const found: ValueFault[] = [];
  return (into, raw, faults) => {
    let result: T;
    try {
      result = settle(into, raw, found);
    } catch {
      // The paths of earlier faults were left half built.
      found.length = 0;
      report(found, "bad-value", "", "Reading the value threw. Use plain data, with no getter or proxy.");
      result = copy(into, create());
    }
    if (found.length > 0) for (const fault of found.splice(0)) faults.push({ ...fault, path: trimPath(fault.path) });
    return result;
  };
}

/** Compiles with a given back end, and no cache. */
export function compileWith<T>(schema: Schema<T>, backEnd: BackEnd): Ops<T> {
  const node = nodeOf(schema);
  const part = assemble(node, backEnd) as Part<T>;
  const { hash, distanceSquared, ...shared } = part;
  return Object.freeze({
    ...shared,
    signature: signatureOf(node),
    flat: node.kind === "struct" && node.fields.every((field) => isScalar(field.node)),
    hasPress: node.hasPress,
    precision: part.precision || DEFAULT_PRECISION,
    hash: (value: T, h: number) => hash(value, h | 0) >>> 0,
    settle: settling(part),
    distance: (a: T, b: T) => Math.sqrt(distanceSquared(a, b)),
  });
}

const byIdentity = /* @__PURE__ */ new WeakMap<Schema, Ops<unknown>>();
const bySignature = /* @__PURE__ */ new Map<string, Ops<unknown>>();

/** The operations of a schema. Equal schemas share one set, so each new instance of a game starts with hot code. */
export function compile<T>(schema: Schema<T>): Ops<T> {
  const known = byIdentity.get(schema);
  if (known !== undefined) return known as Ops<T>;
  if (!isSchema(schema)) throw new SchemaError(`Expected a schema, but found ${describe(schema)}. Build one with t.`);
  const signature = signatureOf(nodeOf(schema));
  const ops = bySignature.get(signature) ?? compileWith<unknown>(schema, canGenerate() ? generating : looping);
  // A map keeps the order of insertion, so its first key is the one least recently asked for.
  bySignature.delete(signature);
  bySignature.set(signature, ops);
  if (bySignature.size > MAX_CACHED_SCHEMAS) bySignature.delete(bySignature.keys().next().value as string);
  byIdentity.set(schema, ops);
  return ops as Ops<T>;
}
