import type { Adapter } from "../network/network.js";

/** A page's globals for WebRTC: `RTCPeerConnection` and its kin. */
export function webRtcGlobals(_adapter: Adapter): object {
  return {};
}
