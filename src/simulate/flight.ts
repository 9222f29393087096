import type { Entity } from "../game/entities.js";
import type { ProjectileList } from "../game/projectiles.js";
import type { Player, State } from "../game/state.js";
import { entitiesIn } from "../game/world-entities.js";
import type { ValueFault } from "../schema/compile.js";
import { RuleError } from "./call.js";

function finished(name: string, result: unknown): unknown {
  if (!(result instanceof Promise)) return result;
  result.catch(() => undefined);
  throw new TypeError(`projectiles.${name} must finish before it returns, so it cannot be async`);
}

/** Flies one entity for a tick. Returns whether it is still there. */
function flyOne({ name, fly }: ProjectileList, entity: Entity, state: State, ctx: unknown): boolean {
  const { id } = entity;
  const result = finished(name, fly(entity, state, ctx));
  if (entity.id !== id) throw new TypeError(`projectiles.${name} changed an id, which is read-only`);
  return result !== false;
}

/** Lets an entity that went from one value to another take a player along, in place. */
export function carryOne(list: ProjectileList, player: Player, from: Entity, to: Entity, ctx: unknown): void {
  finished(list.name, list.carry?.(player, from, to, ctx));
}

/** Predicts an entity's next value, or undefined if the server will have removed it. Throws a `RuleError`. */
export function flyAhead(
  list: ProjectileList,
  before: Entity,
  state: State,
  ctx: unknown,
  tick: number,
): Entity | undefined {
  const { name, ops, isSpent } = list;
  const raw = ops.clone(before);
  try {
    if (!flyOne(list, raw, state, ctx) || finished(name, isSpent?.(raw, state, ctx))) return undefined;
  } catch (thrown) {
    throw new RuleError({ rule: "step", tick }, thrown);
  }
  const faults: ValueFault[] = [];
  const after = ops.settle(ops.create(), raw, faults);
  // `step` is assumed to remove a projectile that leaves its schema's range.
  return faults.length === 0 ? after : undefined;
}

/** Flies an entity, and carries every player with it. */
function flyWithRiders(list: ProjectileList, entity: Entity, state: State, ctx: unknown): boolean {
  const { ops } = list;
  const from = ops.clone(entity);
  if (!flyOne(list, entity, state, ctx)) return false;
  // Riders follow the rounded value, or they would creep along the platform by what rounding takes off.
  const to = ops.settle(ops.create(), entity, []);
  for (const player of state.players) carryOne(list, player, from, to, ctx);
  return true;
}

/** Flies every projectile of a state for a tick, in place. */
export function flyAll(lists: readonly ProjectileList[], state: State, ctx: unknown): void {
  for (const list of lists) {
    const entities = entitiesIn(state.world, list);
    const fly = list.carry === undefined ? flyOne : flyWithRiders;
    const kept = entities.filter((entity) => fly(list, entity, state, ctx));
    if (kept.length === entities.length) continue;
    for (const [index, entity] of kept.entries()) entities[index] = entity;
    entities.length = kept.length;
  }
}
