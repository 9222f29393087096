import type { Entity } from "../../game/entities.js";
import { hasOwnerOnly } from "../../game/hidden-fields.js";
import type { Model } from "../../game/model.js";
import type { Player, State } from "../../game/state.js";
import { playerAt } from "../../game/state.js";
import type { Sight } from "../../game/visibility.js";
import { entitiesIn, withEntities } from "../../game/world-entities.js";
import { compile, type Ops } from "../../schema/compile.js";
import { nodeOf, type SchemaNode, schemaOf } from "../../schema/t.js";
import { creatorOf, inputNumberOf, isFromFill } from "../entity-ids.js";
import type { GameEvent, Move, Tick } from "../tick.js";
import { type GridPoint, isWithin } from "./grid.js";
import { strangersOps } from "./strangers.js";

const PRIORITY = { least: 0.01, most: 100, nearest: 4 };

/** The rules, with the game's types taken off. */
interface Rule {
  readonly within?: number;
  when?(viewer: Player, thing: unknown, state: State): unknown;
  priority?(viewer: Player, thing: unknown): number;
}

interface ListRules {
  readonly players?: Rule;
  readonly entities?: Readonly<Record<string, Rule>>;
  readonly events?: Readonly<Record<string, (viewer: Player, event: GameEvent, state: State) => unknown>>;
  position?(thing: unknown): GridPoint;
  readonly spectators?: Sight;
}

/** The players, or one list of entities. */
export interface VisibleList {
  readonly name: string;
  /** Null for the players. */
  readonly keys: readonly string[] | null;
  readonly rule: Rule | undefined;
  /** Whether its things are entities with a field that only their owner is sent. */
  readonly isOwned: boolean;
  readonly ops: Ops<unknown>;
  readonly strangers: Ops<unknown>;
}

/** Who is looking: a player, a spectator, or a seat whose player is not in the state yet. */
export type SeatViewer = Player | "spectator" | undefined;

/** Answers what a seat may see of a state, by the game's `visibility` and `t.ownerOnly`. */
export class Sightlines {
  /** The players first, and then `model.entityLists`. */
  readonly lists: readonly VisibleList[];
  readonly placeOf: (thing: unknown) => GridPoint;
  readonly #model: Model;
  readonly #rules: ListRules;
  readonly #events: ReadonlyMap<string, { readonly strangers: Ops<unknown>; readonly isOwnerOnly: boolean }>;
  /** By seat: the number of its newest input. A seat never uses a number twice, whoever has it. */
  readonly #newestInputs: number[] = [];
  /** By seat: the first tick and input that can be its present player's. What older moves created is not theirs. */
  readonly #seatedSince: { readonly tick: number; readonly input: number }[] = [];

