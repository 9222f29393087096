// A worker's entry. It compiles the project once, and then runs the tasks that the pool hands it.
import { workerData } from "piscina";
import { guarded } from "./investigate/guard.js";
import { type Investigation, investigate } from "./investigate/investigate.js";
import type { ShrinkOptions, Sighting } from "./investigate/shrink.js";
import { type Program, programOf } from "./match/program.js";
import { type MatchResult, runMatch } from "./match/run-match.js";
import type { MatchSpec } from "./match/spec.js";
import type { Bundle } from "./project/bundle.js";

/** What the pool sends with each task. */
export interface Task<Work> {
  readonly work: Work;
  /** Whether to run with a guard in every loop. */
  readonly guard: boolean;
  /** Shared with the watchdog: a count of signs of life, and the last confirmed tick. */
  readonly pulse: Int32Array;
}

let pulse: Int32Array = new Int32Array(2);
const heartbeat = (tick: number): void => {
  pulse[0] = ((pulse[0] as number) % 2 ** 30) + 1;
  pulse[1] = tick;
};
const plain: Program = { ...(await programOf(workerData as Bundle)), heartbeat };
let withGuards: Program | undefined;

function begin(task: Task<unknown>): Program {
  if (task.guard) withGuards ??= guarded(plain);
  pulse = task.pulse;
  heartbeat(0);
  return task.guard && withGuards !== undefined ? withGuards : plain;
}

export default function play(task: Task<MatchSpec>): Promise<MatchResult> {
  return runMatch(begin(task), task.work);
}

export function examine(task: Task<{ sighting: Sighting; options: ShrinkOptions }>): Promise<Investigation> {
  return investigate(begin(task), task.work.sighting, task.work.options);
}
