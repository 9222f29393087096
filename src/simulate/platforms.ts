// A platform is an entity of a `projectiles` list that every player meets in their own time: a ferry, a door, a turret's
// shell. A client's prediction, its view, lag compensation and the explainer all take their platforms from here.

import type { Entity } from "../game/entities.js";
import type { Model } from "../game/model.js";
import { MAX_PENDING_INPUTS } from "../game/modes.js";
import type { ProjectileList } from "../game/projectiles.js";
import type { Player, State } from "../game/state.js";
import { entitiesIn, withEntities } from "../game/world-entities.js";
import { RuleError } from "./call.js";
import { creatorOf, inputNumberOf } from "./entity-ids.js";
import { carryOne, flyAhead } from "./flight.js";
import type { MoveRunner } from "./move-runner.js";

/** Whether an entity is in a list that carries, or no `move` created it. Ids that `setup` wrote out have input number 0. */
export function isPlatform({ carry }: ProjectileList, id: number): boolean {
  return carry !== undefined || creatorOf(id) === undefined || inputNumberOf(id) === 0;
}

/** Carries a player, in place, on each entity of a list that is in both `from` and `to`. */
function carryBetween(
  list: ProjectileList,
  player: Player,
  from: readonly Entity[],
  to: readonly Entity[],
  ctx: unknown,
): void {
  if (list.carry === undefined) return;
  // Both are in the order of their ids.
  let index = 0;
  for (const before of from) {
    while (index < to.length && (to[index] as Entity).id < before.id) index++;
    const after = to[index];
    if (after?.id === before.id) carryOne(list, player, before, after, ctx);
  }
}

/** `carryBetween` outside a tick, where nothing else says which rule threw. Throws a `RuleError`. */
export function carryAhead(
  list: ProjectileList,
  player: Player,
  from: readonly Entity[],
  to: readonly Entity[],
  ctx: unknown,
  tick: number,
): void {
  try {
    carryBetween(list, player, from, to, ctx);
  } catch (thrown) {
    throw new RuleError({ rule: "step", tick }, thrown);
  }
}

/** Turns a rewound state into what a player drew: the platforms are as in `present`, and their riders with them. */
export function bringPlatformsForward({ projectiles }: Model, seen: State, present: State, ctx: unknown): void {
  for (const list of projectiles) {
    const entities = entitiesIn(seen.world, list);
    const from = entities.splice(0);
    const to = entitiesIn(present.world, list)
      .filter(({ id }) => isPlatform(list, id))
      .map((entity) => list.ops.clone(entity));
    for (const player of seen.players) carryBetween(list, player, from, to, ctx);
    for (const entity of [...from.filter(({ id }) => !isPlatform(list, id)), ...to].sort((a, b) => a.id - b.id))
      entities.push(entity);
  }
}

/** One state as it would be on each later tick, if nothing but its platforms moved. */
export class Course {
  /** Whether any list has a `carry`. */
  readonly carries: boolean;
  readonly #model: Model;
  readonly #ctx: unknown;
  /** By ticks from the start. They share all but their platforms. A caller asks for no more than it has pending inputs. */
  #states: State[] = [];
  #tick = 0;
  /** The last snapshot's state as it came, where the budget may repeat its entities in the next. */
  #received: State | undefined;

  constructor({ model, contexts }: MoveRunner) {
    this.#model = model;
    this.#ctx = contexts.flight;
    this.carries = model.projectiles.some(({ carry }) => carry !== undefined);
  }

  /** Starts from a state, which it keeps and lends to the rules. */
  start(state: State, tick: number): this {
    this.#states = [state];
    this.#tick = tick;
    return this;
  }

  /** Starts from a copy of a snapshot, and returns that. A platform that the budget held back goes on as predicted. */
  follow({ state, tick, isWhole }: { state: State; tick: number; isWhole?: boolean }): State {
    const { state: ops, projectiles, isSelective } = this.#model;
    const [received, ticks] = [this.#received, tick - this.#tick];
    // The old start is reused, unless its platforms may still be needed.
    const own = ops.copy((received === undefined && this.#states[0]) || ops.create(), state);
    if (isWhole === false && received !== undefined && ticks <= MAX_PENDING_INPUTS) {
      for (const list of projectiles) {
        const [last, predicted] = [byId(received, list), byId(this.at(ticks), list)];
        const entities = entitiesIn(own.world, list);
        for (const entity of entities.splice(0)) {
          const old = last.get(entity.id);
          const newest = old !== undefined && list.ops.equal(old, entity) ? predicted.get(entity.id) : entity;
          if (newest !== undefined) entities.push(newest);
        }
      }
    }
    const mayRepeat =
      isSelective && projectiles.some((list) => entitiesIn(own.world, list).some(({ id }) => isPlatform(list, id)));
    this.#received = mayRepeat ? ops.copy(received ?? ops.create(), state) : undefined;
    this.start(own, tick);
    return own;
  }

  /** The state after this many ticks. Throws a `RuleError`. */
  at(ticks: number): State {
    const states = this.#states;
    while (states.length <= ticks) states.push(this.#next(states[states.length - 1] as State));
    return states[ticks] as State;
  }

  /** Carries a player, in place, from one tick of the course to another, and rounds it. Throws a `RuleError`. */
  carry(player: Player, fromTicks: number, toTicks = fromTicks + 1): Player {
    return this.carries ? this.carryFrom(player, this.at(fromTicks), this.at(toTicks)) : player;
  }

  /** The same, between any two states. */
  carryFrom(player: Player, { world: from }: State, { world: to }: State): Player {
    const { player: ops, projectiles } = this.#model;
    const raw = ops.clone(player);
    for (const list of projectiles)
      carryAhead(list, raw, entitiesIn(from, list), entitiesIn(to, list), this.#ctx, this.#tick);
    // Reporting a value out of range is left to the server.
    return ops.settle(player, raw, []);
  }

  #next(state: State): State {
    const start = this.#states[0] as State;
    let { world } = state;
    for (const list of this.#model.projectiles) {
      const entities = entitiesIn(world, list);
      if (!entities.some(({ id }) => isPlatform(list, id))) continue;
      const flown = entities.flatMap((entity) =>
        isPlatform(list, entity.id) ? (flyAhead(list, entity, start, this.#ctx, this.#tick) ?? []) : entity,
      );
      world = withEntities(world, list.keys, flown);
    }
    return world === state.world ? state : { world, players: state.players };
  }
}

function byId({ world }: State, list: ProjectileList): Map<number, Entity> {
  return new Map(entitiesIn(world, list).map((entity) => [entity.id, entity]));
}
