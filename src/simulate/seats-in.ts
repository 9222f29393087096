import type { Model } from "../game/model.js";
import { nodeOf, type SchemaNode } from "../schema/t.js";
import type { GameEvent } from "./tick.js";

/** The seats that an event's data names, by its `t.seat()` fields. */
export function seatsNamedBy(model: Model, event: GameEvent): number[] {
  const schema = model.game.events?.[event.name];
  return schema === undefined ? [] : seatsIn(nodeOf(schema), event.data);
}

function seatsIn(node: SchemaNode, value: unknown): number[] {
  if (value === null) return [];
  switch (node.kind) {
    case "seat":
      return [value as number];
    case "optional":
    case "unpredicted":
    case "serverOnly":
      return seatsIn(node.inner, value);
    case "struct":
      return node.fields.flatMap((field) => seatsIn(field.node, (value as Record<string, unknown>)[field.name]));
    case "list":
    case "keyed":
      return (value as unknown[]).flatMap((item) => seatsIn(node.item, item));
    default:
      return [];
  }
}
