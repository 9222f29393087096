import type { Entity } from "../../../game/entities.js";
import { MAX_PENDING_INPUTS } from "../../../game/modes.js";
import { type Player, playerAt, type State } from "../../../game/state.js";
import { entitiesIn } from "../../../game/world-entities.js";
import type { Smoother } from "../../../kit/smoother.js";
import type { Snapshot } from "../../../netcode/session/snapshot-history.js";
import { Course, carryAhead } from "../../../simulate/platforms.js";
import { type PresentationSetup, playerSmoother } from "../presentation.js";
import type { Outset } from "./ahead.js";

interface Rider {
  readonly smoother: Smoother<Player>;
  /** The player in the last frame, before easing, and whether a platform had moved it. */
  last: Player;
  wasCarried: boolean;
}

/** Keeps the other players, who are drawn between snapshots, on platforms that are drawn in the own player's time. */
export class Riders {
  readonly #setup: PresentationSetup;
  /** By seat. */
  #riders = new Map<number, Rider>();
  /** By list: the entities as they were between the snapshots. */
  #from: Entity[][] = [];
  #course: Course | undefined;
  /** The last snapshot as it came, and its players as `level` left them. */
  #last: { tick: number; received: State; players: Player[] } | undefined;

  constructor(setup: PresentationSetup) {
    this.#setup = setup;
  }

  /**
   * The state to interpolate for a snapshot. Where the budget held back a platform or its rider, the two would be of
   * different ticks, so each is brought up to the snapshot's.
   */
  level(snapshot: Snapshot): State {
    const { model, end } = this.#setup;
    const { prediction } = end();
    if (snapshot.isWhole === undefined || prediction === null) return snapshot.state;
    this.#course ??= new Course(prediction.rules);
    const [course, last, { tick, isWhole }] = [this.#course, this.#last, snapshot];
    const received = model.state.clone(snapshot.state);
    const players = received.players.map((player) => {
      if (isWhole || last === undefined || tick - last.tick > MAX_PENDING_INPUTS) return player;
      const old = playerAt(last.received, player.seat);
      if (old === undefined || !model.player.equal(old, player)) return player;
      const levelled = last.players[last.received.players.indexOf(old)] as Player;
      return course.carry(model.player.clone(levelled), 0, tick - last.tick);
    });
    this.#last = { tick, received, players };
    return { world: course.follow(snapshot).world, players };
  }

  /** Call it before the platforms are put into a state that is to be drawn. */
  note({ world }: State): void {
    this.#from = this.#setup.model.projectiles.map((list) => entitiesIn(world, list).slice());
  }

  /** Call it afterwards. */
  draw(state: State, outset: Outset, nowMs: number): void {
    const ops = this.#setup.model.player;
    const old = this.#riders;
    this.#riders = new Map();
    for (const [index, player] of state.players.entries()) {
      if (player.seat === outset.seat) continue;
      const carried = this.#carried(player, state, outset);
      const wasCarried = !ops.equal(carried, player);
      const rider = old.get(player.seat) ?? { smoother: playerSmoother(this.#setup), last: carried, wasCarried };
      // Stepping on or off moves a player from the one time to the other.
      if (wasCarried !== rider.wasCarried) rider.smoother.correct(rider.last, carried, nowMs);
      this.#riders.set(player.seat, { smoother: rider.smoother, last: carried, wasCarried });
      state.players[index] = ops.copy(player, rider.smoother.apply(carried, nowMs));
    }
  }

  #carried(player: Player, { world }: State, { prediction, tick }: Outset): Player {
    const { model } = this.#setup;
    const carried = model.player.clone(player);
    const ctx = prediction.rules.contexts.flight;
    for (const [index, list] of model.projectiles.entries())
      carryAhead(list, carried, this.#from[index] ?? [], entitiesIn(world, list), ctx, tick);
    return carried;
  }
}
