// A data channel: the order of its messages, its send buffer, and its opening and closing.
import type { SentPacket } from "../network/route.js";
import type { Path, Persistence } from "./path.js";
import type { Peer } from "./peer.js";

/** The bytes of one channel that may be on their way. What is sent beyond that waits in its buffer. */
const WINDOW_BYTES = 512 * 1024;

export interface ChannelSettings extends Persistence {
  readonly label: string;
  readonly protocol: string;
  readonly ordered: boolean;
  /** Whether both sides create it themselves, with one id. */
  readonly negotiated: boolean;
}

export interface Message {
  readonly kind: "text" | "binary";
  readonly bytes: Buffer;
  /** Set once it has arrived. Called when its turn has come to be read. */
  noteRead?: () => void;
}

/** What one end of a channel sends to the other. */
export type Chunk =
  Message | { readonly kind: "open"; readonly settings: ChannelSettings } | { readonly kind: "acknowledge" | "close" };

/** Each runs as an event of the channel's machine. */
export interface ChannelListener {
  opened(): void;
  /** The receiver may keep `data`. */
  message(data: string | Buffer): void;
  /** This many bytes have left the buffer. */
  drained(byteCount: number): void;
  /** The other side has begun to close the channel. */
  closing?(): void;
  closed(): void;
}

/** Copies what a program sends. */
export function messageOf(data: string | ArrayBufferView): Message {
  if (typeof data === "string") return { kind: "text", bytes: Buffer.from(data) };
  const bytes = Buffer.alloc(data.byteLength);
  bytes.set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
  return { kind: "binary", bytes };
}

/** One end of a channel. It also puts what it sent in order, as that reaches the other end. */
export class Channel {
  readonly peer: Peer;
  readonly settings: ChannelSettings;
  /** Null until it is known which side takes the even ids. */
  id: number | null;
  state: "connecting" | "open" | "closing" | "closed" = "connecting";
  listener: ChannelListener | undefined;
  bufferedBytes = 0;
  readonly counts = { messagesSent: 0, bytesSent: 0, messagesReceived: 0, bytesReceived: 0 };
  #path: Path | undefined;
  readonly #buffer: { readonly chunk: Chunk; readonly sentAtMs: number }[] = [];
  /** A channel that has waited for a limited route sends one message even if another has just filled the queue. */
  #turn: "none" | "awaited" | "come" = "none";
  #bytesInFlight = 0;
  #sentCount = 0;
  /** The number of the first chunk that the other end still waits for. */
  #awaited = 0;
  /** Chunks that arrived ahead of it, by number. Null stands for one that was delivered or given up. */
  readonly #early = new Map<number, Chunk | null>();

  constructor(peer: Peer, settings: ChannelSettings, id: number | null) {
    this.peer = peer;
    this.settings = settings;
    this.id = id;
  }

