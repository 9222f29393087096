import type { Model } from "../game/model.js";
import type { GameEvent } from "../game/tick.js";
import { nodeOf, type SchemaNode } from "../schema/t.js";

/** The names of a call's events. Where some name this seat, those that only name other seats are left out. */
export function eventsAbout(model: Model, events: readonly GameEvent[], seat: number): string[] {
  const named = events.map((event) => {
    const schema = model.game.events?.[event.name];
    return { name: event.name, seats: schema === undefined ? [] : seatsIn(nodeOf(schema), event.data) };
  });
  const anyIsOurs = named.some(({ seats }) => seats.includes(seat));
  const kept = named.filter(({ seats }) => !anyIsOurs || seats.length === 0 || seats.includes(seat));
  return [...new Set(kept.map(({ name }) => name))];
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
      return (value as unknown[]).flatMap((item) => seatsIn(node.item, item));
    default:
      return [];
  }
}
