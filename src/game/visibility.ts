import type { DeepReadonly } from "../schema/t.js";
import type { EventOf, GameSchemas, PlayerOf, StateOf } from "./types.js";

/** How much of a thing a seat is sent: nothing, all but its `t.ownerOnly` fields, or those too. */
export type Sight = boolean | "all";

type Viewer<G extends GameSchemas> = DeepReadonly<PlayerOf<G>>;

/** Which things of one list a seat is sent. */
export interface SightRule<G extends GameSchemas, Thing> {
  /** Only those this near to the seat's player. A grid finds them, so the others cost nothing. */
  readonly within?: number;
  /** Decides about each of those. Default: true. */
  when?(viewer: Viewer<G>, thing: DeepReadonly<Thing>, state: DeepReadonly<StateOf<G>>): Sight;
  /** When not all fit the budget, a thing is sent in proportion to this, from 0.01 to 100. Default: 1, and up to 4 as it nears. */
  priority?(viewer: Viewer<G>, thing: DeepReadonly<Thing>): number;
}

/**
 * The paths of the `t.entities` lists in a struct and in its structs, each with its entity. A class's getters can lead
 * round in a circle, so the search enters one instance and no other within it.
 */
type ListsIn<Value, Prefix extends string = "", InInstance = false> = {
  [Key in keyof Value & string]: Value[Key] extends readonly (infer Entity)[]
    ? Entity extends { readonly id: number }
      ? { path: `${Prefix}${Key}`; entity: Entity }
      : never
    : Value[Key] extends Record<string, unknown>
      ? ListsIn<Value[Key], `${Prefix}${Key}.`, InInstance>
      : [Value[Key], InInstance] extends [object, false]
        ? ListsIn<Value[Key], `${Prefix}${Key}.`, true>
        : never;
}[keyof Value & string];

/** The entity of each list of a game's world, by the list's path. */
export type EntitiesOf<G extends GameSchemas> = ByPath<ListsIn<StateOf<G>["world"]>>;
type ByPath<Lists> = {
  [List in Lists as List extends { path: infer Path extends string } ? Path : never]: List extends {
    entity: infer Entity;
  }
    ? Entity
    : never;
};

/** What each seat is sent. Whatever has no rule here is sent to all. The rules may only read. */
export interface Visibility<G extends GameSchemas> {
  /** A seat is always sent its own player. */
  readonly players?: SightRule<G, PlayerOf<G>>;
  /** By the path of a `t.entities` list of the world, such as "bullets" or "map.doors". */
  readonly entities?: { readonly [Path in keyof EntitiesOf<G>]?: SightRule<G, EntitiesOf<G>[Path]> };
  readonly events?: {
    [Event in EventOf<G> as Event["name"]]?: (
      viewer: Viewer<G>,
      event: Event,
      state: DeepReadonly<StateOf<G>>,
    ) => Sight;
  };
  /** Where a thing is, for `within`. Default: its own `x` and `y`. */
  position?(thing: DeepReadonly<PlayerOf<G> | EntitiesOf<G>[keyof EntitiesOf<G>]>): {
    readonly x: number;
    readonly y: number;
  };
  /** How much spectators are sent of everything that has a rule. Default: false, since a cheat can spectate. */
  readonly spectators?: Sight;
}
