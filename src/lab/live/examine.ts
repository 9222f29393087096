import { modelOf } from "../../game/model.js";
import { deriveSeed } from "../../math/random.js";
import { Recorder } from "../../recording/recorder.js";
import { Recording } from "../../recording/recording.js";
import type { Tick } from "../../simulate/tick.js";
import { locate } from "../diagnose/locate.js";
import type { Program } from "../machine/program.js";
import type { Play } from "../machine/tracer.js";
import { runMatch } from "../match/run-match.js";
import { rerun } from "../replay/rerun.js";
import type { Fault } from "../results/fault.js";
import type { Sighting } from "../results/playable.js";
import { CHAOS_REVISION, type LabOrigin } from "../results/recording-origin.js";
import { SERVER } from "../results/whereabouts.js";

/** A fault of a live match, with that match's recording. */
export interface LiveSighting extends Sighting {
  readonly recording: Uint8Array;
}

/** A live sighting with the fault's line, and a recording that says what it was saved for. */
export interface Examination extends LiveSighting {
  /** Whether `tickproof replay` shows the fault. */
  readonly replays: boolean;
}

/**
 * Finds a live fault's line. The match cannot be played again, so this plays what a replay does: the recording, and
 * for what only a client does, the simulated match of the same seed.
 */
export async function examineLive(
  program: Program,
  { spec, fault: seen, recording }: LiveSighting,
): Promise<Examination> {
  const hostSeed = deriveSeed(spec.seed, SERVER.name);
  const plays: Play[] = [
    async (form) => (await rerun(form, new Recording(recording), hostSeed)).faults.all,
    async (form) => (await runMatch(form, spec)).faults,
  ];
  let found: Fault | undefined;
  for (const play of plays) {
    const again = (await play(program)).find(({ key }) => key === seen.key);
    if (again === undefined) continue;
    const located = await locate(again, play, program);
    found = { ...located, tick: seen.tick, field: located.field ?? seen.field };
    break;
  }
  const fault = found ?? seen;
  const { kind, key, message, tick } = fault;
  const origin = { spec, finding: { kind, key, message, tick } };
  return {
    spec,
    fault,
    recording: withOrigin(program, new Recording(recording), origin),
    replays: found !== undefined,
  };
}

function withOrigin({ config, bundle }: Program, recording: Recording, origin: LabOrigin): Uint8Array {
  const model = modelOf(config.game);
  const recorder = new Recorder({ model, match: recording.setup(model), codeHash: bundle.hash });
  let unfinished: Tick | undefined;
  for (const entry of recording.entries(model)) {
    if (entry.kind === "misprediction") recorder.addMisprediction(entry.claim);
    else if (entry.kind === "tick") recorder.addTick(entry.tick);
    else unfinished = entry.tick;
  }
  return recorder.finish({ origin: { ...origin, chaosRevision: CHAOS_REVISION }, unfinished });
}
