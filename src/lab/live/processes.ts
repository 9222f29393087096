import { type ChildProcess, fork } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageFile } from "../../node/package.js";
import { UsageError } from "../../node/usage-error.js";
import { startWatchdog } from "../../node/watchdog.js";
import { childMeter } from "../../node/work-clock.js";
import type { ProjectCode } from "../../project/bundle.js";
import { GUARD_LIMIT_MS } from "../faults/endless-loop.js";
import type { LiveMode } from "../results/check-report.js";
import type { MatchSpec } from "../results/match-spec.js";
import { LostJob } from "../threads/lost-job.js";
import type { LiveSighting } from "./examine.js";

/** Node cannot run TypeScript, so this names the built file, from src/ and dist/ alike. */
const CHILD = packageFile("dist/lab/live/child.js");

/** How long a process may be silent. This ends what loop guards cannot, such as a regular expression that backtracks. */
const GIVE_UP_MS = 2 * GUARD_LIMIT_MS + 4000;
/** How long a process may take to load. It is long because many processes start at once. */
const START_MS = 60_000;
/** How long a process that is asked to end has to close its browser and exit. */
const EXIT_MS = 2000;
/** A rule that fills the memory ends its own process, and not the machine. */
const HEAP_MB = 2048;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** What a process is to do. `page` is the script of the bots' pages, if they have any. */
export type Job = { readonly bundle: ProjectCode } & (
  | { readonly kind: "play"; readonly mode: LiveMode; readonly spec: MatchSpec; readonly page: ProjectCode | null }
  | { readonly kind: "examine"; readonly sighting: LiveSighting }
);

/** What a process sends: heartbeats, the ids of the processes that it starts, and then the outcome of its job. */
export type ChildMessage =
  | { tick: number }
  | { started: number }
  | { exited: number }
  | { result: unknown }
  | { error: string; isUsage: boolean };

/** Runs each job in a process of its own, under a watchdog. However this process ends, none of them is left. */
export class Processes {
  /** The processes' temporary folder. Removing it removes a browser's profile even if its process had to be killed. */
  readonly #folder = mkdtempSync(join(tmpdir(), "tickproof-"));
  readonly #running = new Map<ChildProcess, Promise<void>>();
  #closing: Promise<void> | undefined;
  #signal: NodeJS.Signals | undefined;

  constructor() {
    for (const signal of SIGNALS) process.on(signal, this.#interrupt);
    process.on("exit", this.#cleanUp);
  }

  /** Rejects if the job reached no verdict, or was interrupted. */
  async run<Result>(job: Job): Promise<Result | LostJob> {
    this.#requireOpen();
    const child = fork(CHILD, {
      execArgv: [`--max-old-space-size=${HEAP_MB}`],
      env: { ...process.env, TMPDIR: this.#folder },
      serialization: "advanced",
      stdio: ["ignore", "ignore", "inherit", "ipc"],
    });
    this.#running.set(child, endOf(child));
    try {
      const outcome = await outcomeOf<Result>(child, job);
      this.#requireOpen();
      return outcome;
    } finally {
      await this.#end(child);
    }
  }

  /** Ends what is still running, and resolves when it is gone. */
  close(): Promise<void> {
    this.#closing ??= Promise.all([...this.#running.keys()].map((child) => this.#end(child))).then(() => {
      this.#cleanUp();
      for (const signal of SIGNALS) process.off(signal, this.#interrupt);
      process.off("exit", this.#cleanUp);
      // The listener kept the signal from ending this process, so it is raised again unless another listener has it.
      if (this.#signal !== undefined && process.listenerCount(this.#signal) === 0)
        process.kill(process.pid, this.#signal);
    });
    return this.#closing;
  }

  #requireOpen(): void {
    if (this.#closing !== undefined) throw new Error(`The live check was stopped by ${this.#signal ?? "an error"}.`);
  }

  async #end(child: ChildProcess): Promise<void> {
    child.kill("SIGTERM");
    const force = setTimeout(() => child.kill("SIGKILL"), EXIT_MS);
    await this.#running.get(child);
    clearTimeout(force);
    this.#running.delete(child);
  }

  readonly #interrupt = (signal: NodeJS.Signals): void => {
    this.#signal ??= signal;
    void this.close();
  };

  readonly #cleanUp = (): void => {
    for (const child of this.#running.keys()) child.kill("SIGKILL");
    rmSync(this.#folder, { recursive: true, force: true, maxRetries: 5 });
  };
}

/** Resolves when a process has gone. If it was killed, it could not end its browser, which is then killed too. */
async function endOf(child: ChildProcess): Promise<void> {
  const leaders = new Set<number>();
  child.on("message", (answer: ChildMessage) => {
    if ("started" in answer) leaders.add(answer.started);
    else if ("exited" in answer) leaders.delete(answer.exited);
  });
  await new Promise((resolve) => child.once("exit", resolve).once("error", resolve));
  for (const leader of leaders) {
    try {
      process.kill(-leader, "SIGKILL");
    } catch {
      // The process has exited already, or leads no process group.
    }
  }
}

function outcomeOf<Result>(child: ChildProcess, job: Job): Promise<Result | LostJob> {
  let stopWatching: () => void;
  return new Promise<Result | LostJob>((resolve, reject) => {
    let tick = 0;
    let beats = 0;
    stopWatching = startWatchdog(
      () => ({ beats, tick }),
      { startMs: START_MS, silenceMs: GIVE_UP_MS },
      (limit) => resolve(LostJob.silent(limit === "start" ? START_MS : GIVE_UP_MS, tick)),
      { meter: childMeter(child.pid) },
    );
    child.on("message", (answer: ChildMessage) => {
      beats++;
      if ("tick" in answer) tick = answer.tick;
      else if ("result" in answer) resolve(answer.result as Result);
      else if ("error" in answer)
        reject(answer.isUsage ? new UsageError(answer.error) : new Error(`A live match failed. ${answer.error}`));
    });
    child.on("error", reject);
    child.on("exit", (status, signal) => {
      const how = signal ?? `status ${status}`;
      resolve(
        new LostJob(
          "threw",
          `The match's process ended with ${how}, as after process.exit() or with no memory left.`,
          tick,
        ),
      );
    });
    // A process that has died already is reported by the "exit" listener.
    child.send(job, () => {});
  }).finally(() => stopWatching());
}