  constructor(model: Model) {
    const rules = (model.game.visibility ?? {}) as ListRules;
    const listOf = (
      name: string,
      keys: VisibleList["keys"],
      node: SchemaNode,
      rule: Rule | undefined,
    ): VisibleList => ({
      name,
      keys,
      rule,
      isOwned: keys !== null && hasOwnerOnly(node),
      ops: compile(schemaOf(node)),
      strangers: strangersOps(node),
    });
    this.#model = model;
    this.#rules = rules;
    this.placeOf = rules.position ?? ((thing) => thing as GridPoint);
    this.lists = [
      listOf("players", null, nodeOf(model.playerSchema), rules.players),
      ...model.entityLists.map(({ name, keys, item }) =>
        listOf(`world.${name}`, keys, item, own(rules.entities, name)),
      ),
    ];
    this.#events = new Map(
      Object.entries(model.game.events ?? {}).map(([name, schema]) => [
        name,
        { strangers: strangersOps(nodeOf(schema)), isOwnerOnly: nodeOf(schema).ownerOnly === true },
      ]),
    );
  }

  /** Call it for every tick, before asking about that tick's state. */
  follow({ number, joins, moves, moveCount }: Tick): void {
    const newest = this.#newestInputs;
    for (const { seat } of joins) this.#seatedSince[seat] = { tick: number, input: (newest[seat] ?? 0) + 1 };
    for (let index = 0; index < moveCount; index++) {
      const move = moves[index] as Move;
      newest[move.seat] = Math.max(newest[move.seat] ?? 0, move.number);
    }
  }

  viewerOf(seat: number | null, state: State): SeatViewer {
    return seat === null ? "spectator" : playerAt(state, seat);
  }

  membersOf({ keys }: VisibleList, state: State): readonly unknown[] {
    return keys === null ? state.players : entitiesIn(state.world, { keys });
  }

  keyOf({ keys }: VisibleList, thing: unknown): number {
    return keys === null ? (thing as Player).seat : (thing as Entity).id;
  }

  /** How much a viewer sees of one thing. `isNear` spares measuring what a grid has found. */
  sightOf(list: VisibleList, viewer: SeatViewer, thing: unknown, state: State, isNear = false): Sight {
    const { rule, isOwned } = list;
    if (typeof viewer !== "object") return this.#sightWithoutPlayer(viewer) || rule === undefined;
    if (thing === viewer) return "all";
    if (rule?.within !== undefined && !isNear) {
      const [from, to] = [this.placeOf(viewer), this.placeOf(thing)];
      if (!isWithin(to.x - from.x, to.y - from.y, rule.within)) return false;
    }
    const answer = rule?.when === undefined || rule.when(viewer, thing, state);
    return sightFrom(answer, isOwned && this.#owns(viewer, thing as Entity));
  }

  /** How much a viewer is told of one of a finished tick's events. */
  sightOfEvent(viewer: SeatViewer, event: GameEvent, tick: Tick): Sight {
    if (this.#model.events.of(event.name).serverOnly) return false;
    const rule = own(this.#rules.events, event.name);
    const sight =
      typeof viewer === "object"
        ? sightFrom(rule === undefined || rule(viewer, event, tick.state), isEmitter(viewer, event, tick))
        : this.#sightWithoutPlayer(viewer) || rule === undefined;
    return sight === true && this.#events.get(event.name)?.isOwnerOnly ? false : sight;
  }

  /** How urgently a viewer needs an update of a player or an entity. */
  priorityOf({ rule }: VisibleList, viewer: SeatViewer, thing: unknown): number {
    if (typeof viewer !== "object" || rule === undefined) return 1;
    if (rule.priority !== undefined) {
      const priority = rule.priority(viewer, thing);
      return priority >= PRIORITY.least ? Math.min(priority, PRIORITY.most) : PRIORITY.least;
    }
    if (rule.within === undefined) return 1;
    const from = this.placeOf(viewer);
    const to = this.placeOf(thing);
    const dx = to.x - from.x;
    const dy = to.y - from.y;
    return 1 + (PRIORITY.nearest - 1) * Math.max(0, 1 - Math.sqrt(dx * dx + dy * dy) / rule.within);
  }

  /** A copy of a thing, with only what is seen of it. */
  shown({ ops, strangers }: Pick<VisibleList, "ops" | "strangers">, thing: unknown, sight: Sight): unknown {
    const { copyVisible, copy } = sight === "all" ? ops : strangers;
    return copyVisible === copy ? ops.clone(thing) : copyVisible(ops.create(), thing);
  }

  shownEvent(event: GameEvent, sight: Sight): GameEvent {
    const { ops } = this.#model.events.of(event.name);
    const strangers = this.#events.get(event.name)?.strangers ?? ops;
    return { ...event, data: this.shown({ ops, strangers }, event.data, sight) };
  }

  /** A copy of the world with its lists of entities empty, and without what is for the server only. */
  commonsOf({ world }: State): unknown {
    const { world: ops, entityLists } = this.#model;
    return ops.copyVisible(
      ops.create(),
      entityLists.reduce((rest, { keys }) => withEntities(rest, keys, []), world),
    );
  }

  /** All that a seat may see of a state, found the slow way: by asking about every thing. */
  seenBy(seat: number | null, state: State): State {
    const viewer = this.viewerOf(seat, state);
    const seen: State = { world: this.commonsOf(state), players: [] };
    for (const list of this.lists) {
      for (const thing of this.membersOf(list, state)) {
        const sight = this.sightOf(list, viewer, thing, state);
        if (sight) (this.membersOf(list, seen) as unknown[]).push(this.shown(list, thing, sight));
      }
    }
    return seen;
  }

  #owns({ seat }: Player, { id }: Entity): boolean {
    if (creatorOf(id) !== seat) return false;
    const tenure = this.#seatedSince[seat];
    return tenure === undefined || inputNumberOf(id) >= (isFromFill(id) ? tenure.tick : tenure.input);
  }

  #sightWithoutPlayer(viewer: SeatViewer): Sight {
    return viewer === "spectator" && (this.#rules.spectators ?? false);
  }
}

/** Whether this player emitted an event. The seat is not enough, because it can change hands within one tick. */
function isEmitter({ seat }: Player, event: GameEvent, { events, leaveEventsTo }: Tick): boolean {
  return event.seat === seat && (leaveEventsTo === 0 || events.indexOf(event) >= leaveEventsTo);
}

function sightFrom(answer: unknown, isOwner: boolean): Sight {
  return answer === "all" || (answer && isOwner) ? "all" : Boolean(answer);
}

function own<Value>(values: Readonly<Record<string, Value>> | undefined, name: string): Value | undefined {
  return values !== undefined && Object.hasOwn(values, name) ? values[name] : undefined;
}
