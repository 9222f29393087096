import type { FindingKind } from "./check-report.js";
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
