import type { Adapter } from "../network/network.js";
import type { Side } from "./negotiation.js";
import { type Aspect, MAX_CHANNEL_ID, Peer, type Stack } from "./peer.js";
import { RTCDataChannel } from "./web-channel.js";
import { type RtpEndpoint, type Track, Transceiver } from "./web-media.js";
import { statsOf } from "./web-stats.js";
import {
  type CandidateInit,
  type DescriptionInit,
  defineHandlers,
  RTCDataChannelEvent,
  RTCIceCandidate,
  RTCPeerConnectionIceEvent,
  RTCSessionDescription,
} from "./web-values.js";

const STATE_EVENTS: Record<Aspect, string> = {
  signaling: "signalingstatechange",
  gathering: "icegatheringstatechange",
  ice: "iceconnectionstatechange",
  connection: "connectionstatechange",
};

export interface Configuration {
  readonly iceServers?: readonly unknown[];
}

interface ChannelInit {
  readonly ordered?: boolean;
  readonly maxRetransmits?: number;
  readonly maxPacketLifeTime?: number;
  readonly protocol?: string;
  readonly negotiated?: boolean;
  readonly id?: number;
}

/** The standard interface of a peer connection. Its asynchronous methods also take the older pair of callbacks. */
export class WebConnection extends EventTarget {
  readonly #peer: Peer;
  /** Each state as its last event showed it. */
  readonly #shown: Record<Aspect, string>;
  readonly #transceivers: Transceiver[] = [];
  #configuration: Configuration;
  #isClosed = false;
  #hasAskedToNegotiate = false;
  #operationCount = 0;

