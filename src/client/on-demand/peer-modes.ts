export { PEER_SUPPORT } from "../peers/support.js";
export * from "./first-load.js";
