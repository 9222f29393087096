import type { Model } from "../game/model.js";
import type { Player, State } from "../game/state.js";
import { WatchedView } from "./watched-view.js";

/**
 * The state that moves may only read. The world and the players are each copied when a rule first asks for them, so a
 * rule that writes there cannot spoil the journal, and one that never looks costs nothing.
 */
export class LentView implements State {
  /** What to hand the rule. */
  readonly facade: State = new WatchedView(this).facade;
  /** The copy of the world, if one has been made. */
  lentWorld: unknown;
  readonly #model: Model;
  #source: State;
  #lentPlayers: Player[] | undefined;
  /** Players of scalars alone are reused. A rule may have put objects of its own into any other. */
  readonly #spare: Player[] = [];

  constructor(model: Model, source: State) {
    this.#model = model;
    this.#source = source;
  }

  get world(): unknown {
    if (this.lentWorld === undefined) this.lentWorld = this.#model.world.clone(this.#source.world);
    return this.lentWorld;
  }

  set world(world: unknown) {
    this.lentWorld = world;
  }

  get players(): Player[] {
    if (this.#lentPlayers === undefined) this.#lentPlayers = this.#source.players.map(this.#lendPlayer);
    return this.#lentPlayers;
  }

  set players(players: Player[]) {
    this.#lentPlayers = players;
  }

  /** Whether a rule has asked for any of it. */
  get isLent(): boolean {
    return this.lentWorld !== undefined || this.#lentPlayers !== undefined;
  }

  /** The state as the rules have left it, without lending more of it. */
  get left(): State {
    const { world, players } = this.#source;
    return {
      world: this.lentWorld === undefined ? world : this.lentWorld,
      players: this.#lentPlayers === undefined ? players : this.#lentPlayers,
    };
  }

  /** Starts on another state. */
  open(source: State): this {
    this.#source = source;
    this.lentWorld = this.#lentPlayers = undefined;
    return this;
  }

  readonly #lendPlayer = (player: Player, index: number): Player => {
    const ops = this.#model.player;
    if (!ops.flat) return ops.clone(player);
    this.#spare[index] ??= ops.create();
    return ops.copy(this.#spare[index], player);
  };
}
