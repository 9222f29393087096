import * as byLogAndExp from "./exact/by-log-and-exp.js";
import * as exported from "./exact/index.js";

/**
 * Replaces every function of `Math` that engines round differently with one that gives the same bits everywhere, for
 * the game and its dependencies. It cannot replace `**`. A package may keep `Math.sin` as it loads, so call this in a
 * module of its own, and import that module before any package. A second call changes nothing.
 */
export function installExactMath(): void {
  installOn(Math);
}

/** The same for any `Math`, such as that of a simulated machine. */
export function installOn(math: Math): void {
  Object.assign(math, { ...exported, ...byLogAndExp });
}
