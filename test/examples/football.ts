import { fileURLToPath } from "node:url";
import { programOf } from "../../src/lab/machine/program.js";
import { record } from "../../src/lab/match/record.js";
import { playOut } from "../../src/lab/match/run-match.js";
import { Stage } from "../../src/lab/match/stage.js";
import type { CheckOptions } from "../../src/lab/plan/options.js";
import { makePlan } from "../../src/lab/plan/plan.js";
import { specOf } from "../../src/lab/plan/specs.js";
import { bundleProject } from "../../src/project/bundle.js";

export const FOOTBALL = fileURLToPath(new URL("../../examples/football", import.meta.url));

/** Plays a check's first match in this thread. */
export async function playFootball(options: CheckOptions) {
  const program = await programOf(await bundleProject(FOOTBALL));
  const plan = makePlan({ matches: 1, ...options }, program.config);
  const stage = await Stage.create(program, specOf(plan, plan.networks[0], 0));
  const recording = record(stage.judge);
  return { result: await playOut(stage), recording: recording() };
}
