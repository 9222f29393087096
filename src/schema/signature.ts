import type { SchemaNode } from "./node.js";
import { childrenOf } from "./walk.js";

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
    default:
      return "item" in node || node.kind === "union"
        ? `${node.kind}(${[...childrenOf(node).map(signatureOf), (node as { maxLength?: number }).maxLength]})`
        : node.kind;
  }
}
