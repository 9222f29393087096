// A peer connection as node-datachannel offers it, from version 0.1 on.
import { anything } from "../core/anything.js";
import type { Adapter } from "../network/network.js";
import { DataChannel, requireFunction } from "./native-channel.js";
import { type Aspect, LIBDATACHANNEL, Peer } from "./peer.js";
import { readCandidate, readSdp } from "./sdp.js";

const MAX_STREAM_ID = 1023;
/** The values of `reliability.type` in early versions. */
const LIMITED_BY = { retransmits: 1, time: 2 };

export interface NativeConfig {
  readonly iceServers?: readonly unknown[];
  readonly maxMessageSize?: number;
  readonly disableAutoNegotiation?: boolean;
}

interface NativeChannelInit {
  readonly protocol?: string;
  readonly negotiated?: boolean;
  readonly id?: number;
  readonly unordered?: boolean;
  readonly maxRetransmits?: number;
  readonly maxPacketLifeTime?: number;
  /** Early versions have these two in place of `unordered`. */
  readonly ordered?: boolean;
  readonly reliability?: { readonly type?: number; readonly unordered?: boolean; readonly rexmit?: number };
}

type Callback = (...values: unknown[]) => void;

const STATE_CALLBACKS: Record<Aspect, string> = {
  signaling: "onSignalingStateChange",
  gathering: "onGatheringStateChange",
  ice: "onIceStateChange",
  connection: "onStateChange",
};

export class NativeConnection {
  readonly #peer: Peer;
  readonly #negotiatesItself: boolean;
  readonly #callbacks = new Map<string, Callback>();
  /** Channels that came before there was a callback for them. */
  readonly #unclaimed: DataChannel[] = [];
  #isDestroyed = false;

