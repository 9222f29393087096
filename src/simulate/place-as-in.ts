import type { Model } from "../game/model.js";
import type { State } from "../game/state.js";
import { compile } from "../schema/compile.js";
import { nodeOf, type SchemaNode, schemaOf } from "../schema/t.js";
import type { Teleport } from "./tick.js";

type Fields = Record<string, unknown>;

/** Makes the player or entity in `drawn` what it is in `source`, wherever in the state it lies. */
export function placeAsIn(model: Model, drawn: State, source: State, teleport: Teleport): void {
  overwrite(nodeOf(model.stateSchema), drawn, source, teleport);
}

function overwrite(node: SchemaNode, drawn: unknown, source: unknown, teleport: Teleport): void {
  if (typeof drawn !== "object" || typeof source !== "object" || drawn === null || source === null) return;
  if ("inner" in node) node.inner !== null && overwrite(node.inner, drawn, source, teleport);
  else if (node.kind === "struct") {
    for (const { name, node: field } of node.fields)
      overwrite(field, (drawn as Fields)[name], (source as Fields)[name], teleport);
  } else if (node.kind === "list") {
    for (const [index, item] of (drawn as unknown[]).entries())
      overwrite(node.item, item, (source as unknown[])[index], teleport);
  } else if (node.kind === "keyed") {
    const byKey = new Map((source as Fields[]).map((item) => [item[node.key], item]));
    for (const item of drawn as Fields[]) {
      const original = byKey.get(item[node.key]);
      const isSubject = node.key === teleport.by && item[node.key] === teleport.key;
      if (isSubject && original !== undefined) compile(schemaOf(node.item)).copy(item, original);
      else overwrite(node.item, item, original, teleport);
    }
  }
}
