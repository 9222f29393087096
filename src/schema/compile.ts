import { describe } from "../text/describe.js";
import { assemble } from "./assemble.js";
import { report, type ValueFault } from "./faults.js";
import { mix } from "./hash.js";
import { backEnd, buildWithKinds, whenGeneratorLoaded } from "./kinds-support.js";
import { isRare, isSchema, nodeOf, type Schema, SchemaError, type SchemaNode } from "./node.js";
import type { Ops } from "./ops.js";
import type { Part } from "./part.js";
import { trimPath } from "./path.js";
import { signatureOf } from "./signature.js";
import type { BackEnd } from "./struct.js";
import { vetting } from "./vet.js";
import { childrenOf, nodesIn, unwrapped } from "./walk.js";

export type { ValueFault } from "./faults.js";
export type { Ops } from "./ops.js";

const MAX_CACHED_SCHEMAS = 512;
/** The precision of a schema with no stepped numbers. */
const DEFAULT_PRECISION = 0.001;

function isScalar(node: SchemaNode): boolean {
  const bare = unwrapped(node);
  return bare.kind !== "struct" && bare.kind !== "bytes" && childrenOf(bare).length === 0;
}

function settling<T>(node: SchemaNode, { settle, copy, create }: Part<T>): Ops<T>["settle"] {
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
    if (found.length === 0) return result;
    vetting()?.nameMisfits(node, raw, found);
    for (const fault of found.splice(0)) faults.push({ ...fault, path: trimPath(fault.path) });
    return result;
  };
}

/** Compiles with a given back end, and no cache. */
export function compileWith<T>(schema: Schema<T>, chosen: BackEnd): Ops<T> {
  const node = nodeOf(schema);
  const part = assemble(node, chosen) as Part<T>;
  const { hash, distanceSquared, ...shared } = part;
  return {
    ...shared,
    signature: signatureOf(node),
    flat: node.kind === "struct" && node.fields.every((field) => isScalar(field.node)),
    hasPress: node.hasPress,
    precision: part.precision || DEFAULT_PRECISION,
    hash: (value: T, h: number) => mix(hash(value, h | 0), 0),
    settle: settling(node, part),
    distance: (a: T, b: T) => Math.sqrt(distanceSquared(a, b)),
  };
}

const byIdentity = /* @__PURE__ */ new WeakMap<Schema, Ops<unknown>>();
const bySignature = /* @__PURE__ */ new Map<string, Ops<unknown>>();

/** The operations of a schema. Equal schemas share one set, so each new instance of a game starts with hot code. */
export function compile<T>(schema: Schema<T>): Ops<T> {
  const known = byIdentity.get(schema);
  if (known !== undefined) return known as Ops<T>;
  if (!isSchema(schema)) throw new SchemaError(`Expected a schema, but found ${describe(schema)}. Build one with t.`);
  const signature = signatureOf(nodeOf(schema));
  const nodes = nodesIn(nodeOf(schema));
  const build = (): Ops<unknown> => {
    whenGeneratorLoaded(() => Object.assign(ops, build()));
    return compileWith<unknown>(schema, backEnd());
  };
  // Each instance of a game has its own classes, which a signature does not tell apart.
  const hasClass = nodes.some((node) => "class" in node);
  const ops: Ops<unknown> =
    (!hasClass && bySignature.get(signature)) ||
    (hasClass || nodes.some(isRare) ? buildWithKinds(build, { signature }) : build());
  byIdentity.set(schema, ops);
  if (hasClass) return ops as Ops<T>;
  // A map keeps the order of insertion, so its first key is the one least recently asked for.
  bySignature.delete(signature);
  bySignature.set(signature, ops);
  if (bySignature.size > MAX_CACHED_SCHEMAS) bySignature.delete(bySignature.keys().next().value as string);
  return ops as Ops<T>;
}
