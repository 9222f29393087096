import type { Link } from "../../../transport/link.js";
import { MAX_CANDIDATES, type Signal } from "../../../transport/signalling.js";
import { openChannel, roundTripOf, type Send, senderOn } from "../../sockets/data-channel.js";

/** How long a description waits for its candidates. Most come at once, and then one request carries them all. */
const GATHER_MS = 250;
/** The time allowed from an offer to an open channel. */
const CONNECT_MS = 12_000;
/** Time for a last packet, such as a goodbye, to leave before the connection goes. */
const LINGER_MS = 250;
/** The most remote candidates. They are limited because this machine sends packets to each address. */
const MAX_REMOTE_CANDIDATES = 4 * MAX_CANDIDATES;

/** What a `PeerLink` needs from whoever set it up. */
export interface LinkOwner {
  say(signal: Omit<Signal, "call">): void;
  opened(): void;
  /** Called when the link ends, whichever end closed it and whether or not it had opened. */
  ended(): void;
}

/** One unordered, unreliable data channel between two peers, and the signalling for it. */
export class PeerLink implements Link {
  onPacket: ((packet: Uint8Array) => void) | null = null;
  onClose: (() => void) | null = null;
  readonly backlogBytes = 0;
  isOpen = false;
  readonly #peer: RTCPeerConnection;
  readonly #owner: LinkOwner;
  readonly #deadline = setTimeout(() => this.drop(), CONNECT_MS);
  #channel: RTCDataChannel | undefined;
  #send: Send | undefined;
  /** Signalling steps run one after another: a candidate is refused before its description has been taken. */
  #steps: Promise<unknown> = Promise.resolve();
  #description: Pick<Signal, "type" | "sdp"> | undefined;
  #hasDescribed = false;
  #found: Signal["candidates"][number][] = [];
  #gathering: ReturnType<typeof setTimeout> | undefined;
  #taken = 0;
  #closed = false;

  constructor(peer: RTCPeerConnection, owner: LinkOwner) {
    this.#peer = peer;
    this.#owner = owner;
    peer.onconnectionstatechange = () => ["failed", "closed"].includes(peer.connectionState) && this.drop();
    peer.onicegatheringstatechange = () => peer.iceGatheringState === "complete" && this.#flush();
    peer.onicecandidate = ({ candidate: found }) => {
      if (!found?.candidate || this.#closed) return;
      this.#found.push({ candidate: found.candidate.replace(/^a=/, ""), mid: found.sdpMid ?? "0" });
      this.#gathering ??= setTimeout(() => this.#flush(), GATHER_MS);
    };
  }

  /** Starts the call, as a guest does. */
  offer(): void {
    this.#step(async () => {
      this.#makeChannel();
      await this.#describe("offer", await this.#peer.createOffer());
    });
  }

  take({ type, sdp, candidates }: Signal): void {
    const peer = this.#peer;
    this.#step(async () => {
      if (type !== "candidates" && !peer.remoteDescription?.sdp) {
        // Addresses come as candidates only, where they are counted.
        await peer.setRemoteDescription({ type, sdp: sdp.replace(/^a=candidate.*\r?\n/gm, "") });
        if (type === "offer") {
          this.#makeChannel();
          await this.#describe("answer", await peer.createAnswer());
        }
      }
      for (const { candidate, mid } of candidates) {
        // One address that this end cannot use does not spoil the others.
        if (++this.#taken <= MAX_REMOTE_CANDIDATES)
          await peer.addIceCandidate({ candidate, sdpMid: mid }).catch(() => {});
      }
    });
  }

  send(packet: Uint8Array): void {
    if (!this.#closed) this.#send?.(packet.slice());
  }

  /** The round trip as WebRTC measures it. */
  async transportRoundTripMs(): Promise<number | null> {
    return this.#closed ? null : roundTripOf(this.#peer).catch(() => null);
  }

  close(): void {
    if (!this.#end()) return;
    this.#channel?.close();
    setTimeout(() => this.#peer.close(), this.isOpen ? LINGER_MS : 0);
  }

  /** Ends it at once, as if the other peer had. */
  drop(): void {
    if (!this.#end()) return;
    this.#channel?.close();
    this.#peer.close();
    this.onClose?.();
  }

  #end(): boolean {
    if (this.#closed) return false;
    this.#closed = true;
    clearTimeout(this.#deadline);
    clearTimeout(this.#gathering);
    this.#owner.ended();
    return true;
  }

  #makeChannel(): void {
    const channel = openChannel(this.#peer);
    this.#channel = channel;
    this.#send = senderOn(channel);
    channel.onclose = () => this.drop();
    channel.onmessage = ({ data }) => this.#closed || typeof data === "string" || this.onPacket?.(new Uint8Array(data));
    channel.onopen = () => {
      if (this.#closed || this.isOpen) return;
      clearTimeout(this.#deadline);
      this.isOpen = true;
      this.#owner.opened();
    };
  }

  async #describe(type: "offer" | "answer", description: RTCSessionDescriptionInit): Promise<void> {
    await this.#peer.setLocalDescription(description);
    this.#description = { type, sdp: description.sdp ?? "" };
    this.#hasDescribed = true;
    if (this.#peer.iceGatheringState === "complete") this.#flush();
    else this.#gathering ??= setTimeout(() => this.#flush(), GATHER_MS);
  }

  #flush(): void {
    clearTimeout(this.#gathering);
    this.#gathering = undefined;
    if (!this.#hasDescribed || this.#closed || this.isOpen) return;
    while (this.#description !== undefined || this.#found.length > 0) {
      const { type, sdp } = this.#description ?? { type: "candidates", sdp: "" };
      this.#description = undefined;
      this.#owner.say({ type, sdp, candidates: this.#found.splice(0, MAX_CANDIDATES) });
    }
  }

  #step(run: () => Promise<void>): void {
    this.#steps = this.#steps.then(() => (this.#closed ? undefined : run())).catch(() => this.drop());
  }
}
