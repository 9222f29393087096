import { Worker } from "node:worker_threads";
import { packageFile } from "../../node/package.js";
import type { Reply, Task } from "./task.js";

const WORKER = packageFile("dist/lab/worker.js");

/**
 * The heap limit of each thread, so that a rule that fills the memory ends its own thread and not the process. Keep it
 * under 2,048: from there on V8 lets a heap grow to four times what its last full collection kept, and below to twice.
 */
export const HEAP_MB = 2000;

/** Why a thread ended. */
export type ThreadEnd =
  | { readonly type: "crashed"; readonly error: unknown }
  | { readonly type: "exited"; readonly status: number }
  | { readonly type: "terminated" };

/** A worker thread that runs one task at a time. It keeps the process alive only while it has a task. */
export class TaskThread {
  /** How many tasks the thread has been given. */
  tasks = 0;
  readonly #worker = new Worker(WORKER, { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: HEAP_MB } });
  #end: ThreadEnd | undefined;
  #settle: ((outcome: Reply | ThreadEnd) => void) | undefined;

  constructor() {
    this.#worker.on("message", (reply: Reply | undefined) => {
      // A project's code can post messages of its own to the same port.
      if (reply?.type !== "task-result" && reply?.type !== "task-error") return;
      if (this.#end === undefined) this.#worker.unref();
      this.#settle?.(reply);
    });
    this.#worker.on("error", (error) => this.#onEnd({ type: "crashed", error }));
    this.#worker.on("exit", (status) => this.#onEnd({ type: "exited", status }));
  }

  /** Resolves with the thread's reply, or with the reason why there will be none. */
  run(task: Task): Promise<Reply | ThreadEnd> {
    this.tasks++;
    return new Promise((resolve) => {
      if (this.#end !== undefined) return resolve(this.#end);
      this.#settle = resolve;
      this.#worker.postMessage(task);
      this.#worker.ref();
    });
  }

  async terminate(): Promise<void> {
    if (this.#end?.type === "exited") return;
    this.#onEnd({ type: "terminated" });
    await this.#worker.terminate();
  }

  #onEnd(end: ThreadEnd): void {
    this.#end ??= end;
    this.#settle?.(this.#end);
  }
}
