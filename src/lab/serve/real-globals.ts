import { randomBytes, randomFillSync, randomInt, randomUUID } from "node:crypto";
import type { MachineGlobals } from "../project/globals.js";

/** Node's own globals, for an instance of a project that serves real players: its chance and its clock are real. */
export function realGlobals(): MachineGlobals {
  const nodeRandom = { randomBytes, randomFillSync, randomInt, randomUUID };
  // The lab's stand-ins have one signature where Node's functions have overloads.
  const chance = { crypto, nodeRandom } as Pick<MachineGlobals, "crypto" | "nodeRandom">;
  return { Math, Date, performance, process, console, globalThis, ...chance };
}
