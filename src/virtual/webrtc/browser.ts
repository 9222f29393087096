import type { Adapter } from "../network/network.js";
import { CHROME, type Stack } from "./peer.js";
import { RTCDataChannel } from "./web-channel.js";
import { type Configuration, WebConnection } from "./web-connection.js";
import {
  RTCDataChannelEvent,
  RTCIceCandidate,
  RTCPeerConnectionIceEvent,
  RTCSessionDescription,
} from "./web-values.js";

/** The standard classes for one machine. Shims patch the prototype of `RTCPeerConnection`, so each machine has its own. */
export function standardClasses(adapter: Adapter, stack: Stack): Record<string, unknown> {
  class RTCPeerConnection extends WebConnection {
    constructor(configuration?: Configuration | null) {
      super(adapter, stack, configuration);
    }
  }
  return {
    RTCPeerConnection,
    RTCSessionDescription,
    RTCIceCandidate,
    RTCDataChannel,
    RTCDataChannelEvent,
    RTCPeerConnectionIceEvent,
  };
}

/** A page's globals for WebRTC: `RTCPeerConnection` and its kin. */
export function webRtcGlobals(adapter: Adapter): object {
  const classes = standardClasses(adapter, CHROME);
  return { ...classes, webkitRTCPeerConnection: classes.RTCPeerConnection };
}
