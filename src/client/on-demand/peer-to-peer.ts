export { checkPeerOptions } from "../peers/peer-options.js";
export { meetPeers } from "../peers/signalling/peer-to-peer.js";
export * from "./first-load.js";
