export { meetPeers } from "../peers/signalling/peer-to-peer.js";
export * from "./first-load.js";
