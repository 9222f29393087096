// Reads and changes the entity lists of a world. A page needs this only if it simulates more than its own player.

import { type Creation, type Entity, insertEntity } from "./entities.js";
import type { EntityList } from "./entity-lists.js";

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

/** Puts a creation into a world, unless a join or a leave has just taken its list away. */
export function placeCreation(world: unknown, { path, entity }: Creation): void {
  const list = path.reduce((holder, key) => (holder as Record<string, unknown> | null)?.[key], world);
  if (Array.isArray(list)) insertEntity(list, entity);
}
