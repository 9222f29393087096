import type { Entity } from "../../../game/entities.js";
import type { Model } from "../../../game/model.js";
import type { Player, State } from "../../../game/state.js";
import type { Sight } from "../../../game/visibility.js";
import type { Ops } from "../../../schema/compile.js";
import { nodeOf } from "../../../schema/t.js";
import type { Move, Tick } from "../../../simulate/tick.js";
import { SpatialGrid } from "../../../simulate/visibility/grid.js";
import type { SeatViewer, Sightlines, VisibleList } from "../../../simulate/visibility/sightlines.js";
import { strangersOps } from "../../../simulate/visibility/strangers.js";
import { COMMONS, type DrivenPlayer, PLAYERS } from "./streams.js";

/** Told of each thing that a client may see. `value` is never changed afterwards, so it can be kept. */
export type Offer = (stream: number, key: number, value: unknown, priority: number) => void;

/** What is computed once a tick for one list of players or entities. */
interface Prepared {
  readonly grid: SpatialGrid | undefined;
  /** Whether these are entities that all see alike, so that nothing need be asked for each client. */
  readonly isPublic: boolean;
  things: readonly unknown[];
  /**
   * The copies to send. In a public list, an item's copy is at its index. Otherwise it is at twice the index, and its
   * owner's copy follows.
   */
  copies: unknown[];
}

/** The newest tick, as its clients see it. They share its grids, and the copies of the things that they see. */
export class SharedTick {
  readonly #model: Model;
  readonly #sight: Sightlines;
  readonly #prepared: readonly Prepared[];
  /** By seat, where remotes are predicted: the last input that ran. */
  readonly #inputs: unknown[] | undefined;
  readonly #strangersInput: Ops<unknown>;
  #state!: State;
  /** The world without its entities. It is undefined until a client asks about the tick. */
  #commons: unknown;

  constructor(model: Model, sight: Sightlines) {
    this.#model = model;
    this.#sight = sight;
    this.#prepared = sight.lists.map(({ rule, keys, isOwned }) => ({
      grid: rule?.within ? new SpatialGrid(rule.within) : undefined,
      isPublic: keys !== null && rule === undefined && !isOwned,
      things: [],
      copies: [],
    }));
    this.#inputs = model.netcode.remotes === "predict" ? [] : undefined;
    this.#strangersInput = strangersOps(nodeOf(model.game.input));
  }

  /** Call it for every tick. */
  take(tick: Tick): void {
    this.#sight.follow(tick);
    this.#state = tick.state;
    this.#commons = undefined;
    const inputs = this.#inputs;
    if (inputs === undefined) return;
    const ops = this.#model.input;
    for (const { seat } of tick.joins) inputs[seat] = undefined;
    for (let index = 0; index < tick.moveCount; index++) {
      const { seat, input } = tick.moves[index] as Move;
      inputs[seat] = ops.clearPresses(ops.copy(inputs[seat] ?? ops.create(), input));
    }
  }

  /** Offers all that a seat sees, in the order of the keys. What must be sent has an infinite priority. */
  show(seat: number | null, offer: Offer): void {
    const sight = this.#sight;
    const state = this.#state;
    if (this.#commons === undefined) this.#prepare();
    offer(COMMONS, 0, this.#commons, Number.POSITIVE_INFINITY);
    const viewer = sight.viewerOf(seat, state);
    for (let place = 0; place < sight.lists.length; place++) {
      const list = sight.lists[place] as VisibleList;
      const { grid, isPublic, things, copies } = this.#prepared[place] as Prepared;
      if (isPublic) {
        for (let at = 0; at < copies.length; at++) offer(PLAYERS + place, (copies[at] as Entity).id, copies[at], 1);
      } else if (grid !== undefined && typeof viewer === "object") {
        const near = grid.near(sight.placeOf(viewer));
        for (let at = 0; at < near.length; at++) this.#offer(place, list, near[at] as number, viewer, offer);
      } else {
        for (let index = 0; index < things.length; index++) this.#offer(place, list, index, viewer, offer);
      }
    }
  }

  #prepare(): void {
    const sight = this.#sight;
    this.#commons = sight.commonsOf(this.#state);
    for (const [place, list] of sight.lists.entries()) {
      const prepared = this.#prepared[place] as Prepared;
      const things = sight.membersOf(list, this.#state);
      prepared.grid?.fill(things, sight.placeOf);
      prepared.things = things;
      if (prepared.isPublic)
        prepared.copies = this.#publicCopies(list, things as Entity[], prepared.copies as Entity[]);
      else for (let at = 0; at < 2 * things.length; at++) prepared.copies[at] = undefined;
    }
  }

  /** An unchanged entity keeps its copy, so that no sender has to compare it. Both lists are in the order of ids. */
  #publicCopies(list: VisibleList, things: readonly Entity[], earlier: readonly Entity[]): unknown[] {
    let at = 0;
    return things.map((thing) => {
      while (at < earlier.length && (earlier[at] as Entity).id < thing.id) at++;
      const kept = earlier[at];
      return kept?.id === thing.id && list.ops.equal(kept, thing) ? kept : this.#sight.shown(list, thing, true);
    });
  }

  #offer(place: number, list: VisibleList, index: number, viewer: SeatViewer, offer: Offer): void {
    const lines = this.#sight;
    const { things, copies } = this.#prepared[place] as Prepared;
    const thing = things[index];
    const sight = lines.sightOf(list, viewer, thing, this.#state, true);
    if (!sight) return;
    const at = 2 * index + (sight === "all" ? 1 : 0);
    copies[at] ??= this.#copyOf(list, thing, sight);
    const priority = thing === viewer ? Number.POSITIVE_INFINITY : lines.priorityOf(list, viewer, thing);
    offer(PLAYERS + place, lines.keyOf(list, thing), copies[at], priority);
  }

  #copyOf(list: VisibleList, thing: unknown, sight: Sight): unknown {
    const shown = this.#sight.shown(list, thing, sight);
    if (this.#inputs === undefined || list.keys !== null) return shown;
    const { seat } = thing as Player;
    const ops = this.#model.input;
    const input = this.#sight.shown(
      { ops, strangers: this.#strangersInput },
      this.#inputs[seat] ?? ops.create(),
      sight,
    );
    return { seat, player: shown, input } satisfies DrivenPlayer;
  }
}
