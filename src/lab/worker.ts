// A worker thread's entry. It runs the tasks that a pool sends it, and compiles a project at that project's first task.

import { getHeapStatistics } from "node:v8";
import { parentPort } from "node:worker_threads";
import { playableGame } from "./diagnose/playable-game.js";
import { investigate } from "./diagnose/shrink.js";
import { type InspectWork, inspectWork } from "./inspect/work.js";
import { guarded } from "./machine/guard.js";
import { type Program, programOf } from "./machine/program.js";
import type { MatchSpec } from "./results/match-spec.js";
import type { ShrinkOptions, Sighting } from "./results/playable.js";
import { packError, type Reply, readShared, Status, type Task, type TaskName } from "./threads/task.js";

const TASKS: Record<TaskName, (program: Program, work: never) => Promise<unknown>> = {
  play: (program, spec: MatchSpec) => playableGame(program).play(spec),
  investigate: (program, { sighting, options }: { sighting: Sighting; options: ShrinkOptions }) =>
    investigate(playableGame(program), sighting, options),
  inspect: (program, work: InspectWork) => inspectWork(program, work),
};

const UNCAUGHT_EVENTS = ["uncaughtException", "unhandledRejection"];

let status: Int32Array = new Int32Array(Object.keys(Status).length);
let loaded: { readonly id: number; readonly plain: Program; withGuards?: Program } | undefined;

function heartbeat(tick: number): void {
  status[Status.beats] = ((status[Status.beats] as number) % 2 ** 30) + 1;
  status[Status.tick] = tick;
}

async function programFor({ bundle, guardMs }: Task): Promise<Program> {
  if (loaded?.id !== bundle.id)
    loaded = { id: bundle.id, plain: { ...(await programOf(readShared(bundle))), heartbeat } };
  if (guardMs === null) return loaded.plain;
  loaded.withGuards ??= guarded(loaded.plain, guardMs);
  return loaded.withGuards;
}

async function run(task: Task): Promise<unknown> {
  const program = await programFor(task);
  status = task.status;
  heartbeat(0);
  try {
    return await TASKS[task.name](program, task.work as never);
  } finally {
    status[Status.heapMb] = getHeapStatistics().used_heap_size / 2 ** 20;
  }
}

function ignore(): void {}

// While a task runs, this file listens for no uncaught error, so a match can handle them itself. Between tasks they
// are ignored, because they come from the timers and promises of a match whose result has been sent.
parentPort?.on("message", async (task: Task) => {
  for (const event of UNCAUGHT_EVENTS) process.off(event, ignore);
  try {
    parentPort?.postMessage({ type: "task-result", result: await run(task) } satisfies Reply);
  } catch (thrown) {
    parentPort?.postMessage({ type: "task-error", error: packError(thrown) } satisfies Reply);
  }
  for (const event of UNCAUGHT_EVENTS) process.on(event, ignore);
});
