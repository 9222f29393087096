import { hasOwnerOnly } from "../../game/hidden-fields.js";
import { compile, type Ops } from "../../schema/compile.js";
import { type SchemaNode, schemaOf } from "../../schema/t.js";

/** The operations whose `copyVisible` also leaves out what is for an owner only. */
export function strangersOps<T>(node: SchemaNode): Ops<T> {
  return compile(schemaOf<T>(concealed(node)));
}

function concealed(node: SchemaNode): SchemaNode {
  if (!hasOwnerOnly(node)) return node;
  const { ownerOnly, ...plain } = node;
  if (ownerOnly)
    return {
      depth: node.depth,
      parts: node.parts,
      values: node.values,
      hasPress: node.hasPress,
      kind: "serverOnly",
      inner: plain,
    };
  if (node.kind === "struct")
    return { ...node, fields: node.fields.map(({ name, node: field }) => ({ name, node: concealed(field) })) };
  if ("inner" in node) return { ...node, inner: concealed(node.inner as SchemaNode) };
  return "item" in node ? ({ ...node, item: concealed(node.item) } as SchemaNode) : node;
}
