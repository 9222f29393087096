import { Recording } from "../../explain/recording/recording.js";
import { deriveSeed } from "../../game/random.js";
import { type Case, mergeCases } from "../findings.js";
import { locate } from "../investigate/locate.js";
import type { Play } from "../investigate/probe.js";
import type { Stage } from "../match/stage.js";
import { rerun } from "../replay/rerun.js";

/** The cases of a scenario, each with its line. A test's script cannot be run again, so its recording is. */
export async function located(cases: readonly Case[], stage: Stage, recording: () => Uint8Array): Promise<Case[]> {
  const hostSeed = deriveSeed(stage.judge.spec.seed, "server");
  const play: Play = async (form) => (await rerun(form, new Recording(recording()), hostSeed)).faults.all;
  const found: Case[] = [];
  for (const one of cases) found.push({ ...one, fault: await locate(one.fault, play, stage.judge.program) });
  return mergeCases(found);
}
