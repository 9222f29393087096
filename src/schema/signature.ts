import type { SchemaNode } from "./node.js";

/** The canonical text of a schema: the same exactly when two schemas have the same fields, in the same order.
 * A class is no part of it, since a minifier renames classes. */
export function signatureOf(node: SchemaNode): string {
  if (node.ownerOnly) return `ownerOnly(${signatureOf({ ...node, ownerOnly: undefined })})`;
  switch (node.kind) {
    case "int":
      return `int(${node.min},${node.max})`;
    case "fixed":
      return `fixed(${node.min},${node.max},${node.step})`;
    case "angle":
      return `angle(${node.bits})`;
    case "enum":
      return `enum(${JSON.stringify(node.members)})`;
    case "string":
    case "bytes":
      return `${node.kind}(${node.maxLength})`;
    case "press":
    case "optional":
    case "unpredicted":
    case "serverOnly":
      return `${node.kind}(${node.inner === null ? "" : signatureOf(node.inner)})`;
    case "struct":
      return `{${node.fields.map((field) => `${JSON.stringify(field.name)}:${signatureOf(field.node)}`).join(",")}}`;
    case "union":
      return `union(${node.variants.map((variant) => signatureOf(variant.node))})`;
    case "map":
    case "record":
      return `${node.kind}(${signatureOf(node.keyNode)},${signatureOf(node.item)},${node.maxLength})`;
    case "set":
    case "list":
    case "keyed":
      return `${node.kind}(${signatureOf(node.item)},${node.maxLength})`;
    default:
      return node.kind;
  }
}
