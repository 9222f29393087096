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

const HEARTBEAT_MS = 250;

let tick = 0;
let lastBeatMs = Number.NEGATIVE_INFINITY;

function answer(message: ChildMessage): void {
  // The callback swallows the error of sending to a parent that has exited. The "disconnect" listener handles that.
  process.send?.(message, () => {});
}

function heartbeat(confirmed: number): void {
  tick = confirmed;
  if (performance.now() - lastBeatMs < HEARTBEAT_MS) return;
  lastBeatMs = performance.now();
  answer({ tick });
}

function fail(error: unknown): void {
  const isUsage = error instanceof UsageError;
  answer({ error: isUsage ? error.message : inspect(error), isUsage });
}

async function work(job: Job): Promise<unknown> {
  // A live match cannot be played again with guards once it has hung, so it has them from the start.
  const program = guarded({ ...(await programOf(job.bundle)), defers: undefined, heartbeat });
  // A process whose event loop still runs is not hung, even while it confirms no tick.
  setInterval(() => program.heartbeat?.(tick), HEARTBEAT_MS);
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
// Playwright ends Chromium and removes its profile on process.exit(), but not when a signal kills this process.
for (const event of ["disconnect", "SIGTERM", "SIGINT", "SIGHUP"]) process.on(event, () => process.exit(1));
process.on("uncaughtException", fail);
process.once("message", (job: Job) => work(job).then((result) => answer({ result }), fail));
