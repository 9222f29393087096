export { DataChannel } from "../sockets/data-channel.js";
export * from "./first-load.js";
