import * as v from "valibot";
import { UsageError } from "../../node/usage-error.js";
import { isRecord } from "../../node/values.js";
import type { LoadedConfig } from "../../project/config/config.js";
import { corrupt, RecordingError } from "../../recording/chunks.js";
import { makePlan } from "../plan/plan.js";
import { specOf } from "../plan/specs.js";
import type { MatchSpec } from "../results/match-spec.js";
import { type LabOrigin, ORIGIN } from "../results/recording-origin.js";

/** A recording's origin as it stands, whether or not today's project can play its match. */
export function parseOrigin(origin: unknown): v.InferOutput<typeof ORIGIN> {
  if (!isRecord(origin)) return {};
  const result = v.safeParse(ORIGIN, origin);
  if (!result.success) throw corrupt(`its origin has no valid ${v.getDotPath(result.issues[0])}`);
  return result.output;
}

/** The parts of a `LabOrigin` that a recording's origin has, checked. The spec takes the recording's own settings. */
export function readOrigin(origin: unknown, config: LoadedConfig, settings: unknown): Partial<LabOrigin> {
  const { finding, spec } = parseOrigin(origin);
  return { ...(finding && { finding }), ...(spec && { spec: playable({ ...spec, settings }, config) }) };
}

/** A match from a file is held to the limits of one from the command line. */
function playable({ without, settings, ...options }: MatchSpec, config: LoadedConfig): MatchSpec {
  try {
    const plan = makePlan({ ...options, ...(without.length > 0 && { without }) }, config);
    return specOf({ ...plan, settings }, plan.networks[0] as string, 0);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new RecordingError(`records a match that this project cannot play. ${error.message}`);
  }
}
