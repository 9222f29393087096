import { type BitReader, BitWriter, MalformedError } from "../../schema/bits.js";
import { MAX_RECEIPT_PARTS } from "./download.js";
import type { Flow } from "./flow.js";
import { PIECE_BYTES, writePiece } from "./fragments.js";
import { Kind, MAX_STATE_BYTES, startPacket, type Wire } from "./protocol.js";

/** A part is lost once a packet that was sent this much later has arrived, or half a round trip if that is more. */
const REORDER_MS = 25;
/** With nothing to send, it asks for a receipt ever less often, up to this. */
const LONGEST_PROBE_GAP_MS = 250;
const PROBE_BACKOFF = 1.2;
/** A stream is given no more parts while it holds this much. */
const MAX_BACKLOG_BYTES = 512 * 1024;
/** It gives up after sending each part this often on average, so that a client cannot draw parts for ever. */
const MAX_SENDS = 16;

const writer = /* @__PURE__ */ new BitWriter();

/** What a client says of the parts and probes that it has had. */
export interface Receipt {
  readonly serial: number;
  /** The client's last packet of inputs, which acknowledges all that it has read. */
  readonly sequence: number;
  readonly id: number;
  /** It has every part before `from`, and of those from there on the ones in `has`. */
  readonly from: number;
  readonly has: readonly number[];
}

export function readReceipt(r: BitReader): Receipt {
  const [serial, sequence, id, from, count] = [r.varint(), r.varint(), r.varint(), r.varint(), r.varint()];
  if (count > MAX_RECEIPT_PARTS) throw new MalformedError("a receipt lists too many parts");
  const has: number[] = [];
  for (let index = 0; index < count; index++) if (r.bool()) has.push(from + index);
  return { serial, sequence, id, from, has };
}

/** Sends a part with no bytes, which asks the client for a receipt. */
export function sendProbe(wire: Wire, session: number, flow: Flow, nowMs: number): void {
  startPacket(writer, Kind.part, session).varint(flow.send(0, nowMs));
  wire.send(writer.finish());
}

/** One large packet on its way to a client, in parts that are sent again only when they are lost. */
export class Transfer {
  readonly id: number;
  readonly startedAtMs: number;
  /** Set once every part has arrived: the client's packet of inputs that followed. */
  finishedAtSequence: number | undefined;
  readonly #packet: Uint8Array;
  readonly #wire: Wire;
  readonly #session: number;
  readonly #flow: Flow;
  readonly #arrived: Uint8Array;
  /** The parts that are on their way, oldest first, with when they were sent. */
  readonly #out = new Map<number, number>();
  readonly #lost = new Set<number>();
  #firstMissing = 0;
  #next = 0;
  #sends = 0;
  #probeGapMs = 0;

  constructor(id: number, packet: Uint8Array, link: { wire: Wire; session: number; flow: Flow }, nowMs: number) {
    this.id = id;
    this.startedAtMs = nowMs;
    this.#packet = packet;
    this.#wire = link.wire;
    this.#session = link.session;
    this.#flow = link.flow;
    this.#arrived = new Uint8Array(Math.ceil(packet.length / PIECE_BYTES));
  }

  get hasResent(): boolean {
    return this.#sends > this.#next;
  }

  get hasFailed(): boolean {
    return this.#sends > MAX_SENDS * (this.#arrived.length + 1);
  }

  get #reorderMs(): number {
    return Math.max(REORDER_MS, this.#flow.baseRttMs / 2);
  }

  /** Sends what the link has room for, or else now and then a probe. */
  pump(nowMs: number): void {
    const flow = this.#flow;
    if (this.finishedAtSequence !== undefined) return;
    while (flow.hasBulkRoom && this.#wire.backlogBytes < MAX_BACKLOG_BYTES) {
      const [index = this.#next] = this.#lost;
      if (index >= Math.min(this.#arrived.length, this.#firstMissing + MAX_RECEIPT_PARTS)) break;
      if (!this.#lost.delete(index)) this.#next++;
      startPacket(writer, Kind.part, this.#session).varint(flow.send(this.#sizeOf(index), nowMs));
      this.#wire.send(writePiece(writer, this.id, this.#packet, index));
      this.#out.set(index, nowMs);
      this.#sends++;
      this.#probeGapMs = this.#reorderMs;
    }
    if (nowMs - flow.sentAtMs < this.#probeGapMs) return;
    this.#probeGapMs = Math.min(LONGEST_PROBE_GAP_MS, PROBE_BACKOFF * Math.max(REORDER_MS, this.#probeGapMs));
    sendProbe(this.#wire, this.#session, flow, nowMs);
  }

  receive(receipt: Receipt, nowMs: number): void {
    let bytes = 0;
    const arrive = (index: number): void => {
      if (index >= this.#next || this.#arrived[index] === 1) return;
      this.#arrived[index] = 1;
      this.#out.delete(index);
      this.#lost.delete(index);
      bytes += this.#sizeOf(index);
    };
    if (receipt.id === this.id) {
      for (let index = this.#firstMissing; index < Math.min(receipt.from, this.#next); index++) arrive(index);
      for (const index of receipt.has) arrive(index);
      while (this.#arrived[this.#firstMissing] === 1) this.#firstMissing++;
      if (this.#firstMissing === this.#arrived.length) this.finishedAtSequence ??= receipt.sequence;
    }
    const sentAtMs = this.#flow.acknowledge(receipt.serial, bytes, nowMs) ?? Number.NEGATIVE_INFINITY;
    for (const [index, atMs] of this.#out) {
      if (sentAtMs - atMs < this.#reorderMs) break;
      this.#out.delete(index);
      this.#lost.add(index);
    }
  }

  #sizeOf(index: number): number {
    return Math.min(PIECE_BYTES, this.#packet.length - index * PIECE_BYTES);
  }
}

/** Throws if a client would refuse a state of this size. */
export function checkStateBytes(bytes: number): void {
  if (bytes <= MAX_STATE_BYTES) return;
  throw new RangeError(
    `The state takes ${bytes} bytes, and the limit is ${MAX_STATE_BYTES}. ` +
      "Keep a seed in the state and declare the large data as derived.",
  );
}
