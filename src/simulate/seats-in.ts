import type { Model } from "../game/model.js";
import { nodeOf, type SchemaNode } from "../schema/t.js";
import { forEachChild, unwrapped } from "../schema/walk.js";
import type { GameEvent } from "./tick.js";

/** The seats that an event's data names, by its `t.seat()` fields and keys. */
export function seatsNamedBy(model: Model, event: GameEvent): number[] {
  const schema = model.game.events?.[event.name];
  const seats: number[] = [];
  const collect = (node: SchemaNode, value: unknown): void => {
    if (value !== null && unwrapped(node).kind === "seat") seats.push(value as number);
    const bare = unwrapped(node);
    if ((bare.kind === "map" || bare.kind === "record") && bare.keyNode.kind === "seat")
      forEachChild(bare, value, undefined, (_item, _value, _other, key) => seats.push(key as number));
    forEachChild(node, value, undefined, collect);
  };
  if (schema !== undefined) collect(nodeOf(schema), event.data);
  return seats;
}
