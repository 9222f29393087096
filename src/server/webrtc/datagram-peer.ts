import type { DataChannel, PeerConnection } from "node-datachannel";
import type { Clock, Timer } from "../../kit/clock.js";
import type { Candidate, IceServer, ServerMessage } from "../../transport/admission.js";
import { CHANNEL_ID, PACKET_LIFETIME_MS, PROBE } from "../../transport/datagrams.js";
import { every } from "../clock.js";
import type { DatagramOptions } from "../types.js";
import { announce, cleanOffer, iceUrls, isPublicCandidate } from "./ice.js";
import type { WebRtc } from "./library.js";

const PROBE_MS = 200;
/** Eight probes take 1.6 s, well inside the netcode's timeout. At 30% loss each way, all eight fail once in 200 times. */
const MAX_UNANSWERED_PROBES = 8;
const MAX_CANDIDATES = 8;

/** The server's options, with the ICE servers that this client was told. */
type PeerOptions = Omit<DatagramOptions, "iceServers"> & { readonly iceServers?: readonly IceServer[] };

/** What a peer needs from its guest. */
export interface PeerOwner {
  readonly clock: Clock;
  say(message: ServerMessage): void;
  deliver(packet: Uint8Array): void;
  /** The client sent something on the channel that is neither a packet nor the answer to a probe. */
  stray(): void;
}

/** The server's end of one client's data channel. It probes the channel, and says when packets should use it. */
export class DatagramPeer {
  /** Whether the channel has lately worked in both directions. */
  works = false;
  readonly #options: PeerOptions;
  readonly #owner: PeerOwner;
  readonly #peer: PeerConnection;
  #channel: DataChannel | undefined;
  #probing: Timer | undefined;
  #unanswered = 0;
  #owedAnswers = 0;
  #candidates = 0;
  #closed = false;

  constructor(library: WebRtc, options: PeerOptions, maxMessageSize: number, owner: PeerOwner) {
    const { bindAddress, portRange, iceServers = [], publicAddress } = options;
    this.#options = options;
    this.#owner = owner;
    this.#peer = new library.PeerConnection("tickproof", {
      iceServers: iceUrls(iceServers),
      maxMessageSize,
      ...(bindAddress && { bindAddress }),
      ...(portRange && { portRangeBegin: portRange[0], portRangeEnd: portRange[1] }),
    });
    this.#peer.onLocalDescription((sdp, type) => type === "answer" && owner.say({ type, sdp }));
    this.#peer.onLocalCandidate((found, mid) =>
      owner.say({ type: "candidate", candidate: announce(found, publicAddress), mid }),
    );
    this.#peer.onStateChange((state) => (state === "failed" || state === "closed") && this.close());
    this.#peer.onDataChannel((extra) => {
      extra.close();
      this.close();
    });
  }

  /** Answers the client's offer. Throws if it is unusable, or if no port is free. */
  answer(offer: string): void {
    const sdp = cleanOffer(offer);
    if (sdp === undefined) throw new TypeError("The offer is not for a data channel alone.");
    this.#peer.setRemoteDescription(sdp, "offer");
    const channel = this.#peer.createDataChannel("tickproof", {
      negotiated: true,
      id: CHANNEL_ID,
      unordered: true,
      maxPacketLifeTime: PACKET_LIFETIME_MS,
    });
    this.#channel = channel;
    channel.onMessage((message) => this.#hear(message));
    channel.onClosed(() => this.close());
    channel.onOpen(() => {
      if (this.#closed) return;
      this.#probing ??= every(this.#owner.clock, PROBE_MS, () => this.#probe());
      this.#probe();
    });
  }

  /** Without ICE servers the server only answers, and learns the client's address from its first packet. */
  takeCandidate({ candidate, mid }: Candidate): void {
    if (!this.#options.iceServers?.length || !isPublicCandidate(candidate) || ++this.#candidates > MAX_CANDIDATES)
      return;
    this.#attempt(() => this.#peer.addRemoteCandidate(candidate, mid));
  }

  send(packet: Uint8Array): void {
    this.#attempt((channel) => hasRoom(channel) && channel.sendMessageBinary(packet));
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#probing?.cancel();
    this.#route(false);
    this.#channel?.close();
    this.#peer.close();
  }

  #hear(message: string | ArrayBuffer | Uint8Array): void {
    if (this.#closed) return;
    if (typeof message !== "string") this.#owner.deliver(new Uint8Array(message));
    else if (message !== PROBE || this.#owedAnswers === 0) this.#owner.stray();
    else {
      this.#owedAnswers--;
      this.#unanswered = 0;
      this.#route(true);
    }
  }

  /** Silence is counted in probes and not in time, so that the server's own freeze does not count. */
  #probe(): void {
    if (++this.#unanswered > MAX_UNANSWERED_PROBES) this.#route(false);
    this.#owedAnswers++;
    this.#attempt((channel) => hasRoom(channel) && channel.sendMessage(PROBE));
  }

  #route(datagrams: boolean): void {
    if (this.works === datagrams) return;
    this.works = datagrams;
    this.#owner.say({ type: "route", datagrams });
  }

  /** The library's own thread can close the channel at any moment, and then its calls throw. */
  #attempt(call: (channel: DataChannel) => unknown): void {
    try {
      if (this.#channel !== undefined && !this.#closed) call(this.#channel);
    } catch {
      this.close();
    }
  }
}

/** `bufferedAmount` counts only what did not fit in SCTP's own buffer of 1 MiB, and nothing that it counts expires. */
function hasRoom(channel: DataChannel): boolean {
  return channel.bufferedAmount() === 0;
}
