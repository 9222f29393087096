import type { Call } from "../../simulate/call.js";
import type { Fault } from "../results/fault.js";
import type { MachineId } from "../results/whereabouts.js";
import type { Program } from "./program.js";

/** Looks closely at the calls of one tick, in a run whose purpose is to find the line of a known fault. */
export interface Tracer {
  enter(machine: MachineId, call: Call): void;
  exit(call: Call): void;
  /** Returns what to hand a bot or a renderer in place of `value`, which lies at `path`. */
  watched<T>(machine: string, who: string, tick: number, value: T, path: string): T;
  /** One of the audit's instances got the host's result for a tick. */
  agreed(machine: string, tick: number): void;
}

/** Plays one and the same match on any form of a program, and returns its faults. */
export type Play = (program: Program) => Promise<readonly Fault[]>;
