// TCP as a program sees it: bytes in order but in any pieces, back-pressure, half-close and resets.
import type { MachineTimer } from "../core/machine.js";
import type { Route, SentPacket } from "./route.js";
import { SendBuffer } from "./send-buffer.js";

/** The bytes that may be on their way or unread in one direction. Beyond that a writer must wait. */
const WINDOW_BYTES = 512 * 1024;
/** The bytes that may wait for a limited route before a writer must wait: about a socket's send buffer on a slow link. */
const SEND_BUFFER_BYTES = 64 * 1024;
/** The most that one read gives, as in Node. */
const MAX_READ_BYTES = 64 * 1024;
/** The share of reads that end at a random byte, in the middle of what was written. */
const SPLIT_SHARE = 1 / 32;

/** Why a connection failed. */
export type ConnectionFailure = "ECONNREFUSED" | "ECONNRESET" | "ENOTFOUND";

/** Each runs as an event of the connection's machine. */
export interface ConnectionListener {
  /** The connection is open. On the dialling side it is called once the handshake has come back. */
  opened(): void;
  /** The receiver may keep `bytes`. */
  data(bytes: Buffer): void;
  /** The other side will send no more. This side may still write. */
  ended(): void;
  /** There is room again, after `write` returned false. */
  drained(): void;
  /** The connection is over, and is closed. */
  failed(code: ConnectionFailure): void;
}

interface Segment {
  readonly sentAtMs: number;
  readonly atMs: number;
  readonly content: Buffer | "open" | "end" | ConnectionFailure;
  readonly packet?: SentPacket | undefined;
  next: Segment | undefined;
}

/** One end of a connection. */
export class Connection {
  listener: ConnectionListener | undefined;
  readonly localPort: number;
  readonly remotePort: number;
  isClosed = false;
  /** Called once, when this end is closed. */
  onClosed: (() => void) | undefined;
  readonly #out: Route;
  readonly #random: () => number;
  readonly #reader: MachineTimer;
  /** Only on a limited route. */
  readonly #unsent: SendBuffer | undefined;
  #peer: Connection | undefined;
  /** What has been sent to this end and is not yet read, as a linked list. */
  #first: Segment | undefined;
  #last: Segment | undefined;
  #unreadBytes = 0;
  #isOpen = false;
  #isPaused = false;
  #hasEnded = false;
  #awaitsDrain = false;

  /** `out` leads to the other end. `random` decides where reads are split. */
  constructor(out: Route, localPort: number, remotePort: number, random: () => number) {
    this.#out = out;
    this.localPort = localPort;
    this.remotePort = remotePort;
    this.#random = random;
    this.#reader = out.from.machine.timer(() => this.#read());
    this.#unsent = out.isLimited ? new SendBuffer(out, () => this.#drain()) : undefined;
  }

  get localAddress(): string {
    return this.#out.from.address;
  }

  get remoteAddress(): string {
    return this.#out.to.address;
  }

  /** Answers a dial that has just reached this end. Each end opens when the other's part of the handshake arrives. */
  accept(dialler: Connection): void {
    this.#peer = dialler;
    dialler.#peer = this;
    this.#send("open");
  }

