import type { Entity } from "../game/entities.js";
import { entitiesIn } from "../game/entity-lists.js";
import type { ProjectileList } from "../game/projectiles.js";
import type { State } from "../game/state.js";

/** Flies one entity for a tick. Returns whether it is still there. */
export function flyOne({ name, fly }: ProjectileList, entity: Entity, state: State, ctx: unknown): boolean {
  const { id } = entity;
  const result = fly(entity, state, ctx);
  if (result instanceof Promise) {
    result.catch(() => undefined);
    throw new TypeError(`projectiles.${name} must finish before it returns, so it cannot be async`);
  }
  if (entity.id !== id) throw new TypeError(`projectiles.${name} changed an id, which is read-only`);
  return result !== false;
}

/** Flies every projectile of a state for a tick, in place. */
export function flyAll(lists: readonly ProjectileList[], state: State, ctx: unknown): void {
  for (const list of lists) {
    const entities = entitiesIn(state.world, list);
    const kept = entities.filter((entity) => flyOne(list, entity, state, ctx));
    if (kept.length === entities.length) continue;
    for (const [index, entity] of kept.entries()) entities[index] = entity;
    entities.length = kept.length;
  }
}
