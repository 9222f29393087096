// A worker's entry: loads a bundle where an endless loop or a process.exit() cannot take the caller with it.
import { parentPort, workerData } from "node:worker_threads";
import { compileBundle } from "./factory.js";
import { createGlobals } from "./globals/globals.js";
import { muteConsole } from "./globals/machine-console.js";

muteConsole();
const globals = createGlobals({ seed: 0, nowMs: () => 0, onAmbient: () => {} });
const onExit = (): void => parentPort?.postMessage("stalled");
// The event loop only runs dry before the end if the project awaits something that nothing will settle.
process.once("beforeExit", onExit);
parentPort?.postMessage("started");
Promise.resolve()
  .then(() => compileBundle(workerData).instantiate(globals))
  // The caller meets the same error in its own instance, and explains it.
  .catch(() => {})
  // A rejection that the project left unhandled surfaces before the next turn.
  .then(() => setImmediate(() => parentPort?.postMessage("ended")));
