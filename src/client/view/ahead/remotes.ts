import type { Player, State } from "../../../game/state.js";
import { FILL } from "../../../game/state.js";
import { MoveRunner } from "../../../simulate/move-runner.js";
import { Course } from "../../../simulate/platforms.js";
import type { Teleport } from "../../../simulate/tick.js";
import { type PresentationSetup, playerSmoother } from "../presentation.js";
import type { Ahead, Outset } from "./ahead.js";
import { Forecast } from "./forecast.js";

/**
 * How far a player is predicted, on top of the time between snapshots. Few inputs are held longer, so a longer guess is
 * mostly wrong.
 */
const MAX_AHEAD_MS = 250;

class Remote extends Forecast<Player> {
  input: unknown;
  /** How many ticks after the newest snapshot its prediction is. */
  ticks = 0;
}

/** The other players, each run forward on its last input. */
export class Remotes implements Ahead {
  readonly #setup: PresentationSetup;
  /** In seat order. */
  #remotes = new Map<number, Remote>();
  #outset!: Outset;
  #course!: Course;
  /** How many ticks after the newest snapshot the own player is. */
  #ticks = 0;
  /** Runs the guessed moves. It is separate from the own player's runner, and discards events and new entities. */
  #rules: MoveRunner | undefined;

  constructor(setup: PresentationSetup) {
    this.#setup = setup;
  }

  restart(outset: Outset): void {
    const { model, nowMs } = this.#setup;
    const { state, inputs, pending, isWhole = true } = outset;
    const old = this.#remotes;
    const sinceTicks = outset.tick - (this.#outset?.tick ?? 0);
    this.#outset = outset;
    this.#course = new Course(outset.prediction.rules).start(outset.lent, outset.tick);
    this.#ticks = pending;
    this.#remotes = new Map();
    for (const [index, player] of state.players.entries()) {
      if (player.seat === outset.seat) continue;
      const remote = old.get(player.seat) ?? this.#newRemote();
      const input = inputs?.[index];
      const isNews = isWhole || !remote.knows(player) || !model.input.equal(remote.input, input);
      remote.input = input;
      remote.ticks = isNews ? 0 : Math.max(0, remote.ticks - sinceTicks);
      if (isNews) remote.restart(player, pending, nowMs());
      this.#remotes.set(player.seat, remote);
    }
  }

  advance(): void {
    this.#ticks++;
    for (const remote of this.#remotes.values()) remote.advance();
  }

  teleported({ by, key }: Teleport): void {
    if (by === "seat") this.#remotes.get(key)?.jump();
  }

  draw(state: State, behind: number, nowMs: number): void {
    state.players = [...this.#remotes.values()].map((remote) => {
      const drawn = remote.draw(behind, nowMs) as Player;
      // Its platform goes on after the guesses have reached their limit.
      return remote.ticks < this.#ticks ? this.#course.carry(drawn, remote.ticks, this.#ticks) : drawn;
    });
  }

  #newRemote(): Remote {
    const { model } = this.#setup;
    const maxTicks = model.ticksIn(MAX_AHEAD_MS + 1000 / model.netcode.snapshotRate);
    const remote: Remote = new Remote(model.player, playerSmoother(this.#setup), maxTicks, (before) =>
      this.#guess(remote, before),
    );
    return remote;
  }

  #guess(remote: Remote, before: Player): Player {
    const { model, observer } = this.#setup;
    const { tick, prediction } = this.#outset;
    this.#rules ??= new MoveRunner(model, prediction.match, observer);
    const { contexts } = this.#rules;
    contexts.isGuess = true;
    contexts.teleports = [];
    // Another player's input numbers are unknown here, so the move uses the random numbers of a substitute input.
    const after = this.#rules.move(
      model.player.create(),
      before,
      remote.input,
      this.#course.at(remote.ticks),
      FILL,
      tick,
    );
    if (contexts.teleports.some(({ by }) => by === "seat")) remote.jump();
    return this.#course.carry(after, remote.ticks++);
  }
}
