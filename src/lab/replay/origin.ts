import * as v from "valibot";
import { UsageError } from "../../node/usage-error.js";
import { isRecord } from "../../node/values.js";
import type { AnyConfig, LoadedConfig } from "../../project/config/config.js";
import { type ExistingConfig, isExisting } from "../../project/config/existing.js";
import { corrupt, RecordingError } from "../../recording/chunks.js";
import { requireGameName } from "../../recording/header.js";
import type { Recording } from "../../recording/recording.js";
import { makePlan } from "../plan/plan.js";
import { specOf } from "../plan/specs.js";
import type { MatchSpec } from "../results/match-spec.js";
import { type LabOrigin, ORIGIN } from "../results/recording-origin.js";

/** A recording's origin as it stands, whether or not today's project can play its match. */
export function parseOrigin(origin: unknown): v.InferOutput<typeof ORIGIN> {
  if (!isRecord(origin)) return {};
  const result = v.safeParse(ORIGIN, origin);
  if (!result.success) throw corrupt(`its origin has no valid ${v.getDotPath(result.issues[0])}`);
  const { spec, chaosRevision = 1 } = result.output;
  if (spec?.network === "chaos" && chaosRevision === 1) spec.without = [...spec.without, "dips"];
  return result.output;
}

/** The parts of a `LabOrigin` that a recording's origin has, checked. The spec takes the recording's own settings. */
export function readOrigin(origin: unknown, config: LoadedConfig, settings: unknown): Partial<LabOrigin> {
  const { finding, spec } = parseOrigin(origin);
  return { ...(finding && { finding }), ...(spec && { spec: playable({ ...spec, settings }, config) }) };
}

/** What the recording of an existing game holds, checked. A setting that was added since has its usual value. */
export function readExisting(
  { header, settingsBytes }: Recording,
  config: ExistingConfig,
): LabOrigin & { readonly digest: number } {
  requireGameName(header, config.existing.name);
  const { spec, finding, digest } = parseOrigin(header.origin);
  if (spec === undefined || finding === undefined || digest === undefined) throw corrupt("it names no match");
  const settings = { ...config.settings, ...parseSettings(settingsBytes) };
  return { spec: playable({ ...spec, settings }, config), finding, digest };
}

function parseSettings(bytes: Uint8Array): Record<string, unknown> {
  try {
    // Each machine gets a clone, which settings that are nested too deeply do not allow.
    const settings: unknown = structuredClone(JSON.parse(new TextDecoder().decode(bytes)));
    if (isRecord(settings)) return settings;
  } catch {}
  throw corrupt("its settings are not a JSON object");
}

/** A match from a file is held to the limits of one from the command line. */
function playable({ mode, without, settings, ...options }: MatchSpec, config: AnyConfig): MatchSpec {
  try {
    const plan = makePlan(
      { ...options, ...(!isExisting(config) && { mode }), ...(without.length > 0 && { without }) },
      config,
    );
    return specOf({ ...plan, settings }, plan.networks[0] as string, 0);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new RecordingError(`records a match that this project cannot play. ${error.message}`);
  }
}
