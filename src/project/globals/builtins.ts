import nodeCrypto from "node:crypto";
import nodeOs from "node:os";
import nodePerfHooks from "node:perf_hooks";
import type { MachineGlobals } from "./globals.js";

/** A machine's own version of a Node built-in, or undefined where all machines share the real one. */
export function machineBuiltin(name: string, globals: MachineGlobals): object | undefined {
  const bare = name.replace(/^node:/, "");
  switch (bare) {
    case "crypto":
      return overlay(nodeCrypto, {
        ...globals.nodeRandom,
        webcrypto: globals.crypto,
        getRandomValues: globals.crypto.getRandomValues,
        randomUUID: globals.crypto.randomUUID,
      });
    case "os":
      return overlay(nodeOs, { platform: () => globals.process.platform, arch: () => globals.process.arch });
    case "perf_hooks":
      return overlay(nodePerfHooks, { performance: globals.performance });
    case "process":
      return globals.process;
    case "timers":
      return globals.nodeTimers;
    case "timers/promises":
      return globals.nodeTimers?.promises;
    case "console":
      return globals.console;
    default:
      return globals.builtin?.(bare);
  }
}

/** esbuild's import helper keeps a module's prototype, so the rest of the real module need not be copied. */
export function overlay(real: object, own: object): object {
  return Object.create(real, Object.getOwnPropertyDescriptors(own));
}
