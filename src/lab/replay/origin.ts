import * as v from "valibot";
import { MODES } from "../../game/modes.js";
import { UsageError } from "../../node/usage-error.js";
import { isRecord } from "../../node/values.js";
import type { LoadedConfig } from "../../project/config/config.js";
import { corrupt, RecordingError } from "../../recording/chunks.js";
import { makePlan } from "../plan/plan.js";
import { specOf } from "../plan/specs.js";
import { FINDING_KINDS } from "../results/check-report.js";
import type { MatchSpec } from "../results/match-spec.js";
import type { LabOrigin } from "../results/recording-origin.js";

const ORIGIN = v.object({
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
      players: v.number(),
      profiles: v.optional(v.array(v.string())),
      seconds: v.number(),
      seed: v.number(),
    }),
  ),
});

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