  /** Begins to use a connection. A channel that the other side announced is open at once. */
  start(path: Path, origin: "local" | "remote"): void {
    if (this.#path !== undefined || this.state !== "connecting") return;
    this.#path = path;
    const { settings, peer } = this;
    if (origin === "remote") {
      this.state = "open";
      this.#transmit({ kind: "acknowledge" });
      peer.post(() => this.state === "open" && this.listener?.opened());
      return;
    }
    if (!settings.negotiated) this.#transmit({ kind: "open", settings });
    if (settings.negotiated || !peer.stack.awaitsAcknowledgement) peer.post(() => this.#open());
  }

  /** Returns false if the message has to wait in the buffer. */
  send(message: Message): boolean {
    this.counts.messagesSent++;
    this.counts.bytesSent += message.bytes.length;
    return this.#enqueue(message);
  }

  /** Closes it, after what has been sent. */
  close(): void {
    if (this.state === "closing" || this.state === "closed") return;
    this.state = "closing";
    if (this.#path === undefined) this.end();
    else this.#enqueue({ kind: "close" });
  }

  /** Closes this end at once. */
  end(): void {
    if (this.state === "closed") return;
    this.state = "closed";
    this.peer.forget(this);
    this.peer.post(() => this.listener?.closed());
  }

  /** Takes what the other end sent, as an event of this machine. */
  receive(chunk: Chunk): void {
    if (chunk.kind === "close") {
      const isUnasked = this.state !== "closing";
      this.close();
      if (isUnasked) this.listener?.closing?.();
      this.end();
      return;
    }
    this.#open();
    if ("bytes" in chunk && this.state === "open") {
      this.counts.messagesReceived++;
      this.counts.bytesReceived += chunk.bytes.length;
      chunk.noteRead?.();
      this.listener?.message(chunk.kind === "text" ? chunk.bytes.toString() : chunk.bytes);
    }
  }

  #open(): void {
    if (this.state !== "connecting") return;
    this.state = "open";
    this.listener?.opened();
  }

  #enqueue(chunk: Chunk): boolean {
    if (this.#buffer.length === 0 && this.#mayTransmit()) {
      this.#transmit(chunk);
      return true;
    }
    this.#buffer.push({ chunk, sentAtMs: this.peer.adapter.machine.nowMs });
    this.bufferedBytes += sizeOf(chunk);
    return false;
  }

  /** Congestion control holds back the messages of every kind of channel. If it does, this arranges the next try. */
  #mayTransmit(): boolean {
    if (this.#bytesInFlight >= WINDOW_BYTES) return false;
    const { route } = this.#path as Path;
    const { machine } = route.from;
    if (this.#turn === "awaited") return false;
    const readyAtMs = this.#turn === "come" ? machine.world.nowMs : route.readyAtMs;
    this.#turn = readyAtMs > machine.world.nowMs ? "awaited" : "none";
    if (this.#turn === "none") return true;
    machine.schedule(() => {
      this.#turn = "come";
      this.#drain();
    }, readyAtMs);
    return false;
  }

  /** Whether a message has waited for a limited route beyond its lifetime. */
  #hasExpired(chunk: Chunk, sentAtMs: number): boolean {
    const { route } = this.#path as Path;
    const lifeMs = this.settings.maxPacketLifeTime;
    return route.isLimited && "bytes" in chunk && lifeMs !== null && route.from.machine.nowMs > sentAtMs + lifeMs;
  }

  #transmit(chunk: Chunk): void {
    const path = this.#path as Path;
    const { settings } = this;
    const number = this.#sentCount++;
    const payload = "bytes" in chunk ? chunk.bytes : undefined;
    const size = sizeOf(chunk);
    this.#bytesInFlight += size;
    const settle = (arrived: Chunk | null, packet?: SentPacket): void => {
      if ("bytes" in chunk) chunk.noteRead = () => path.route.noteRead(packet);
      this.#land(size);
      this.#sort(number, arrived);
    };
    if (payload === undefined || (settings.maxRetransmits === null && settings.maxPacketLifeTime === null))
      path.sendReliably(payload, (packet) => settle(chunk, packet));
    else {
      const skip = (): void => path.sendReliably(undefined, () => settle(null));
      path.sendWithin(settings, payload, (packet) => settle(chunk, packet), skip);
    }
  }

  /** Makes room in the window. */
  #land(size: number): void {
    this.#bytesInFlight -= size;
    if (this.#buffer.length > 0) this.peer.post(() => this.#drain());
  }

  #drain(): void {
    const before = this.bufferedBytes;
    for (let next = this.#buffer[0]; next !== undefined && !this.peer.isClosed; next = this.#buffer[0]) {
      const { chunk, sentAtMs } = next;
      const hasExpired = this.#hasExpired(chunk, sentAtMs);
      if (!hasExpired && !this.#mayTransmit()) break;
      this.#buffer.shift();
      this.bufferedBytes -= sizeOf(chunk);
      if (!hasExpired) this.#transmit(chunk);
    }
    if (this.bufferedBytes < before) this.listener?.drained(before - this.bufferedBytes);
  }

  /** Hands over each chunk whose turn has come. An unordered message waits only for the channel's announcement. */
  #sort(number: number, chunk: Chunk | null): void {
    const { settings } = this;
    if (number !== this.#awaited) {
      const mayOvertake = !settings.ordered && (settings.negotiated || this.#awaited > 0);
      const overtakes = mayOvertake && chunk !== null && "bytes" in chunk;
      if (overtakes) this.#handOver(chunk);
      this.#early.set(number, overtakes ? null : chunk);
      return;
    }
    for (let next: Chunk | null | undefined = chunk; next !== undefined; next = this.#early.get(this.#awaited)) {
      this.#early.delete(this.#awaited++);
      if (next !== null) this.#handOver(next);
    }
  }

  #handOver(chunk: Chunk): void {
    this.peer.other?.receive(this.id as number, chunk);
  }
}

function sizeOf(chunk: Chunk): number {
  return "bytes" in chunk ? chunk.bytes.length : 0;
}
