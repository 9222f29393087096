// One end of a peer connection: how it finds the other end, connects, and notices that the other has gone.
import type { MachineTimer } from "../core/machine.js";
import type { Adapter, VirtualNetwork } from "../network/network.js";
import { Channel, type ChannelSettings, type Chunk } from "./channel.js";
import { MAX_MESSAGE_BYTES, Negotiation, type Side } from "./negotiation.js";
import { Path } from "./path.js";
import { DEFAULT_MESSAGE_BYTES, hostCandidate, readCandidate, reflexiveCandidate } from "./sdp.js";

const GATHERING_MS = 1;
const WATCH_PERIOD_MS = 500;
export const MAX_CHANNEL_ID = 65_534;
/** The one-way trips of a handshake after which the side that began has passed ICE, DTLS and SCTP. The other takes one more. */
const TRIPS = { ice: 2, dtls: 6, sctp: 8 };

/** Where implementations of WebRTC differ. */
export interface Stack {
  /** The silence after which a connection counts as disconnected, and as failed. */
  readonly disconnectedAfterMs: number;
  readonly failedAfterMs: number;
  /** Whether a connection closes itself when it fails, or when the other side closes. */
  readonly closesItself: boolean;
  /** Whether a new channel opens only once the other side has answered. */
  readonly awaitsAcknowledgement: boolean;
  /** Whether "connecting" lasts from the first local description until channels can open. Otherwise it covers ICE and DTLS. */
  readonly isConnectingThroughout: boolean;
}

export const CHROME: Stack = {
  disconnectedAfterMs: 5000,
  failedAfterMs: 15_000,
  closesItself: false,
  awaitsAcknowledgement: false,
  isConnectingThroughout: false,
};

export const LIBDATACHANNEL: Stack = {
  disconnectedAfterMs: Number.POSITIVE_INFINITY,
  failedAfterMs: 30_000,
  closesItself: true,
  awaitsAcknowledgement: true,
  isConnectingThroughout: true,
};

export type Aspect = "signaling" | "gathering" | "ice" | "connection";

/** Each runs as an event of the peer's machine. */
export interface PeerListener {
  changed(aspect: Aspect, state: string): void;
  candidate(candidate: string, mid: string): void;
  /** The other side has opened a channel. */
  channel(channel: Channel): void;
}

export interface PeerOptions {
  readonly hasIceServers: boolean;
  readonly maxMessageBytes?: number;
}

/** The open peers of each network, by the fingerprint that their descriptions carry. */
const directories = new WeakMap<VirtualNetwork, Map<string, Peer>>();
const randoms = new WeakMap<Adapter, () => number>();

export class Peer {
  readonly adapter: Adapter;
  readonly stack: Stack;
  readonly negotiation: Negotiation;
  readonly states: Record<Aspect, string> = { signaling: "stable", gathering: "new", ice: "new", connection: "new" };
  /** Every channel that has not closed. */
  readonly channels = new Set<Channel>();
  other: Peer | undefined;
  isClosed = false;
  readonly #listener: PeerListener;
  readonly #options: PeerOptions;
  readonly #directory: Map<string, Peer>;
  readonly #byId = new Map<number, Channel>();
  readonly #watchdog: MachineTimer;
  readonly #closedBytes = { bytesSent: 0, bytesReceived: 0 };
  #path: Path | undefined;
  /** The rounds of ICE for which it has gathered, has a candidate of the other side, and has begun a handshake. */
  #gatheredRound: string | undefined;
  #reachableRound: string | undefined;
  #handshakeRound: string | undefined;
  #isChecking = false;
  #isSecure = false;
  #isAssociated = false;
  #heardAtMs = 0;
  #nextId = 0;

