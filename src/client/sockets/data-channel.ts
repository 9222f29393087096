import type { Candidate, ClientMessage, IceServer } from "../../transport/admission.js";
import { CHANNEL_ID, PACKET_LIFETIME_MS, PROBE } from "../../transport/datagrams.js";

/**
 * A channel whose queue has not been empty for this long is congested. Adding to the queue would be worse than a loss:
 * through a bottleneck, half as many packets arrive, and a server gets some of them seconds after they have expired.
 */
const MAX_QUEUED_MS = 20;
/** The most that one burst of packets may queue. */
const MAX_BUFFERED_BYTES = 64 * 1024;

/** Sends one message, which may be lost. */
export type Send = (data: Uint8Array<ArrayBuffer> | string) => void;

/** What a data channel needs from its link. */
export interface ChannelOwner {
  say(message: ClientMessage): void;
  deliver(packet: Uint8Array): void;
  /** The channel is gone for good. */
  lost(): void;
}

/** A client's unordered, unreliable channel to the server, and the signalling for it. */
export class DataChannel {
  readonly send: Send;
  readonly #peer: RTCPeerConnection;
  readonly #channel: RTCDataChannel;
  readonly #owner: ChannelOwner;
  /** Signalling steps run one after another: a candidate is refused before the answer has been taken. */
  #steps: Promise<unknown> = Promise.resolve();

  constructor(Peer: typeof RTCPeerConnection, iceServers: readonly IceServer[], owner: ChannelOwner) {
    const peer = new Peer({ iceServers: iceServers as RTCIceServer[] });
    const channel = openChannel(peer);
    this.send = senderOn(channel);
    this.#peer = peer;
    this.#channel = channel;
    this.#owner = owner;
    channel.onclose = () => owner.lost();
    channel.onmessage = ({ data }) => (data === PROBE ? this.send(PROBE) : owner.deliver(new Uint8Array(data)));
    peer.onconnectionstatechange = () => peer.connectionState === "failed" && owner.lost();
    this.#step(async () => {
      const offer = await peer.createOffer();
      owner.say({ type: "offer", sdp: offer.sdp ?? "" });
      await peer.setLocalDescription(offer);
    });
    // A server that can be reached directly learns this end's address from its first packet.
    if (iceServers.length === 0) return;
    peer.onicecandidate = ({ candidate: found }) => {
      if (!found?.candidate || / typ host/.test(found.candidate)) return;
      this.#step(() => owner.say({ type: "candidate", candidate: found.candidate, mid: found.sdpMid ?? "0" }));
    };
  }

  takeAnswer(sdp: string): void {
    this.#step(() => this.#peer.setRemoteDescription({ type: "answer", sdp }));
  }

  takeCandidate({ candidate, mid }: Candidate): void {
    // One address that this end cannot use does not spoil the others.
    this.#step(() => this.#peer.addIceCandidate({ candidate, sdpMid: mid }).catch(() => {}));
  }

  roundTripMs(): Promise<number | null> {
    return roundTripOf(this.#peer);
  }

  close(): void {
    this.#channel.onclose = this.#channel.onmessage = this.#peer.onconnectionstatechange = null;
    this.#channel.close();
    this.#peer.close();
  }

  #step(run: () => unknown): void {
    this.#steps = this.#steps.then(run).catch(() => this.#owner.lost());
  }
}

/** Makes this end of a connection's one channel, which is unordered and unreliable. */
export function openChannel(peer: RTCPeerConnection): RTCDataChannel {
  const channel = peer.createDataChannel("tickproof", {
    negotiated: true,
    id: CHANNEL_ID,
    ordered: false,
    maxPacketLifeTime: PACKET_LIFETIME_MS,
  });
  channel.binaryType = "arraybuffer";
  return channel;
}

/** Returns what sends on a channel, and drops the packet instead while the channel is closed or congested. */
export function senderOn(channel: RTCDataChannel): Send {
  let emptyAtMs = 0;
  let isCongested: boolean | undefined;
  return (data) => {
    // `bufferedAmount` only falls between tasks, so the first packet of a task decides for the rest.
    if (isCongested === undefined) {
      if (channel.bufferedAmount === 0) emptyAtMs = performance.now();
      isCongested = performance.now() - emptyAtMs > MAX_QUEUED_MS;
      queueMicrotask(() => (isCongested = undefined));
    }
    if (isCongested || channel.readyState !== "open" || channel.bufferedAmount > MAX_BUFFERED_BYTES) return;
    try {
      channel.send(data as string);
    } catch {
      // It closed under the call. That is one lost packet, and `onclose` follows.
    }
  };
}

/** The round trip of the pair of addresses in use, as WebRTC measures it. */
export async function roundTripOf(peer: RTCPeerConnection): Promise<number | null> {
  let seconds: number | undefined;
  (await peer.getStats()).forEach((entry: RTCIceCandidatePairStats) => {
    // The figure counts only if a response has arrived. Node's polyfill reports one without, in the wrong unit.
    if (entry.type === "candidate-pair" && entry.nominated && entry.responsesReceived)
      seconds = entry.currentRoundTripTime;
  });
  return seconds === undefined ? null : seconds * 1000;
}
