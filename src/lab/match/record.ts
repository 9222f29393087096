import { Recorder } from "../../recording/recorder.js";
import type { Judge } from "../judge/judge.js";
import { CHAOS_REVISION, type LabOrigin } from "../results/recording-origin.js";
import { LaneLog } from "./lane-log.js";
import type { Stage } from "./stage.js";

/**
 * Records a match that has yet to run, and with its stage also the packets, predictions and causes. Returns the
 * function that gives the recording so far.
 */
export function record(judge: Judge, stage?: Stage): (origin?: Partial<LabOrigin>) => Uint8Array {
  const recorder = new Recorder({ model: judge.host.model, match: judge.setup, codeHash: judge.program.bundle.hash });
  const lanes = stage && new LaneLog(stage);
  judge.tickListeners.push((tick) => recorder.addTick(tick));
  judge.onExplained = (explanation, claim) => {
    recorder.addMisprediction(claim);
    lanes?.addCorrection(explanation, claim);
  };
  return (origin) =>
    recorder.finish({
      origin: origin && { ...origin, chaosRevision: CHAOS_REVISION },
      unfinished: judge.unfinished,
      lanes: lanes?.encode(),
    });
}
