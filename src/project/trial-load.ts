// A worker's entry: loads bundles where an endless loop or a process.exit() cannot take the caller with it.
import { parentPort } from "node:worker_threads";
import { ownThreadId } from "../node/work-clock.js";
import type { ProjectCode } from "./bundle.js";
import { compileBundle } from "./factory.js";
import { createGlobals } from "./globals/globals.js";
import { muteConsole } from "./globals/machine-console.js";

/**
 * What the thread reports. `startedIn` is its `ownThreadId`. It can be used again after "ended-idle", since that
 * project left nothing running.
 */
export type TrialNews = { readonly startedIn: number } | "stalled" | "ended-busy" | "ended-idle";

const tell = (news: TrialNews): void => parentPort?.postMessage(news);

muteConsole();
// The event loop only runs dry during a trial if the project awaits something that nothing will settle.
process.on("beforeExit", () => tell("stalled"));
parentPort?.on("message", async (bundle: ProjectCode) => {
  parentPort?.unref();
  const handles = process.getActiveResourcesInfo().length;
  tell({ startedIn: ownThreadId() });
  try {
    await compileBundle(bundle).instantiate(createGlobals({ seed: 0, nowMs: () => 0, onAmbient: () => {} }));
  } catch {
    // The caller meets the same error in its own instance, and explains it.
  }
  // A rejection that the project left unhandled surfaces before the next turn.
  await new Promise(setImmediate);
  tell(process.getActiveResourcesInfo().length > handles ? "ended-busy" : "ended-idle");
  parentPort?.ref();
});
