// Walking, comparing and patching what is inside a collection, a union, an array of bytes or an opaque object.

import { firstDifference } from "./bytes.js";
import { compile } from "./compile.js";
import { containerOf, entrySegment, type Key, pathKeyOf, sameKeys } from "./containers.js";
import type { ValueFault } from "./faults.js";
import { type CollectionNode, type RareNode, type SchemaNode, schemaOf } from "./node.js";
import { type Saved, savedDiffer } from "./opaque.js";
import type { PathKey } from "./path.js";
import { signatureOf } from "./signature.js";
import type { Fields } from "./struct.js";
import { BYTE, type ChildVisitor, childrenAt, variantOf } from "./walk.js";

/** An array in which more bytes than this differ is one change. */
const MAX_BYTE_CHANGES = 256;

/** `forEachChild` for a collection. */
export function forEachEntry(node: CollectionNode, value: unknown, other: unknown, visit: ChildVisitor): void {
  const { keys, get } = containerOf(node);
  for (const key of keys(value)) visit(node.item, get(value, key), other ? get(other, key) : undefined, pathKeyOf(key));
}

/** How `diff` goes on: into one step of the path, or at the same path with another node. */
interface Differ {
  enter(key: PathKey, segment: string, node: SchemaNode, before: unknown, after: unknown): void;
  walk(node: SchemaNode, before: unknown, after: unknown): void;
}

/** Lists the differences within two values. Returns false, having listed none, if they differ as wholes. */
export function diffInside(node: RareNode, before: unknown, after: unknown, { enter, walk }: Differ): boolean {
  if (node.kind === "opaque") return !savedDiffer(before as Saved, after as Saved);
  if (node.kind === "union") {
    if ((before as Fields).kind !== (after as Fields).kind) return false;
    walk(variantOf(node, before), before, after);
    return true;
  }
  if (node.kind === "bytes") {
    const [was, is] = [before as Uint8Array, after as Uint8Array];
    if (was.length !== is.length) return false;
    const places: number[] = [];
    for (let at = firstDifference(was, is, 0); at < was.length; at = firstDifference(was, is, at + 1))
      if (places.push(at) > MAX_BYTE_CHANGES) return false;
    for (const at of places) enter(at, `[${at}]`, BYTE, was[at], is[at]);
    return true;
  }
  const { create, keys, get, set } = containerOf(node);
  const added = keys(after).filter((key) => get(before, key) === undefined);
  // Changes to single entries give the right order only if those that stay keep theirs, and the new ones follow.
  const patched = create();
  for (const key of [...keys(before), ...added]) if (get(after, key) !== undefined) set(patched, key, true);
  if (!sameKeys(keys(patched), keys(after))) return false;
  for (const key of [...keys(before), ...added]) {
    const [was, is] = [get(before, key), get(after, key)];
    if (was !== is) enter(pathKeyOf(key), entrySegment(key), node.item, was, is);
  }
  return true;
}

type Put = (node: SchemaNode, old: unknown) => unknown;

/** A change may be of another variant's field with the same name and another schema. Then the value stays. */
function putIfFitting(node: SchemaNode, old: unknown, put: Put): unknown {
  const ops = compile(schemaOf(node));
  const faults: ValueFault[] = [];
  try {
    const value = ops.settle(ops.create(), put(node, ops.clone(old)), faults);
    return faults.length === 0 ? value : old;
  } catch {
    return old;
  }
}

/**
 * Replaces what one step leads to by the result of `put`, which is undefined to remove an entry. Returns false if the
 * schema has no such step.
 */
export function putInside(node: RareNode, target: unknown, step: PathKey | undefined, put: Put): boolean {
  if (node.kind === "opaque" || step === undefined) return false;
  if (node.kind === "bytes") {
    if (typeof step === "number") (target as Uint8Array)[step] = put(BYTE, 0) as number;
    return typeof step === "number" && step < node.maxLength;
  }
  if (node.kind === "union") {
    const value = target as Fields;
    const variant = [variantOf(node, value), ...node.variants.map((each) => each.node)].find(({ fields }) =>
      fields.some(({ name }) => name === step),
    );
    const field = variant?.fields.find(({ name }) => name === step);
    if (variant === undefined || field === undefined) return false;
    if (variant !== variantOf(node, value)) {
      const fresh = compile(schemaOf<Fields>(variant)).create();
      if (variant.fields[0]?.node.kind === "id") fresh.id = value.id;
      compile(schemaOf(node)).copy(value, fresh);
    }
    const namesakes = childrenAt(node, step).map(signatureOf);
    const isAmbiguous = namesakes.some((signature) => signature !== namesakes[0]);
    value[step] = isAmbiguous ? putIfFitting(field.node, value[step], put) : put(field.node, value[step]);
    return true;
  }
  const container = containerOf(node);
  const key: Key = node.keyNode.kind === "bool" ? step === "true" : step;
  const value = put(node.item, container.get(target, key) ?? compile(schemaOf(node.item)).create());
  if (value === undefined) container.delete(target, key);
  else container.set(target, key, value);
  return true;
}
