import * as v from "valibot";
import { MODES } from "../../game/modes.js";
import { FINDING_KINDS, type FindingKind } from "./check-report.js";
import type { MatchSpec } from "./match-spec.js";

/** What a recording made by `check` says of itself: the match to play again, and the fault that it showed. */
export interface LabOrigin {
  readonly spec: MatchSpec;
  readonly finding: {
    readonly kind: FindingKind;
    readonly key: string;
    readonly message: string;
    readonly tick: number;
  };
}

/** Counts the changes to what a seed of `chaos` brings. Revision 1 has no dips. */
export const CHAOS_REVISION = 2;

export const ORIGIN = v.object({
  chaosRevision: v.optional(v.number()),
  /** Only for an existing game: the digest of the match. */
  digest: v.optional(v.number()),
  finding: v.optional(
    v.object({
      kind: v.picklist(FINDING_KINDS),
      key: v.string(),
      message: v.string(),
      tick: v.pipe(v.number(), v.safeInteger(), v.minValue(0)),
    }),
  ),
  spec: v.optional(
    v.object({
      mode: v.picklist(MODES),
      network: v.string(),
      without: v.optional(v.array(v.string()), []),
      churn: v.optional(v.boolean()),
      players: v.number(),
      profiles: v.optional(v.array(v.string())),
      seconds: v.number(),
      seed: v.number(),
    }),
  ),
});
