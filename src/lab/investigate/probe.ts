import type { Call } from "../../game/call.js";
import type { Fault } from "../match/fault-log.js";
import type { Program } from "../match/program.js";

/** Looks closely at the calls of one tick, in a run whose purpose is to find the line of a known fault. */
export interface Probe {
  enter(machine: string, call: Call): void;
  exit(call: Call): void;
  /** Returns what to hand a bot or a renderer in place of `value`, which lies at `path`. */
  watched<T>(machine: string, who: string, tick: number, value: T, path: string): T;
  /** One of the audit's instances got the host's result for a tick. */
  agreed(machine: string, tick: number): void;
}

/** Plays one and the same match on any form of a program, and returns its faults. */
export type Play = (program: Program) => Promise<readonly Fault[]>;
