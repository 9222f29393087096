import type { Creation } from "../../game/entities.js";
import { MAX_PENDING_INPUTS } from "../../game/modes.js";
import type { Player } from "../../game/state.js";
import type { MoveRunner } from "../../simulate/move-runner.js";
import { Course } from "../../simulate/platforms.js";
import type { WatchedView } from "../../simulate/watched-view.js";

/** In a game with `projectiles`: the platforms that one chain of predicted moves meets, and what those moves create. */
export class PredictedWorld extends Course {
  readonly #rules: MoveRunner;
  /** By input number. */
  readonly #creations: Creation[][] = [];
  /** How many ticks after the snapshot the running move is. */
  #ticks = 0;

  constructor(rules: MoveRunner) {
    super(rules);
    this.#rules = rules;
  }

  /** Call it before a move. `place` is 1 for the first input after the snapshot. */
  open(view: WatchedView, place: number): void {
    this.#ticks = place - 1;
    this.#rules.contexts.creations = [];
    view.state = this.at(this.#ticks);
    // A player who may be carried depends on the snapshot, whatever its move reads.
    view.wasRead = this.carries;
  }

  /** Call it after that move. Returns the player as the platforms then carry it. */
  close(player: Player, inputNumber: number): Player {
    this.#creations[inputNumber % MAX_PENDING_INPUTS] = this.#rules.contexts.creations ?? [];
    return this.carry(player, this.#ticks);
  }

  /** The entities that the move of a pending input created in the world. */
  creationsOf(inputNumber: number): readonly Creation[] {
    return this.#creations[inputNumber % MAX_PENDING_INPUTS] ?? [];
  }
}
