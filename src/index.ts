// When esbuild splits code, a page that uses one name from a file of re-exports loads every module there that any chunk
// uses, even a chunk that the page never asks for. So names are listed in groups, and this file lists none itself.
export * from "./entry/client.js";
export * from "./entry/correction-monitor.js";
export * from "./entry/exact-math.js";
export * from "./entry/game.js";
export * from "./entry/input-queue.js";
export * from "./entry/kit.js";
export * from "./entry/random.js";
export * from "./entry/simulated-link.js";
