// The entry of a process that does one job. A thread would not do: WebRTC runs only on a process's main thread.

import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { inspect } from "node:util";
import { UsageError } from "../../node/usage-error.js";
import { guarded } from "../machine/guard.js";
import { inMode, programOf } from "../machine/program.js";
import { examineLive } from "./examine.js";
import { playLive } from "./live-match.js";
import { nodePlayers, requireTransport } from "./players.js";
import type { ChildMessage, Job } from "./processes.js";

const PULSE_MS = 250;

let tick = 0;
let pulsedAtMs = Number.NEGATIVE_INFINITY;

function answer(message: ChildMessage): void {
  // With a callback, a parent that has gone is no error here. "disconnect" follows.
  process.send?.(message, () => {});
}

function heartbeat(confirmed: number): void {
  tick = confirmed;
  if (performance.now() - pulsedAtMs < PULSE_MS) return;
  pulsedAtMs = performance.now();
  answer({ tick });
}

function fail(error: unknown): void {
  const isUsage = error instanceof UsageError;
  answer({ error: isUsage ? error.message : inspect(error), isUsage });
}

async function work(job: Job): Promise<unknown> {
  // A live match cannot be played again with guards once it has hung, so it has them from the start.
  const program = guarded({ ...(await programOf(job.bundle)), heartbeat });
  // A process that turns is not hung, also while no tick is confirmed.
  setInterval(() => program.heartbeat?.(tick), PULSE_MS);
  if (job.kind === "examine") return examineLive(inMode(program, job.sighting.spec.mode), job.sighting);
  const { mode, spec, page } = job;
  await requireTransport(mode);
  const players =
    page === null
      ? await nodePlayers(mode === "websocket" ? mode : "datagrams")
      : await (await import("./browser-players.js")).browserPlayers(page);
  try {
    return await playLive(program, spec, players);
  } finally {
    await players.close();
  }
}

// Playwright gives Chromium a process group of its own, and does not tell its id.
subscribe("child_process", (message) => {
  const started = (message as { process: ChildProcess }).process;
  started.once("spawn", () => answer({ started: started.pid as number }));
  started.once("exit", () => answer({ exited: started.pid as number }));
});
// Exiting, unlike dying of a signal, takes Chromium and its profile along.
for (const event of ["disconnect", "SIGTERM", "SIGINT", "SIGHUP"]) process.on(event, () => process.exit(1));
process.on("uncaughtException", fail);
process.once("message", (job: Job) => work(job).then((result) => answer({ result }), fail));
