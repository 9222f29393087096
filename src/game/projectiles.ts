import { compile, type Ops } from "../schema/compile.js";
import { schemaOf } from "../schema/t.js";
import type { Entity } from "./entities.js";
import type { EntityList } from "./entity-lists.js";
import type { Player, State } from "./state.js";

/** A list whose entities fly by a rule of their own. */
export interface ProjectileList extends EntityList {
  readonly ops: Ops<Entity>;
  /** Returns false to remove the entity. */
  readonly fly: (entity: Entity, state: State, ctx: unknown) => unknown;
  /** Moves a player who rides an entity that went from one value to another. */
  readonly carry?: (player: Player, from: Entity, to: Entity, ctx: unknown) => unknown;
  /** Whether `step` will remove the entity. */
  readonly isSpent?: (entity: Entity, state: State, ctx: unknown) => unknown;
}

/** The lists that a game's `projectiles` name, in the order of the schema. */
export function projectileListsOf(given: object | undefined, lists: readonly EntityList[]): ProjectileList[] {
  const rules = new Map(Object.entries(given ?? {}));
  return lists
    .filter(({ name }) => rules.has(name))
    .map((list) => ({
      ...list,
      ops: compile(schemaOf(list.item)) as Ops<Entity>,
      fly: rules.get(list.name) as ProjectileList["fly"],
      // Rules that are given as an object replace that `fly`.
      ...(rules.get(list.name) as object),
    }));
}
