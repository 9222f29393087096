import { Recorder } from "../../explain/recording/recorder.js";
import type { Stage } from "../match/stage.js";
import type { LabOrigin } from "./origin.js";

/** Records a match that has yet to run. Returns the function that gives the recording so far. */
export function record(stage: Stage): (origin?: LabOrigin) => Uint8Array {
  const recorder = new Recorder({ model: stage.host.model, match: stage.setup, codeHash: stage.program.bundle.hash });
  stage.tickListeners.push((tick) => recorder.addTick(tick));
  stage.onExplained = (_explanation, claim) => recorder.addMisprediction(claim);
  return (origin) => {
    const { journal, current } = stage.server.end.match;
    const unfinished = journal.newest === (current?.number ?? -1) ? undefined : journal.at(journal.newest);
    return recorder.finish({ origin, unfinished });
  };
}
