import type { RequestListener } from "node:http";
import { WebSocket } from "ws";
import { UsageError } from "../../node/usage-error.js";
import { loadWebRtc } from "../../server/webrtc/library.js";
import type { Machine } from "../machine/machine.js";
import type { LiveMode } from "../results/check-report.js";
import { BotSeat, type Sockets } from "./seat/bot-seat.js";
import type { LiveSeat, SeatOwner, SeatPlan } from "./seat/seat.js";

/** The only address that a live check binds to or talks to. */
export const LOOPBACK_ADDRESS = "127.0.0.1";

/** Where the address is among the words of an ICE candidate. */
const CANDIDATE_ADDRESS_WORD = 4;

/** Where a match's bots run. */
export interface Players {
  readonly transport: SeatPlan["transport"];
  /** What the match's server must answer for them, besides its own routes. */
  readonly onRequest?: RequestListener;
  /** `machine` is the seat's instance of the project in this process. */
  open(plan: SeatPlan, owner: SeatOwner, machine: Machine): Promise<LiveSeat>;
  close(): Promise<void>;
}

/** Throws unless this machine can carry what a mode needs. */
export async function requireTransport(mode: LiveMode): Promise<void> {
  const library = mode === "websocket" ? undefined : await loadWebRtc();
  if (typeof library !== "string") return;
  throw new UsageError(`--live ${mode} needs WebRTC, but ${library}. Install it, or use --live websocket.`);
}

/** Bots in this process, on Node's sockets. */
export async function nodePlayers(transport: SeatPlan["transport"]): Promise<Players> {
  const sockets: Sockets = {
    WebSocket,
    RTCPeerConnection: transport === "datagrams" ? await loopbackPeer() : undefined,
  };
  return {
    transport,
    open: async (plan, owner, machine) => new BotSeat(machine.config, plan, owner, sockets),
    close: async () => {},
  };
}

/** An `RTCPeerConnection` that listens on loopback alone, and tries no other address. */
export async function loopbackPeer(): Promise<unknown> {
  const { RTCPeerConnection } = await import("node-datachannel/polyfill");
  return class extends RTCPeerConnection {
    constructor() {
      // The polyfill hands what it does not know to the library.
      super({ iceServers: [], bindAddress: LOOPBACK_ADDRESS } as RTCConfiguration);
    }

    /** A page offers every address of its machine. */
    override async addIceCandidate(found?: RTCIceCandidateInit | null): Promise<void> {
      if (found?.candidate?.split(" ")[CANDIDATE_ADDRESS_WORD] === LOOPBACK_ADDRESS) await super.addIceCandidate(found);
    }
  };
}
