export { KeptTicks } from "../view/kept-ticks.js";
export * from "./first-load.js";
