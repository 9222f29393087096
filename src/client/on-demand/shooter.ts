export { SHOOTER_SUPPORT } from "../view/shooter-support.js";
export * from "./first-load.js";