  constructor(adapter: Adapter, stack: Stack, configuration?: Configuration | null) {
    super();
    this.#configuration = { iceServers: [], ...configuration };
    const options = { hasIceServers: Boolean(configuration?.iceServers?.length) };
    this.#peer = new Peer(adapter, stack, options, {
      changed: (aspect, state) => this.#show(aspect, state),
      candidate: (candidate, sdpMid) => {
        const usernameFragment = this.#peer.negotiation.latest.local?.session.ufrag;
        this.#fireCandidate(new RTCIceCandidate({ candidate, sdpMid, sdpMLineIndex: 0, usernameFragment }));
      },
      channel: (channel) =>
        this.#fire(new RTCDataChannelEvent("datachannel", { channel: new RTCDataChannel(channel) })),
    });
    this.#shown = { ...this.#peer.states };
  }

  static {
    const others = ["negotiationneeded", "icecandidate", "icecandidateerror", "datachannel", "track", "addstream"];
    defineHandlers(WebConnection.prototype, [...Object.values(STATE_EVENTS), ...others]);
  }

  static async generateCertificate(): Promise<object> {
    return { expires: Number.MAX_SAFE_INTEGER, getFingerprints: () => [] };
  }

  get signalingState(): string {
    return this.#peer.isClosed ? "closed" : this.#peer.negotiation.state;
  }

  get iceGatheringState(): string {
    return this.#shown.gathering;
  }

  get iceConnectionState(): string {
    return this.#shown.ice;
  }

  get connectionState(): string {
    return this.#shown.connection;
  }

  get localDescription(): RTCSessionDescription | null {
    return this.pendingLocalDescription ?? this.currentLocalDescription;
  }

  get remoteDescription(): RTCSessionDescription | null {
    return this.pendingRemoteDescription ?? this.currentRemoteDescription;
  }

  get currentLocalDescription(): RTCSessionDescription | null {
    return this.#description("local", "agreed");
  }

  get currentRemoteDescription(): RTCSessionDescription | null {
    return this.#description("remote", "agreed");
  }

  get pendingLocalDescription(): RTCSessionDescription | null {
    return this.#description("local", "latest");
  }

  get pendingRemoteDescription(): RTCSessionDescription | null {
    return this.#description("remote", "latest");
  }

  get canTrickleIceCandidates(): boolean | null {
    return this.#peer.negotiation.latest.remote?.sdp.includes("trickle") ?? null;
  }

  get sctp(): object | null {
    const { negotiation, maxMessageBytes, roundTripMs, isClosed } = this.#peer;
    if (!negotiation.hasDataSection) return null;
    const state = isClosed ? "closed" : roundTripMs === undefined ? "connecting" : "connected";
    return Object.assign(new EventTarget(), {
      state,
      maxMessageSize: maxMessageBytes,
      maxChannels: MAX_CHANNEL_ID + 1,
    });
  }

  getConfiguration(): Configuration {
    return { ...this.#configuration };
  }

  setConfiguration(configuration: Configuration): void {
    this.#requireOpen();
    this.#configuration = { iceServers: [], ...configuration };
  }

  createOffer(...given: unknown[]): Promise<unknown> {
    const options = given.find((each) => typeof each === "object") as { iceRestart?: boolean } | null | undefined;
    return this.#operate(given, () => {
      if (options?.iceRestart) this.#peer.negotiation.restartIce();
      return { type: "offer", sdp: this.#peer.negotiation.create("offer") };
    });
  }

  createAnswer(...given: unknown[]): Promise<unknown> {
    return this.#operate(given, () => ({ type: "answer", sdp: this.#peer.negotiation.create("answer") }));
  }

  setLocalDescription(init?: DescriptionInit | null, ...callbacks: unknown[]): Promise<unknown> {
    return this.#operate(callbacks, () => {
      const { negotiation } = this.#peer;
      const description = new RTCSessionDescription(init);
      const type = description.type ?? negotiation.nextType;
      this.#describe("local", type, description.sdp || (type === "rollback" ? "" : negotiation.create(type)));
    });
  }

  setRemoteDescription(init: DescriptionInit, ...callbacks: unknown[]): Promise<unknown> {
    return this.#operate(callbacks, () => {
      const { type, sdp } = new RTCSessionDescription(init);
      if (type === null) throw new TypeError("The description has no type.");
      this.#describe("remote", type, sdp);
    });
  }

  addIceCandidate(init?: CandidateInit | null, ...callbacks: unknown[]): Promise<unknown> {
    return this.#operate(callbacks, () => {
      if (init?.candidate) this.#peer.addCandidate(new RTCIceCandidate(init).candidate);
    });
  }

  restartIce(): void {
    this.#peer.negotiation.restartIce();
    this.#askToNegotiate();
  }

  createDataChannel(label: unknown, init?: ChannelInit | null): RTCDataChannel {
    this.#requireOpen();
    const { ordered = true, maxRetransmits = null, maxPacketLifeTime = null, protocol = "", id = null } = init ?? {};
    const negotiated = Boolean(init?.negotiated);
    if (maxRetransmits !== null && maxPacketLifeTime !== null)
      throw new TypeError("RTCDataChannel cannot have both max retransmits and max lifetime");
    if (negotiated && !(id !== null && id >= 0 && id <= MAX_CHANNEL_ID))
      throw new TypeError(`A negotiated RTCDataChannel needs an id from 0 to ${MAX_CHANNEL_ID}`);
    const settings = { label: String(label), protocol, ordered: Boolean(ordered), negotiated };
    const limits = { maxRetransmits, maxPacketLifeTime };
    const channel = this.#peer.createChannel({ ...settings, ...limits }, negotiated ? Number(id) : null);
    this.#askToNegotiate();
    return new RTCDataChannel(channel);
  }

  addTransceiver(source: Track | string): Transceiver {
    this.#requireOpen();
    const transceiver = new Transceiver(source);
    this.#transceivers.push(transceiver);
    this.#peer.negotiation.wanted.push(transceiver.kind);
    this.#askToNegotiate();
    return transceiver;
  }

  addTrack(track: Track): RtpEndpoint {
    return this.addTransceiver(track).sender;
  }

  addStream(): void {
    this.addTransceiver("audio");
  }

  removeTrack(sender: RtpEndpoint): void {
    sender.track = null;
  }

  removeStream(): void {}

  getTransceivers(): Transceiver[] {
    return [...this.#transceivers];
  }

  getSenders(): RtpEndpoint[] {
    return this.#transceivers.map(({ sender }) => sender);
  }

  getReceivers(): RtpEndpoint[] {
    return this.#transceivers.map(({ receiver }) => receiver);
  }

  getStats(): Promise<Map<string, object>> {
    return new Promise((resolve) => this.#peer.post(() => resolve(statsOf(this.#peer))));
  }

  close(): void {
    this.#isClosed = true;
    this.#shown.ice = this.#shown.connection = "closed";
    this.#peer.close();
  }

  #description(side: Side, stage: "latest" | "agreed"): RTCSessionDescription | null {
    const { negotiation } = this.#peer;
    const description = negotiation[stage][side];
    if (description === undefined || (stage === "latest" && description === negotiation.agreed[side])) return null;
    return new RTCSessionDescription(negotiation.text(side, description));
  }

  #describe(side: Side, type: string, sdp: string): void {
    this.#peer.describe(side, type, sdp);
    if (this.signalingState === "stable") this.#hasAskedToNegotiate = false;
  }

  #show(aspect: Aspect, state: string): void {
    if (this.#isClosed) return;
    this.#shown[aspect] = state;
    this.#fire(new Event(STATE_EVENTS[aspect]));
    if (aspect === "gathering" && state === "complete") this.#fireCandidate(null);
  }

  #fireCandidate(candidate: RTCIceCandidate | null): void {
    this.#fire(new RTCPeerConnectionIceEvent("icecandidate", { candidate }));
  }

  #fire(event: Event): void {
    if (!this.#isClosed) this.dispatchEvent(event);
  }

  #requireOpen(): void {
    if (this.#peer.isClosed)
      throw new DOMException("The RTCPeerConnection's signalingState is 'closed'.", "InvalidStateError");
  }

  #askToNegotiate(): void {
    this.#peer.post(() => {
      const isBusy = this.#operationCount > 0 || this.signalingState !== "stable";
      if (isBusy || this.#hasAskedToNegotiate || !this.#peer.negotiation.isNeeded) return;
      this.#hasAskedToNegotiate = true;
      this.#fire(new Event("negotiationneeded"));
    });
  }

  /** Runs operations in the order of their calls. Each settles after the events that it causes, and never after a close. */
  #operate(given: unknown[], operation: () => unknown): Promise<unknown> {
    const result = new Promise((resolve, reject) => {
      this.#requireOpen();
      this.#operationCount++;
      const settle = (how: (value: unknown) => void, value: unknown): void =>
        this.#peer.post(() => {
          if (this.#isClosed) return;
          how(value);
          if (--this.#operationCount === 0) this.#askToNegotiate();
        });
      this.#peer.post(() => {
        try {
          this.#requireOpen();
          settle(resolve, operation());
        } catch (error) {
          settle(reject, error);
        }
      });
    });
    const [succeed, fail] = given as (((value: unknown) => void) | undefined)[];
    return typeof succeed === "function" ? result.then(succeed, fail) : result;
  }
}
