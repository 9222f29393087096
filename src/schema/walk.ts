/*
 * Traversal of schemas and their values, for code that only needs to reach what a node contains. A new kind of
 * container is added here, and to the code that gives each kind its meaning: assemble, signature, sample, diff and
 * map-children.
 */
import { kinds } from "./kinds-support.js";
import type { Field, SchemaNode, StructNode, UnionNode, Variant } from "./node.js";
import type { PathKey } from "./path.js";
import type { Fields } from "./struct.js";

/** One byte of a `t.bytes`. */
export const BYTE: SchemaNode = { kind: "int", min: 0, max: 255, depth: 1, parts: 1, values: 1, hasPress: false };

/** The nodes directly inside a node: fields, variants, the key and the item of a container, or what a wrapper holds. */
export function childrenOf(node: SchemaNode): readonly SchemaNode[] {
  if (node.kind === "struct") return node.fields.map((field) => field.node);
  if (node.kind === "union") return node.variants.map((variant) => variant.node);
  if ("item" in node) return node.kind === "map" || node.kind === "record" ? [node.keyNode, node.item] : [node.item];
  return "inner" in node && node.inner ? [node.inner] : [];
}

/** A node and every node inside it, parents first. A node that `includes` rejects is left out with its contents. */
export function nodesIn(node: SchemaNode, includes = (_node: SchemaNode): boolean => true): SchemaNode[] {
  const found: SchemaNode[] = [];
  const visit = (next: SchemaNode): void => {
    if (includes(next) && found.push(next)) childrenOf(next).forEach(visit);
  };
  visit(node);
  return found;
}

/** The node under any wrappers, such as `t.optional` and `t.serverOnly`. A wrapper adds no step to a value's path. */
export function unwrapped(node: SchemaNode): SchemaNode {
  return "inner" in node && node.inner ? unwrapped(node.inner) : node;
}

/** The fields of a struct, which may be wrapped. Any other node has none. */
export function structFields(node: SchemaNode): readonly Field[] {
  const bare = unwrapped(node);
  return bare.kind === "struct" ? bare.fields : [];
}

/** The struct that describes a value of a union. */
export function variantOf({ variants }: UnionNode, value: unknown): StructNode {
  return (variants.find(({ name }) => name === (value as Fields).kind) ?? (variants[0] as Variant)).node;
}

/** The nodes that one step of a path may lead to. There are several where variants of a union share a field's name. */
export function childrenAt(node: SchemaNode, key: PathKey): SchemaNode[] {
  const bare = unwrapped(node);
  if (bare.kind === "union") return bare.variants.flatMap((variant) => childrenAt(variant.node, key));
  if (bare.kind === "bytes") return [BYTE];
  if ("item" in bare) return [bare.item];
  const field = structFields(bare).find(({ name }) => name === key);
  return field === undefined ? [] : [field.node];
}

/** The first of `childrenAt`, or undefined if the schema has no such step. */
export function childAt(node: SchemaNode, key: PathKey): SchemaNode | undefined {
  return childrenAt(node, key)[0];
}

/** Receives one field or item of a value, the matching part of the other value, and the step that leads to both. */
export type ChildVisitor = (node: SchemaNode, value: unknown, other: unknown, key: PathKey) => void;

/**
 * Visits each field or item of a value, looking through wrappers. A scalar, a null and a `t.bytes` have none. Each
 * comes with the part of `other` that has the same name, position, seat, id or key, or with undefined if `other` has no
 * such part or is another variant of a union.
 */
export function forEachChild(node: SchemaNode, value: unknown, other: unknown, visit: ChildVisitor): void {
  if (value === null) return;
  const bare = unwrapped(node);
  if (bare.kind === "struct") {
    for (const { name, node: field } of bare.fields)
      visit(field, (value as Fields)[name], (other as Fields | undefined)?.[name], name);
  } else if (bare.kind === "union") {
    const isAlike = (value as Fields).kind === (other as Fields | undefined)?.kind;
    forEachChild(variantOf(bare, value), value, isAlike ? other : undefined, visit);
  } else if ("keyNode" in bare) kinds().forEachEntry(bare, value, other, visit);
  else if ("item" in bare) {
    const byKey = "key" in bare && new Map((other as Fields[] | undefined)?.map((item) => [item[bare.key], item]));
    for (const [index, item] of (value as Fields[]).entries()) {
      const key = byKey ? (item[bare.key] as number) : index;
      visit(bare.item, item, byKey ? byKey.get(key) : (other as Fields[] | undefined)?.[index], key);
    }
  }
}
