import { keyedPart } from "./keyed.js";
import { kinds } from "./kinds-support.js";
import { listPart } from "./list.js";
import type { SchemaNode, StructNode } from "./node.js";
import { anglePart, f32Part, f64Part, fixedPart, intPart } from "./numbers.js";
import { type Part, simplified } from "./part.js";
import { boolPart, enumPart, keyPart, stringPart } from "./scalars.js";
import type { BackEnd, StructMember } from "./struct.js";
import { MAX_SEATS } from "./t.js";
import { optionalPart, pressPart, serverOnlyPart, unpredictedPart } from "./wrappers.js";

/** The field called `special` is sent by the struct's container, and gets the operations and the shape in `own`. */
export function structPart(
  node: StructNode,
  backEnd: BackEnd,
  special?: string,
  own?: { node: Pick<SchemaNode, "kind">; part: Part },
): Part {
  const members = node.fields.map((field) =>
    field.name === special ? ({ ...field, ...own } as StructMember) : { ...field, part: assemble(field.node, backEnd) },
  );
  const parts = members.map((member) => member.part);
  const maxBits = parts.reduce((sum, part) => sum + part.maxBits, 1);
  const precision = parts.reduce((coarsest, part) => Math.max(coarsest, part.precision), 0);
  const part = simplified({ ...backEnd.struct(members), maxBits, precision }, parts);
  return node.class ? kinds().instancePart(part, node.class) : part;
}

/** Builds the operations of a schema from those of its kinds. */
export function assemble(node: SchemaNode, backEnd: BackEnd): Part {
  switch (node.kind) {
    case "bool":
      return boolPart();
    case "int":
    case "seat":
      return intPart(node.min, node.max);
    case "id":
      return keyPart(Number.MAX_SAFE_INTEGER);
    case "fixed":
      return fixedPart(node);
    case "angle":
      return anglePart(node.bits);
    case "f32":
      return f32Part();
    case "f64":
      return f64Part();
    case "enum":
      return enumPart(node.members);
    case "string":
      return stringPart(node.maxLength);
    case "press":
      return pressPart(node.inner === null ? boolPart() : optionalPart(assemble(node.inner, backEnd)));
    case "optional":
      return optionalPart(assemble(node.inner, backEnd));
    case "unpredicted":
      return unpredictedPart(assemble(node.inner, backEnd));
    case "serverOnly":
      return serverOnlyPart(assemble(node.inner, backEnd));
    case "struct":
      return structPart(node, backEnd);
    case "list":
      return listPart(assemble(node.item, backEnd), node.maxLength);
    case "keyed": {
      const { key, maxLength } = node;
      const maxKey = key === "id" ? Number.MAX_SAFE_INTEGER : MAX_SEATS - 1;
      // A seat is coded like an id here, since the list sends it and the item does not.
      const item =
        node.item.kind === "struct"
          ? structPart(node.item, backEnd, key, { node: { kind: "id" }, part: keyPart(maxKey) })
          : assemble(node.item, backEnd);
      return keyedPart({ item, key, keyOf: backEnd.getter(key), maxKey, maxLength }, backEnd.keyed?.(item, key));
    }
    default:
      return kinds().rarePart(node, backEnd);
  }
}
