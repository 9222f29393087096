import type { Machine } from "../core/machine.js";
import type { GlobalObject } from "../program/global-object.js";

/** Defines the globals that Node, a page and a Worker all have, apart from timers. `use` names its streams of chance. */
export function defineCommonGlobals(global: GlobalObject, machine: Machine, use = "main"): void {
  global.define({ Math: Object.create(Math, { random: { value: machine.random(`${use} Math.random`) } }) });
}
