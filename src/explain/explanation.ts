import type { Change } from "../schema/diff.js";

/** Every cause that a correction can have. */
export const CAUSES = [
  "authority",
  "stale-view",
  "remote-input",
  "input-lost",
  "input-late",
  "input-evicted",
  "input-filled",
  "roster",
  "resync",
  "unexplained",
] as const;

/** Why a prediction was wrong. docs/failures.md explains each. */
export type Cause = (typeof CAUSES)[number];

/** The same, with the causes that only a game with its own netcode can have. */
export const ALL_CAUSES = [...CAUSES, "input-reordered", "wire", "stale-snapshot"] as const;

/** One of them. */
export type AnyCause = (typeof ALL_CAUSES)[number];

/** One thing that the client could not know, and without which the replay does not match the authority. */
export interface Reason {
  readonly cause: Cause;
  readonly tick: number;
  /** The rule that wrote to the player, what it wrote, and the events of that call. */
  readonly write?: {
    readonly rule: "step" | "a join or leave";
    readonly change: Change;
    readonly events: readonly string[];
  };
  /** What `move` read: `before` is the client's value and `after` the authority's. */
  readonly read?: readonly Change[];
  /** Another player's input: `before` is the guess. */
  readonly guessed?: readonly Change[];
  /** The input that was dropped. */
  readonly inputNumber?: number;
  /** The reason in words, where the other fields do not give it. For `unexplained`, which replay failed and how. */
  readonly detail?: string;
}

/** What the replays of one correction found. */
export interface Proof {
  readonly reasons: readonly Reason[];
  readonly worldChanges?: readonly Change[];
}

/** A change on the player's screen. */
export interface SeenChange extends Change {
  /** Whether it is of a kind that cannot be eased: anything but a fractional number or an angle. */
  readonly isDiscrete: boolean;
}

/** A correction and its proven causes, as users are told them. */
export interface ExplainedCorrection {
  readonly seat: number;
  /** The tick of the snapshot that brought it. */
  readonly tick: number;
  /** The earliest of `causes`. */
  readonly cause: Cause;
  readonly causes: readonly Cause[];
  /** The fields that were mispredicted: the player's, and under rollback the world's, such as `world.ball.x`. */
  readonly fields: readonly string[];
  /** Reads like "action: predicted slash, was massive; step set massiveReady at tick 412 (parry)". */
  readonly explanation: string;
}

/** A correction, with its proven causes and the evidence for them. */
export interface Explanation extends Omit<ExplainedCorrection, "fields" | "explanation"> {
  /** In the player. `before` is what the client predicted and `after` what the authority had. */
  readonly changes: readonly Change[];
  /** The same in the world, under rollback. Their paths start at the state. */
  readonly worldChanges: readonly Change[];
  /** What else the player saw change, the most noticeable first. In `server` mode this is the client's own word. */
  readonly seen: readonly SeenChange[];
  /** In the order in which they happened. */
  readonly reasons: readonly Reason[];
}
