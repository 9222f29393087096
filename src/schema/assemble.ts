import { keyedPart } from "./keyed.js";
import { listPart } from "./list.js";
import type { SchemaNode } from "./node.js";
import { anglePart, f32Part, f64Part, fixedPart, intPart } from "./numbers.js";
import { opaquePart } from "./opaque.js";
import { type Part, simplified } from "./part.js";
import { boolPart, enumPart, keyPart, stringPart } from "./scalars.js";
import type { BackEnd, StructMember } from "./struct.js";
import { MAX_SEATS } from "./t.js";
import { optionalPart, pressPart, serverOnlyPart, unpredictedPart } from "./wrappers.js";

function structPart(members: readonly StructMember[], backEnd: BackEnd): Part {
  const parts = members.map((member) => member.part);
  const maxBits = parts.reduce((sum, part) => sum + part.maxBits, 1);
  const precision = parts.reduce((coarsest, part) => Math.max(coarsest, part.precision), 0);
  return simplified({ ...backEnd.struct(members), maxBits, precision }, parts);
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
    case "opaque":
      return opaquePart();
    case "press":
      return pressPart(node.inner === null ? boolPart() : optionalPart(assemble(node.inner, backEnd)));
    case "optional":
      return optionalPart(assemble(node.inner, backEnd));
    case "unpredicted":
      return unpredictedPart(assemble(node.inner, backEnd));
    case "serverOnly":
      return serverOnlyPart(assemble(node.inner, backEnd));
    case "struct":
      return structPart(
        node.fields.map((field) => ({ ...field, part: assemble(field.node, backEnd) })),
        backEnd,
      );
    case "list":
      return listPart(assemble(node.item, backEnd), node.maxLength);
    case "keyed": {
      const { key, maxLength } = node;
      const maxKey = key === "id" ? Number.MAX_SAFE_INTEGER : MAX_SEATS - 1;
      // A seat is coded like an id here, since the list sends it and the item does not.
      const members = node.item.fields.map(
        (field): StructMember =>
          field.name === key
            ? { name: key, node: { ...field.node, kind: "id" }, part: keyPart(maxKey) }
            : { ...field, part: assemble(field.node, backEnd) },
      );
      const item = structPart(members, backEnd);
      return keyedPart({ item, key, keyOf: backEnd.getter(key), maxKey, maxLength }, backEnd.keyed?.(item, key));
    }
  }
}
