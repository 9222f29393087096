import type { Model } from "../game/model.js";
import type { State } from "../game/state.js";
import { compile } from "../schema/compile.js";
import { nodeOf, type SchemaNode, schemaOf } from "../schema/t.js";
import { forEachChild, unwrapped } from "../schema/walk.js";
import type { Teleport } from "./tick.js";

/** Makes the player or entity in `drawn` what it is in `source`, wherever in the state it lies. */
export function placeAsIn(model: Model, drawn: State, source: State, teleport: Teleport): void {
  overwrite(nodeOf(model.stateSchema), drawn, source, teleport);
}

function overwrite(node: SchemaNode, drawn: unknown, source: unknown, teleport: Teleport): void {
  const parent = unwrapped(node);
  forEachChild(parent, drawn, source, (child, part, original, key) => {
    if (typeof original !== "object") return;
    if (key === teleport.key && "key" in parent && parent.key === teleport.by)
      compile(schemaOf(child)).copy(part, original);
    else overwrite(child, part, original, teleport);
  });
}