  /** `open` holds the machine's connections that have not been closed. */
  constructor(adapter: Adapter, open: Set<NativeConnection>, config: NativeConfig) {
    this.#negotiatesItself = !config.disableAutoNegotiation;
    const options = { hasIceServers: Boolean(config.iceServers?.length), maxMessageBytes: config.maxMessageSize };
    this.#peer = new Peer(adapter, LIBDATACHANNEL, options, {
      changed: (aspect, state) => {
        if (state === "closed") open.delete(this);
        this.#tell(STATE_CALLBACKS[aspect], state === "gathering" ? "in-progress" : state);
        if (aspect === "ice" && state === "connected") this.#tell(STATE_CALLBACKS.ice, "completed");
      },
      candidate: (candidate, mid) => this.#tell("onLocalCandidate", `a=${candidate}`, mid),
      channel: (channel) => {
        this.#unclaimed.push(new DataChannel(channel));
        this.#offerChannels();
      },
    });
    open.add(this);
  }

  static {
    const others = ["onLocalDescription", "onLocalCandidate", "onDataChannel", "onTrack"];
    for (const name of [...Object.values(STATE_CALLBACKS), ...others])
      Object.assign(NativeConnection.prototype, {
        [name](this: NativeConnection, callback: Callback) {
          const peer = this.#live(name);
          this.#callbacks.set(name, requireFunction(callback));
          if (this.#unclaimed.length > 0) peer.post(() => this.#offerChannels());
        },
      });
  }

  createDataChannel(label: unknown, init: NativeChannelInit = {}): DataChannel {
    const peer = this.#live("createDataChannel");
    if (typeof label !== "string") throw new TypeError("Data Channel Label expected");
    const { protocol = "", negotiated = false, id = null, reliability } = init;
    const earlyLimit = (type: number): number | null => (reliability?.type === type ? (reliability.rexmit ?? 0) : null);
    const maxRetransmits = init.maxRetransmits ?? earlyLimit(LIMITED_BY.retransmits);
    const maxPacketLifeTime = init.maxPacketLifeTime ?? earlyLimit(LIMITED_BY.time);
    if (maxRetransmits !== null && maxPacketLifeTime !== null)
      throw new TypeError("Wrong DataChannel Init Config, maxPacketLifeTime and maxRetransmits are exclusive");
    const ordered = !(init.unordered ?? reliability?.unordered ?? init.ordered === false);
    const settings = { label, protocol, negotiated, ordered, maxRetransmits, maxPacketLifeTime };
    const channel = new DataChannel(attempt("creating datachannel", () => peer.createChannel(settings, id)));
    this.#negotiate();
    return channel;
  }

  addTrack(): unknown {
    this.#live("addTrack").negotiation.wanted.push("video");
    return anything();
  }

  hasMedia(): boolean {
    return this.#peer.negotiation.latest.local?.session.sections.some(({ kind }) => kind !== "application") === true;
  }

  setLocalDescription(given?: string): void {
    const peer = this.#live("setLocalDescription");
    const { negotiation } = peer;
    const type = typeOf(given) ?? negotiation.nextType;
    if (type === "offer" && negotiation.state === "have-local-offer") return;
    const sdp = attempt("setting local description", () => {
      const created = type === "rollback" ? "" : negotiation.create(type);
      if (type === "offer" && readSdp(created).sections.length === 0)
        throw new Error("No DataChannel or Track to negotiate");
      peer.describe("local", type, created);
      return created;
    });
    if (type !== "rollback") peer.post(() => this.#tell("onLocalDescription", sdp, type));
  }

  setRemoteDescription(sdp: unknown, given: unknown): void {
    const peer = this.#live("setRemoteDescription");
    if (typeof sdp !== "string" || typeof given !== "string") throw new TypeError("String,String expected");
    const type = typeOf(given) ?? (peer.negotiation.state === "have-local-offer" ? "answer" : "offer");
    attempt("adding remote description", () => {
      if (type !== "rollback" && readSdp(sdp).ufrag === "")
        throw new Error("Remote description has no ICE user fragment");
      peer.describe("remote", type, sdp);
    });
    if (type === "offer" && this.#negotiatesItself) this.setLocalDescription("answer");
    this.#negotiate();
  }

  addRemoteCandidate(candidate: unknown, mid: unknown): void {
    const peer = this.#live("addRemoteCandidate");
    if (typeof candidate !== "string" || typeof mid !== "string") throw new TypeError("String, String expected");
    attempt("adding remote candidate", () => {
      if (peer.negotiation.latest.remote === undefined)
        throw new Error("Got a remote candidate without remote description");
      peer.addCandidate(candidate);
    });
  }

  localDescription(): object | null {
    return this.#isDestroyed ? null : this.#peer.negotiation.text("local");
  }

  remoteDescription(): object | null {
    return this.#isDestroyed ? null : this.#peer.negotiation.text("remote");
  }

  remoteFingerprint(): object {
    return { value: this.#peer.negotiation.latest.remote?.session.fingerprint ?? "", algorithm: "sha-256" };
  }

  state(): string {
    return this.#peer.states.connection;
  }

  iceState(): string {
    const { ice } = this.#peer.states;
    return ice === "connected" ? "completed" : ice;
  }

  signalingState(): string {
    return this.#peer.states.signaling;
  }

  gatheringState(): string {
    const { gathering } = this.#peer.states;
    return gathering === "gathering" ? "in-progress" : gathering;
  }

  bytesSent(): number {
    return this.#peer.total("bytesSent");
  }

  bytesReceived(): number {
    return this.#peer.total("bytesReceived");
  }

  rtt(): number {
    return Math.round(this.#peer.roundTripMs ?? -1);
  }

  maxDataChannelId(): number {
    return MAX_STREAM_ID;
  }

  maxMessageSize(): number {
    return this.#peer.maxMessageBytes;
  }

  getSelectedCandidatePair(): object | null {
    const { other, roundTripMs } = this.#peer;
    if (other === undefined || roundTripMs === undefined) return null;
    const [local, remote] = [this.#peer, other].map(({ negotiation }) => {
      const [candidate = ""] = negotiation.candidates;
      const { address, port, type, priority } = readCandidate(candidate) ?? {};
      return { address, port, type, transportType: "UDP", candidate, mid: "0", priority };
    });
    return { local, remote };
  }

  /** Only the callback for the connection's state is still called. */
  close(): void {
    this.#isDestroyed = true;
    for (const name of this.#callbacks.keys()) if (name !== STATE_CALLBACKS.connection) this.#callbacks.delete(name);
    this.#peer.close();
  }

  /** Versions before 0.5 have this beside `close`. It calls no callback. */
  destroy(): void {
    this.#callbacks.clear();
    this.close();
  }

  #negotiate(): void {
    const { state, isNeeded } = this.#peer.negotiation;
    if (this.#negotiatesItself && state === "stable" && isNeeded) this.setLocalDescription("offer");
  }

  #offerChannels(): void {
    if (!this.#callbacks.has("onDataChannel")) return;
    for (const channel of this.#unclaimed.splice(0)) this.#tell("onDataChannel", channel);
  }

  #tell(name: string, ...values: unknown[]): void {
    this.#callbacks.get(name)?.(...values);
  }

  #live(method: string): Peer {
    if (this.#isDestroyed) throw new Error(`${method}() called on destroyed peer connection`);
    return this.#peer;
  }
}

/** Undefined stands for "unspec", which leaves the type to the signalling state. */
function typeOf(given: string | undefined): string | undefined {
  return ["offer", "answer", "pranswer", "rollback"].find((type) => type === given?.toLowerCase());
}

function attempt<Result>(action: string, run: () => Result): Result {
  try {
    return run();
  } catch (error) {
    throw new Error(`libdatachannel error while ${action}: ${(error as Error).message}`);
  }
}
