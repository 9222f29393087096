import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { toCorrection } from "../../src/explain/describe.js";
import { programOf } from "../../src/lab/machine/program.js";
import { playOut } from "../../src/lab/match/run-match.js";
import { Stage } from "../../src/lab/match/stage.js";
import { setThreadLimits } from "../../src/lab/threads/limits.js";
import { bundleProject } from "../../src/project/bundle.js";
import { Recorder } from "../../src/recording/recorder.js";
import { tagFiles, writeProject } from "../support/project.js";

/** The line of the tag fixture that runs when someone is caught. */
export const FREEZE = "caught.frozenTicks = FREEZE_TICKS;";

export const tagProject = () => writeProject(tagFiles());

/** Shortens the watchdog's wait for the rest of a test. A false suspicion only has a match played again with guards. */
export function suspectHangsEarly() {
  setThreadLimits({ suspectMs: 250 });
  onTestFinished(() => setThreadLimits({}));
}

export function editGame(project: string, from: string, to: string, name = "game.ts") {
  const text = readFileSync(join(project, name), "utf8");
  if (!text.includes(from)) throw new Error(`${name} has no ${from}`);
  writeFileSync(join(project, name), text.replace(from, to));
}

/** Records ten seconds on a bad network as a live room would: the journal, and no match to play again. */
export async function record(project: string, { keepSec, origin }: any = {}) {
  const program = await programOf(await bundleProject(project));
  const spec = { mode: "server", network: "mobile", without: [], players: 3, seconds: 10, seed: 3, settings: {} };
  const stage = await Stage.create(program, spec);
  const recorder = new Recorder({
    model: stage.judge.host.model,
    match: stage.judge.setup,
    codeHash: program.bundle.hash,
    keepSec,
  });
  const states: any[] = [];
  const explanations: any[] = [];
  stage.judge.tickListeners.push((tick) => {
    recorder.addTick(tick);
    states.push(structuredClone(tick.state));
  });
  stage.judge.onExplained = (explanation, claim) => {
    recorder.addMisprediction(claim);
    explanations.push(toCorrection(explanation));
  };
  await playOut(stage);
  const file = join(project, "match.tpr");
  writeFileSync(file, recorder.finish({ origin }));
  return { file, states, explanations };
}
