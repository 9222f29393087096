// What a run and its workers keep in Redis. All of it expires or is removed, and the run can put all of it back.
import { createHash } from "node:crypto";
import { VERSION } from "../../../node/package.js";
import type { MatchResult } from "../../results/match-result.js";
import type { MatchSpec } from "../../results/match-spec.js";

export const PREFIX = "tickproof";
/** Another version may play a match differently, so each has a queue of its own. */
export const QUEUE_NAME = `matches-${VERSION}`;
/** A run renews its keys. Once they are gone, workers drop its batches. */
export const KEY_LIFE_SEC = 60;

/** One job of the queue: a few matches of one run. */
export interface Batch {
  readonly run: string;
  readonly number: number;
  /** The hash of the project. */
  readonly project: string;
  readonly specs: readonly MatchSpec[];
}

/** What a worker adds to a run's list: the result of one match of a batch, or why it can give none. */
export type Answer =
  | { readonly batch: number; readonly place: number; readonly result: MatchResult }
  | { readonly batch: number; readonly error: string }
  // A match threw a UsageError with this message, as it would on any machine.
  | { readonly batch: number; readonly refusal: string };

export const projectKey = (hash: string): string => `${PREFIX}:project:${hash}`;
export const runKey = (run: string): string => `${PREFIX}:run:${run}`;
export const answersKey = (run: string): string => `${PREFIX}:answers:${run}`;
/** The key that counts, for each batch, the workers that began it and never finished. */
export const triesKey = (run: string): string => `${PREFIX}:tries:${run}`;

/** The hash that names a project in Redis, given its bundle as JSON. */
export function hashOfProject(json: string): string {
  return createHash("sha256").update(json).digest("hex");
}
