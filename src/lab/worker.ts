// A worker's entry. It runs the tasks that a pool hands it, and compiles a project at the first of its tasks.
import { getHeapStatistics } from "node:v8";
import { type Inspected, type InspectWork, inspectWork } from "./inspect/work.js";
import { guarded } from "./investigate/guard.js";
import { type Investigation, investigate } from "./investigate/investigate.js";
import type { ShrinkOptions, Sighting } from "./investigate/shrink.js";
import { type Program, programOf } from "./match/program.js";
import { type MatchResult, runMatch } from "./match/run-match.js";
import type { MatchSpec } from "./match/spec.js";
import { Pulse, readShared, type Task } from "./task.js";

let pulse: Int32Array = new Int32Array(Object.keys(Pulse).length);
const heartbeat = (tick: number): void => {
  pulse[Pulse.beats] = ((pulse[Pulse.beats] as number) % 2 ** 30) + 1;
  pulse[Pulse.tick] = tick;
};
let loaded: { readonly id: number; readonly plain: Program; withGuards?: Program } | undefined;

async function begin({ bundle, guard, pulse: shared }: Task<unknown>): Promise<Program> {
  if (loaded?.id !== bundle.id)
    loaded = { id: bundle.id, plain: { ...(await programOf(readShared(bundle))), heartbeat } };
  if (guard) loaded.withGuards ??= guarded(loaded.plain);
  pulse = shared;
  heartbeat(0);
  return guard && loaded.withGuards !== undefined ? loaded.withGuards : loaded.plain;
}

function weigh(): void {
  pulse[Pulse.heapMb] = getHeapStatistics().used_heap_size / 2 ** 20;
}

export default async function play(task: Task<MatchSpec>): Promise<MatchResult> {
  return runMatch(await begin(task), task.work).finally(weigh);
}

export async function examine(task: Task<{ sighting: Sighting; options: ShrinkOptions }>): Promise<Investigation> {
  return investigate(await begin(task), task.work.sighting, task.work.options).finally(weigh);
}

export async function inspect(task: Task<InspectWork>): Promise<Inspected> {
  return inspectWork(await begin(task), task.work).finally(weigh);
}
