import type { Probe } from "../../probe/index.js";
import type { Hooks } from "../../project/factory.js";
import type { Programs } from "../../project/program-code.js";
import type { Machine } from "../../virtual/core/machine.js";
import type { Runnable } from "../../virtual/program/platform.js";

/** An existing game's programs, each compiled once for all the machines that run it. */
export class Runnables {
  /** Rewritten code reaches `hooks` as `HOST.hooks`. */
  constructor(_root: string, _programs: Programs, _hooks: Hooks = {}) {}

  /** The server's or the client's program, for one machine. */
  on(_side: "server" | "client", _machine: Machine, _probe: Probe): Runnable {
    throw new Error("not built");
  }
}
