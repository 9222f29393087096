import { hasOwnerOnly } from "../../game/hidden-fields.js";
import { compile, type Ops } from "../../schema/compile.js";
import { mapChildren } from "../../schema/map-children.js";
import { type SchemaNode, schemaOf } from "../../schema/t.js";

/** Operations whose `copyVisible` also leaves out `t.ownerOnly` fields, for any viewer but the owner. */
export function strangersOps<T>(node: SchemaNode): Ops<T> {
  return compile(schemaOf<T>(concealed(node)));
}

/** The same schema with each `t.ownerOnly` turned into a `t.serverOnly`. */
function concealed(node: SchemaNode): SchemaNode {
  if (!hasOwnerOnly(node)) return node;
  const { ownerOnly, ...plain } = node;
  if (!ownerOnly) return mapChildren(node, concealed);
  const { depth, parts, values, hasPress } = node;
  return { depth, parts, values, hasPress, kind: "serverOnly", inner: plain };
}