  /** Fails this end at a true time, whatever is still on its way to it. */
  fail(code: ConnectionFailure, atMs: number): void {
    this.#first = this.#last = undefined;
    this.#isPaused = false;
    this.#unsent?.clear();
    if (this.#peer !== undefined) this.#peer.#unsent?.clear();
    this.#receive({ sentAtMs: atMs, atMs, content: code, next: undefined });
  }

  /** Sends a copy of the bytes, once the connection is open. Returns false if the writer should wait for `drained`. */
  write(bytes: Uint8Array): boolean {
    const peer = this.#peer;
    if (peer === undefined || this.#hasEnded) return true;
    for (let start = 0; start < bytes.length; start += MAX_READ_BYTES)
      this.#send(Buffer.from(bytes.length <= MAX_READ_BYTES ? bytes : bytes.subarray(start, start + MAX_READ_BYTES)));
    this.#awaitsDrain = this.#isBackedUp(1);
    return !this.#awaitsDrain;
  }

  /** Says that this end will send no more. It can still read. */
  end(): void {
    if (!this.#hasEnded) this.#send("end");
    this.#hasEnded = true;
  }

  /** Closes both directions. What was written still arrives, and what the other end sends from now on resets it. */
  close(): void {
    if (this.isClosed) return;
    if (this.#unreadBytes > 0) this.#sendReset(Math.max(this.#first?.atMs ?? 0, this.#out.from.machine.nowMs));
    else this.end();
    this.#release();
  }

  /** Closes both directions, and fails the other end. */
  reset(): void {
    if (this.isClosed) return;
    this.#unsent?.clear();
    this.#send("ECONNRESET");
    this.#release();
  }

  /** Stops reading, so that the other end's writes back up. */
  pause(): void {
    this.#isPaused = true;
  }

  resume(): void {
    if (!this.#isPaused) return;
    this.#isPaused = false;
    this.#arm();
  }

  #release(): void {
    this.isClosed = this.#hasEnded = true;
    this.#first = this.#last = undefined;
    this.#unreadBytes = 0;
    this.#reader.cancel();
    this.onClosed?.();
  }

  /** Ends this direction, and answers with a reset when the other end's data gets here at `atMs`. */
  #sendReset(atMs: number): void {
    if (atMs > this.#out.from.machine.nowMs) this.end();
    this.#out.from.machine.world.event(() => this.#send("ECONNRESET")).at(atMs);
  }

  #send(content: Segment["content"]): void {
    const peer = this.#peer;
    if (peer === undefined) return;
    const out = this.#out;
    const isData = typeof content !== "string";
    const unsent = this.#unsent;
    const byteLength = isData ? content.length : 0;
    const sentAtMs = out.from.machine.nowMs;
    const unqueuedAtMs = out.unqueuedArrivalMs(byteLength);
    const waitMs = unsent === undefined ? 0 : out.forecastWaitMs(unsent.byteLength + byteLength);
    const atMs = Math.max(unqueuedAtMs + waitMs, peer.#last?.atMs ?? 0);
    const packet = isData ? out.noteSent(content, Number.isFinite(atMs) ? atMs : null, this) : undefined;
    const segment = { sentAtMs, atMs, content, packet, next: undefined };
    if (unsent === undefined) peer.#expect(segment);
    else {
      const writtenAtMs = out.from.machine.world.nowMs;
      unsent.add(byteLength, (passesAtMs) =>
        peer.#expect({ ...segment, atMs: Math.max(unqueuedAtMs + (passesAtMs - writtenAtMs), peer.#last?.atMs ?? 0) }),
      );
    }
  }

  /** Takes a segment that has set off towards this end. */
  #expect(segment: Segment): void {
    const { content } = segment;
    if (!this.isClosed) this.#receive(segment);
    else if (typeof content !== "string" || content === "open") this.#sendReset(segment.atMs);
  }

  /** Whether more than this share of the other end's window, or of the send buffer, is taken. */
  #isBackedUp(share: number): boolean {
    const unreadBytes = (this.#peer as Connection).#unreadBytes;
    return unreadBytes > share * WINDOW_BYTES || (this.#unsent?.byteLength ?? 0) > share * SEND_BUFFER_BYTES;
  }

  #receive(segment: Segment): void {
    if (typeof segment.content !== "string") this.#unreadBytes += segment.content.length;
    if (this.#last === undefined) this.#first = segment;
    else this.#last.next = segment;
    this.#last = segment;
    if (this.#first === segment) this.#arm();
  }

  #arm(): void {
    if (this.#first !== undefined && !this.isClosed) this.#reader.at(this.#first.atMs);
  }

  #shift(): void {
    this.#first = this.#first?.next;
    if (this.#first === undefined) this.#last = undefined;
  }

  #read(): void {
    const segment = this.#first;
    if (segment === undefined) return;
    const { content } = segment;
    const { cutUntilMs, to } = this.#out.reverse;
    if (to.machine.nowMs < cutUntilMs) {
      this.#reader.at(cutUntilMs);
      return;
    }
    if (typeof content !== "string") {
      if (!this.#isPaused) this.#readData(segment, to.machine.nowMs);
      return;
    }
    this.#shift();
    this.#arm();
    if (content === "end") this.listener?.ended();
    else if (content === "open") this.#open();
    else {
      this.#unsent?.clear();
      this.#release();
      this.listener?.failed(content);
    }
  }

  /** The dialler opens first, and its answer opens the other end. */
  #open(): void {
    const peer = this.#peer as Connection;
    if (!peer.#isOpen) this.#send("open");
    this.#isOpen = true;
    this.listener?.opened();
  }

  /** Reads all the data that has arrived as one piece, and now and then only the beginning of it. */
  #readData(first: Segment, nowMs: number): void {
    const route = this.#out.reverse;
    const pieces: Buffer[] = [];
    let length = 0;
    for (let segment = this.#first; segment !== undefined && segment.atMs <= nowMs; segment = this.#first) {
      const { content } = segment;
      if (typeof content === "string" || length + content.length > MAX_READ_BYTES) break;
      if (!Number.isNaN(segment.sentAtMs))
        route.noteArrived(Math.max(segment.atMs, route.cutUntilMs) - segment.sentAtMs);
      route.noteRead(segment.packet);
      pieces.push(content);
      length += content.length;
      this.#shift();
    }
    let bytes = pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces, length);
    if (length > 1 && this.#random() < SPLIT_SHARE) {
      const cut = 1 + Math.floor(this.#random() * (length - 1));
      // The rest has no sending time, since its arrival has been counted.
      this.#first = { sentAtMs: Number.NaN, atMs: first.atMs, content: bytes.subarray(cut), next: this.#first };
      this.#last ??= this.#first;
      bytes = bytes.subarray(0, cut);
    }
    this.#unreadBytes -= bytes.length;
    this.#arm();
    (this.#peer as Connection).#drain();
    this.listener?.data(bytes);
  }

  #drain(): void {
    if (!this.#awaitsDrain || this.#isBackedUp(1 / 2)) return;
    this.#awaitsDrain = false;
    this.#out.from.machine.schedule(() => this.isClosed || this.listener?.drained());
  }
}