  constructor(adapter: Adapter, stack: Stack, options: PeerOptions, listener: PeerListener) {
    this.adapter = adapter;
    this.stack = stack;
    this.#options = options;
    this.#listener = listener;
    const random = randoms.get(adapter) ?? adapter.machine.random(`webrtc ${adapter.address}`);
    randoms.set(adapter, random);
    this.negotiation = new Negotiation(random, options.maxMessageBytes ?? MAX_MESSAGE_BYTES);
    this.#directory = directories.get(adapter.network) ?? new Map();
    directories.set(adapter.network, this.#directory.set(this.negotiation.fingerprint, this));
    this.#watchdog = adapter.machine.timer(() => this.#watch());
    adapter.onConnectionsLost.add(this.#losePaths);
  }

  /** The largest message that both sides allow. */
  get maxMessageBytes(): number {
    const { latest, maxMessageBytes } = this.negotiation;
    return Math.min(latest.remote?.session.maxMessageBytes ?? DEFAULT_MESSAGE_BYTES, maxMessageBytes);
  }

  /** Undefined until it has connected. */
  get roundTripMs(): number | undefined {
    return this.#isSecure ? this.#path?.route.roundTripMs : undefined;
  }

  /** The payload of all its channels, also of those that have closed. */
  total(count: "bytesSent" | "bytesReceived"): number {
    return [...this.channels].reduce((sum, { counts }) => sum + counts[count], this.#closedBytes[count]);
  }

  /** Runs a task as an event of its machine, after those that were posted before. */
  post(task: () => void): void {
    this.adapter.machine.schedule(task);
  }

  describe(side: Side, type: string, sdp: string): void {
    const { negotiation } = this;
    negotiation.apply(side, type, sdp);
    this.#set("signaling", negotiation.state);
    const session = negotiation.latest[side]?.session;
    const mid = session?.sections[0]?.mid;
    if (session === undefined || mid === undefined) return;
    if (side === "local") this.#gather(session.ufrag, mid);
    else if (session.candidates.length > 0) this.#reachableRound = session.ufrag;
    this.#check();
    this.#startChannels();
  }

  addCandidate(candidate: string): void {
    const session = this.negotiation.latest.remote?.session;
    if (session === undefined) throw new DOMException("The remote description was null", "InvalidStateError");
    if (candidate === "") return;
    if (readCandidate(candidate) === undefined)
      throw new DOMException("Error processing ICE candidate", "OperationError");
    this.#reachableRound = session.ufrag;
    this.#check();
  }

  createChannel(settings: ChannelSettings, id: number | null): Channel {
    if (this.channels.size >= MAX_CHANNEL_ID / 2) throw new DOMException("No id is free.", "OperationError");
    if (id !== null && this.#byId.has(id)) throw new DOMException(`The id ${id} is in use.`, "OperationError");
    const channel = this.#add(settings, id);
    const { wanted } = this.negotiation;
    if (!wanted.includes("application")) wanted.push("application");
    this.#startChannels();
    return channel;
  }

  forget(channel: Channel): void {
    this.channels.delete(channel);
    if (channel.id !== null) this.#byId.delete(channel.id);
    this.#closedBytes.bytesSent += channel.counts.bytesSent;
    this.#closedBytes.bytesReceived += channel.counts.bytesReceived;
  }

  /** Takes a chunk that has arrived. It shows that the handshake is over, even if the last packet of that is late. */
  receive(id: number, chunk: Chunk): void {
    if (this.isClosed) return;
    this.#associate();
    this.post(() => {
      if (this.isClosed) return;
      if (chunk.kind !== "open") return this.#byId.get(id)?.receive(chunk);
      if (this.#byId.has(id)) return;
      const channel = this.#add(chunk.settings, id);
      channel.start(this.#path as Path, "remote");
      this.#listener.channel(channel);
    });
  }

  close(): void {
    if (this.isClosed) return;
    const { other } = this;
    // Nobody is left to send the notice again, so an outage takes it.
    if (other !== undefined && this.#path?.isUp)
      this.#path.sendReliably(undefined, () => other.post(() => other.#hearClose()));
    this.#set("ice", "closed");
    this.#set("connection", "closed");
    this.isClosed = true;
    this.#watchdog.cancel();
    this.#directory.delete(this.negotiation.fingerprint);
    this.adapter.onConnectionsLost.delete(this.#losePaths);
    this.#endChannels();
  }

  #hearClose(): void {
    this.#endChannels();
    if (!this.stack.closesItself) return;
    this.#set("connection", "disconnected");
    this.close();
  }

  #endChannels(): void {
    for (const channel of [...this.channels]) channel.end();
  }

  #set(aspect: Aspect, state: string): void {
    if (this.isClosed || this.states[aspect] === state) return;
    this.states[aspect] = state;
    this.post(() => this.#listener.changed(aspect, state));
  }

  #add(settings: ChannelSettings, id: number | null): Channel {
    const channel = new Channel(this, settings, id);
    this.channels.add(channel);
    if (id !== null) this.#byId.set(id, channel);
    return channel;
  }

  #gather(round: string, mid: string): void {
    if (round === this.#gatheredRound) return;
    this.#gatheredRound = round;
    const { adapter, negotiation } = this;
    negotiation.candidates = [];
    negotiation.hasAllCandidates = false;
    if (this.stack.isConnectingThroughout && this.states.ice === "new") this.#showChecking();
    const gather = (): void => {
      if (this.isClosed || round !== this.#gatheredRound) return;
      const port = adapter.freePort();
      this.#set("gathering", "gathering");
      for (const write of this.#options.hasIceServers ? [hostCandidate, reflexiveCandidate] : [hostCandidate])
        this.post(() => {
          const candidate = write(adapter.address, port);
          negotiation.candidates.push(candidate);
          this.#listener.candidate(candidate, mid);
        });
      this.post(() => {
        negotiation.hasAllCandidates = true;
        this.#set("gathering", "complete");
      });
    };
    adapter.machine.schedule(gather, adapter.machine.nowMs + GATHERING_MS);
  }

  #showChecking(): void {
    this.#set("ice", "checking");
    this.#set("connection", "connecting");
  }

  #beginChecking(): void {
    if (this.#isChecking || this.states.ice === "connected" || this.isClosed) return;
    this.#isChecking = true;
    this.#showChecking();
    this.#heardAtMs = this.adapter.machine.nowMs;
    this.#watchdog.after(WATCH_PERIOD_MS);
  }

  /** Begins a handshake once each side has the other's description, and one of them has a candidate. */
  #check(): void {
    const { local, remote } = this.negotiation.agreed;
    if (local === undefined || remote === undefined) return;
    const round = [local.session.ufrag, remote.session.ufrag].sort().join(" ");
    if (round === this.#handshakeRound) return;
    const hasCandidate = this.#reachableRound === remote.session.ufrag;
    if (hasCandidate) this.#beginChecking();
    const other = this.#directory.get(remote.session.fingerprint);
    const theirs = other?.negotiation.agreed;
    if (other === undefined || theirs?.remote?.session.fingerprint !== this.negotiation.fingerprint) return;
    if (theirs.remote.session.ufrag !== local.session.ufrag || theirs.local?.session.ufrag !== remote.session.ufrag)
      return;
    if (!hasCandidate && other.#reachableRound !== local.session.ufrag) return;
    this.#join(other, round);
    other.#join(this, round);
    this.#shake(1);
  }

  #join(other: Peer, round: string): void {
    this.other = other;
    this.#handshakeRound = round;
    this.#path ??= new Path(this.adapter.network.route(this.adapter, other.adapter));
    this.#path.restore();
  }

  /** Sends one trip of the handshake. After a restart of ICE, the later layers are already up. */
  #shake(trip: number): void {
    const other = this.other as Peer;
    this.#path?.sendReliably(undefined, () => {
      if (other.isClosed || this.isClosed) return;
      if (trip < TRIPS.ice) other.#beginChecking();
      else if (trip < TRIPS.dtls) other.#connectIce();
      else if (trip < TRIPS.sctp) other.#secure();
      else other.#associate();
      if (trip <= TRIPS.sctp) other.#shake(trip + 1);
    });
  }

  #connectIce(): void {
    this.#beginChecking();
    this.#isChecking = false;
    this.#hear();
  }

  #hear(): void {
    this.#heardAtMs = this.adapter.machine.nowMs;
    this.#set("ice", "connected");
    if (this.#isAssociated) this.#set("connection", "connected");
  }

  #secure(): void {
    this.#isSecure = true;
    if (!this.stack.isConnectingThroughout) this.#set("connection", "connected");
  }

  #associate(): void {
    if (this.#isAssociated) return;
    this.#isSecure = this.#isAssociated = true;
    this.#set("connection", "connected");
    this.#startChannels();
  }

  #startChannels(): void {
    const { isClient, hasDataSection } = this.negotiation;
    if (!hasDataSection) return;
    for (const channel of this.channels) {
      while (channel.id === null) {
        const id = 2 * (this.#nextId++ % (MAX_CHANNEL_ID / 2)) + (isClient ? 0 : 1);
        if (this.#byId.has(id)) continue;
        channel.id = id;
        this.#byId.set(id, channel);
      }
      if (this.#isAssociated) channel.start(this.#path as Path, "local");
    }
  }

  /** After a change of address, nothing passes until ICE is restarted. */
  readonly #losePaths = (): void => {
    const { other } = this;
    if (other === undefined || other.adapter === this.adapter) return;
    this.#path?.lose();
    other.#path?.lose();
  };

  /** Stands for ICE's consent checks, which need both directions and a peer that answers. */
  #watch(): void {
    const { other, stack } = this;
    const { nowMs } = this.adapter.machine;
    const isAnswered =
      other !== undefined &&
      !other.isClosed &&
      !other.adapter.machine.isHalted &&
      this.#path?.isUp &&
      other.#path?.isUp;
    if (isAnswered && !this.#isChecking) this.#hear();
    const silenceMs = nowMs - this.#heardAtMs;
    const hasFailed = silenceMs >= stack.failedAfterMs;
    if (hasFailed || (silenceMs >= stack.disconnectedAfterMs && !this.#isChecking)) {
      this.#set("ice", hasFailed ? "failed" : "disconnected");
      this.#set("connection", this.states.ice);
    }
    if (!hasFailed) {
      this.#watchdog.after(WATCH_PERIOD_MS);
      return;
    }
    this.#isChecking = false;
    this.#losePaths();
    if (stack.closesItself) this.close();
  }
}
