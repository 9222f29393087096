import { Recorder } from "../../explain/recording/recorder.js";
import type { Judge } from "../match/judge.js";
import type { LabOrigin } from "./origin.js";

/** Records a match that has yet to run. Returns the function that gives the recording so far. */
export function record(judge: Judge): (origin?: LabOrigin) => Uint8Array {
  const recorder = new Recorder({ model: judge.host.model, match: judge.setup, codeHash: judge.program.bundle.hash });
  judge.tickListeners.push((tick) => recorder.addTick(tick));
  judge.onExplained = (_explanation, claim) => recorder.addMisprediction(claim);
  return (origin) => recorder.finish({ origin, unfinished: judge.unfinished });
}
