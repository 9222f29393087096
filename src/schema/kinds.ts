// The code for the kinds of schema that many games do without. It is reached only through kinds-support.ts.
import { assemble, structPart } from "./assemble.js";
import { bytesPart } from "./bytes.js";
import { collectionPart } from "./collection.js";
import type { RareNode } from "./node.js";
import { opaquePart } from "./opaque.js";
import type { Part } from "./part.js";
import type { BackEnd, Fields } from "./struct.js";
import { tagPart, unionPart } from "./union.js";

export { diffInside, forEachEntry, putInside } from "./inside-kinds.js";
export { instancePart } from "./instance.js";

/** `assemble` for these kinds. */
export function rarePart(node: RareNode, backEnd: BackEnd): Part {
  switch (node.kind) {
    case "opaque":
      return opaquePart();
    case "bytes":
      return bytesPart(node.maxLength);
    case "set":
      return collectionPart(node, assemble(node.keyNode, backEnd));
    case "map":
    case "record":
      return collectionPart(node, assemble(node.keyNode, backEnd), assemble(node.item, backEnd));
    case "union":
      return unionPart(
        node,
        node.variants.map(
          ({ name, node: variant }) =>
            structPart(variant, backEnd, "kind", { node: { kind: "string" }, part: tagPart(name) }) as Part<Fields>,
        ),
      );
  }
}
