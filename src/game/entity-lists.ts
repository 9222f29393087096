import type { ItemNode, SchemaNode } from "../schema/t.js";
import type { Entity } from "./entities.js";

/** A `t.entities` list that has a fixed place in the world. */
export interface EntityList {
  /** Such as "map.doors". */
  readonly name: string;
  readonly keys: readonly string[];
  readonly item: ItemNode;
  readonly maxLength: number;
}

/** The lists that are reached through structs alone. Those that are for the server only are left out. */
export function entityListsOf(node: SchemaNode, keys: readonly string[] = []): EntityList[] {
  if (node.kind === "unpredicted") return entityListsOf(node.inner, keys);
  if (node.kind === "struct") return node.fields.flatMap((field) => entityListsOf(field.node, [...keys, field.name]));
  return node.kind === "keyed" ? [{ name: keys.join("."), keys, item: node.item, maxLength: node.maxLength }] : [];
}

export function entitiesIn(world: unknown, { keys }: Pick<EntityList, "keys">): Entity[] {
  let holder = world;
  for (const key of keys) holder = (holder as Record<string, unknown>)[key];
  return holder as Entity[];
}

/** A world with other entities in one list. It shares all else with the one given. */
export function withEntities(
  world: unknown,
  keys: readonly string[],
  entities: readonly unknown[],
  depth = 0,
): unknown {
  const key = keys[depth];
  if (key === undefined) return entities;
  const copy = Object.setPrototypeOf({ ...(world as object) }, Object.getPrototypeOf(world));
  copy[key] = withEntities(copy[key], keys, entities, depth + 1);
  return copy;
}
