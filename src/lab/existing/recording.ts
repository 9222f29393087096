import type { ExistingConfig } from "../../project/config/existing.js";
import type { MatchResult } from "../results/match-result.js";
import type { Sighting } from "../results/playable.js";

/** The recording of a match of an existing game. */
export function recordExisting(
  _config: ExistingConfig,
  _codeHash: string,
  _sighting: Sighting,
  _result: MatchResult,
): Uint8Array | null {
  return null;
}
