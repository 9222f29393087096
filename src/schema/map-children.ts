// Apart from walk.ts, which every page loads, because only selective snapshots need it.

import type { SchemaNode, StructNode } from "./node.js";

/** A copy of a node with each child but a key replaced. The copy keeps the original's totals, such as `depth`. */
export function mapChildren(node: SchemaNode, replace: (child: SchemaNode) => SchemaNode): SchemaNode {
  if (node.kind === "struct")
    return { ...node, fields: node.fields.map((field) => ({ ...field, node: replace(field.node) })) };
  if (node.kind === "union")
    return { ...node, variants: node.variants.map((each) => ({ ...each, node: replace(each.node) as StructNode })) };
  if (node.kind === "set") return node;
  if ("item" in node) return { ...node, item: replace(node.item) } as SchemaNode;
  return "inner" in node && node.inner ? { ...node, inner: replace(node.inner) } : node;
}
