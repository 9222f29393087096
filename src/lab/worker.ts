// A worker's entry. It runs the tasks that a pool hands it, and compiles a project at the first of its tasks.

import { getHeapStatistics } from "node:v8";
import { playableGame } from "./diagnose/playable-game.js";
import { investigate } from "./diagnose/shrink.js";
import { type Inspected, type InspectWork, inspectWork } from "./inspect/work.js";
import { guarded } from "./machine/guard.js";
import { type Program, programOf } from "./machine/program.js";
import type { MatchResult } from "./results/match-result.js";
import type { MatchSpec } from "./results/match-spec.js";
import type { Investigation, ShrinkOptions, Sighting } from "./results/playable.js";
import { Pulse, readShared, type Task } from "./threads/task.js";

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
  return playableGame(await begin(task))
    .play(task.work)
    .finally(weigh);
}

export async function examine(task: Task<{ sighting: Sighting; options: ShrinkOptions }>): Promise<Investigation> {
  return investigate(playableGame(await begin(task)), task.work.sighting, task.work.options).finally(weigh);
}

export async function inspect(task: Task<InspectWork>): Promise<Inspected> {
  return inspectWork(await begin(task), task.work).finally(weigh);
}
