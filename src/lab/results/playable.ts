// The seam between playing one match and everything that handles many. Campaigns, threads, the queue, shrinking, tallies
// and reports know a game only through these types.

import type { Fault } from "./fault.js";
import type { MatchResult } from "./match-result.js";
import type { MatchSpec } from "./match-spec.js";

/** A match, and a fault as it shows there. */
export interface Sighting {
  readonly spec: MatchSpec;
  readonly fault: Fault;
}

/** How much effort to spend on shrinking a fault's match. */
export interface ShrinkOptions {
  readonly budgetMs: number;
  /** The fault shows in about one of this many matches. */
  readonly oneIn: number;
}

/** A fault in the simplest match that was found to show it, with its line and a recording of that match. */
export interface Investigation extends Sighting {
  readonly recording: Uint8Array | null;
}

/** Whatever plays matches: this machine's threads, or a queue. */
export interface MatchRunner {
  /** How many matches keep it busy. */
  readonly slots: number;
  /** Set by the schedule, and called when `slots` grows. */
  onRoom?: (() => void) | undefined;
  play(spec: MatchSpec): Promise<MatchResult>;
}

/** A project that is loaded in this thread, whatever kind of game it has. */
export interface Playable {
  /** The fewest players of a match. */
  readonly minPlayers: number;
  /** How many of a fault's ticks make a second. */
  readonly tickRate: number;
  /** The troubles that a match's network may bring, by the names that `--without` takes. */
  troublesOf(spec: MatchSpec): readonly string[];
  play(spec: MatchSpec): Promise<MatchResult>;
  /** Plays the match of a sighting again, to find the fault's line and to make a recording. */
  examine(sighting: Sighting): Promise<Investigation>;
}
