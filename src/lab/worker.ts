// A worker thread's entry. It runs the tasks that a pool sends it, and compiles a project at that project's first task.

import { getHeapStatistics } from "node:v8";
import { parentPort } from "node:worker_threads";
import { ownThreadId } from "../node/work-clock.js";
import type { ProjectCode } from "../project/bundle.js";
import type { ExistingConfig } from "../project/config/existing.js";
import { compileBundle } from "../project/factory.js";
import { createGlobals } from "../project/globals/globals.js";
import { playableGame } from "./diagnose/playable-game.js";
import { investigate } from "./diagnose/shrink.js";
import { type Inspected, type InspectWork, inspectWork } from "./inspect/work.js";
import { type GuardClock, guarded } from "./machine/guard.js";
import { type Program, programOf } from "./machine/program.js";
import type { MatchSpec } from "./results/match-spec.js";
import type { Playable, ShrinkOptions, Sighting } from "./results/playable.js";
import { packError, type Reply, readShared, Status, type Task, type TaskName } from "./threads/task.js";

/** A project in this thread. */
interface OpenedProject {
  readonly playable: Playable;
  inspect(work: InspectWork): Promise<Inspected>;
}

const TASKS: Record<TaskName, (project: OpenedProject, work: never) => Promise<unknown>> = {
  play: ({ playable }, spec: MatchSpec) => playable.play(spec),
  investigate: ({ playable }, { sighting, options }: { sighting: Sighting; options: ShrinkOptions }) =>
    investigate(playable, sighting, options),
  inspect: (project, work: InspectWork) => project.inspect(work),
};

const THREAD_ID = ownThreadId();
const UNCAUGHT_EVENTS = ["uncaughtException", "unhandledRejection"];

let status: Int32Array = new Int32Array(Object.keys(Status).length);
let loaded: { readonly id: number; readonly guardMs: number | null; readonly project: OpenedProject } | undefined;

let taskName: TaskName | undefined;

const clock: GuardClock = {
  nowMs: () => Atomics.load(status, Status.workedMs),
  onProgress() {
    status[Status.progressMs] = status[Status.workedMs] as number;
  },
};

/** A match has a limit on its whole time, so a rule that returns is sign of life enough. Shrinking has no such limit. */
function onReturn(): void {
  if (taskName === "play") heartbeat(status[Status.tick] as number);
}

function heartbeat(tick: number): void {
  status[Status.beats] = ((status[Status.beats] as number) % 2 ** 30) + 1;
  status[Status.tick] = tick;
}

async function open(code: ProjectCode, guardMs: number | null): Promise<OpenedProject> {
  if (code.programs !== undefined) {
    const { PlayableExisting } = await import("./existing/playable-existing.js");
    const globals = createGlobals({ seed: 0, nowMs: () => 0, onAmbient: () => {} });
    const config = (await compileBundle(code).instantiate(globals)) as unknown as ExistingConfig;
    const playable = new PlayableExisting(code, config, { heartbeat, clock, guardMs: guardMs ?? undefined });
    return {
      playable,
      inspect: async (work) => (await import("./inspect/existing-work.js")).inspectExisting(playable, config, work),
    };
  }
  const plain = { ...(await programOf(code)), heartbeat, onReturn };
  const prepare = (program: Program): Program => (guardMs === null ? program : guarded(program, guardMs, clock));
  return { playable: playableGame(plain, prepare), inspect: (work) => inspectWork(prepare(plain), work) };
}

async function run(task: Task): Promise<unknown> {
  const { bundle, guardMs } = task;
  if (loaded?.id !== bundle.id || loaded.guardMs !== guardMs)
    loaded = { id: bundle.id, guardMs, project: await open(readShared(bundle), guardMs) };
  status = task.status;
  taskName = task.name;
  status[Status.threadId] = THREAD_ID;
  heartbeat(0);
  try {
    return await TASKS[task.name](loaded.project, task.work as never);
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
