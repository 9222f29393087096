import { anything } from "../core/anything.js";
import type { Adapter } from "../network/network.js";
import { standardClasses } from "./browser.js";
import { DataChannel, DataChannelStream } from "./native-channel.js";
import { type NativeConfig, NativeConnection } from "./native-connection.js";
import { LIBDATACHANNEL } from "./peer.js";

/** Classes for media, which accept any use. */
const MEDIA = [
  ...["Audio", "Video", "Track", "PacingHandler", "RtpPacketizationConfig"],
  ...["RtcpReceivingSession", "RtcpNackResponder", "RtcpSrReporter"],
  ...["RtpPacketizer", "H264RtpPacketizer", "H265RtpPacketizer", "AV1RtpPacketizer"],
];
const UNSUPPORTED = ["WebSocket", "WebSocketServer", "IceUdpMuxListener"];

/** The stand-in for "node-datachannel" or "node-datachannel/polyfill", or undefined for another name. */
export function dataChannelModule(adapter: Adapter, name: string): unknown {
  if (name !== "node-datachannel" && name !== "node-datachannel/polyfill") return undefined;
  const members = name === "node-datachannel" ? nativeMembers(adapter) : standardClasses(adapter, LIBDATACHANNEL);
  return { ...members, default: members };
}

function nativeMembers(adapter: Adapter): object {
  const open = new Set<NativeConnection>();
  class PeerConnection extends NativeConnection {
    constructor(name: unknown, config: NativeConfig) {
      if (typeof name !== "string" || typeof config !== "object" || config === null)
        throw new TypeError("Peer Name (String) and Configuration (Object) expected");
      if (!Array.isArray(config.iceServers)) throw new TypeError("iceServers(Array) expected");
      super(adapter, open, config);
    }
  }
  const refusal = (member: string): unknown =>
    class {
      constructor() {
        const name = `node-datachannel.${member}`;
        throw adapter.machine.block({ kind: "unsupported", name }, `${name} cannot be simulated.`);
      }
    };
  return {
    ...Object.fromEntries(MEDIA.map((member) => [member, anything()])),
    ...Object.fromEntries(UNSUPPORTED.map((member) => [member, refusal(member)])),
    PeerConnection,
    DataChannel,
    DataChannelStream,
    ReliabilityType: { Reliable: 0, Rexmit: 1, Timed: 2 },
    getLibraryVersion: () => "0.24.5",
    cleanup() {
      for (const connection of open) connection.close();
    },
    preload() {},
    initLogger() {},
    setSctpSettings() {},
  };
}
