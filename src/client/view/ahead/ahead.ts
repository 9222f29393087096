import type { State } from "../../../game/state.js";
import type { Prediction } from "../../../netcode/session/prediction.js";
import type { Snapshot } from "../../../netcode/session/snapshot-history.js";
import type { Teleport } from "../../../simulate/tick.js";

/** The snapshot from which projectiles and remote players are predicted. */
export interface Outset extends Snapshot {
  /** Another copy of `state`, for the rules, so that one that writes to it spoils nothing. */
  readonly lent: State;
  readonly seat: number;
  readonly prediction: Prediction;
  /** How many inputs the own player is ahead of it. None once the match is over. */
  readonly pending: number;
}

/** Some of the state that is drawn in the own player's time, and not between snapshots. */
export interface Ahead {
  /** A snapshot came, or a replay changed what the pending moves did. */
  restart(outset: Outset): void;
  /** One more input has been predicted. */
  advance(inputNumber: number): void;
  teleported(teleport: Teleport): void;
  /** Puts its things into a state that is to be drawn, `behind` of a tick before the newest input. */
  draw(state: State, behind: number, nowMs: number): void;
}
