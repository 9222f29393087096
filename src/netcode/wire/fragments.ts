import { type BitReader, BitWriter, MalformedError } from "../../schema/bits.js";
import { Kind, MAX_PACKET_BYTES, startPacket, type Wire } from "./protocol.js";

/** The payload of one fragment, which leaves room for the header and three varints. */
const PIECE_BYTES = MAX_PACKET_BYTES - 24;
/** Pieces of a few messages may interleave. Older ones are superseded anyway. */
const MAX_PARTIALS = 4;

const pieceWriter = /* @__PURE__ */ new BitWriter();

/** One connection's way of carrying messages that are larger than a packet. Losing a piece loses the message. */
export class Fragments {
  readonly #maxBytes: number;
  readonly #partials = new Map<number, { count: number; pieces: Map<number, Uint8Array> }>();
  #nextId = 0;

  constructor(maxIncomingBytes: number) {
    this.#maxBytes = maxIncomingBytes;
  }

  /** Sends a message as one packet if it fits, and otherwise in pieces. */
  send(wire: Wire, session: number, message: Uint8Array): void {
    if (message.length <= MAX_PACKET_BYTES) {
      wire.send(message);
      return;
    }
    const id = this.#nextId++;
    const count = Math.ceil(message.length / PIECE_BYTES);
    for (let index = 0; index < count; index++) {
      const w = startPacket(pieceWriter, Kind.fragment, session);
      w.varint(id);
      w.varint(count);
      w.varint(index);
      w.align();
      w.bytes(message.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES));
      wire.send(w.finish());
    }
  }

  /** Reads one piece, after its header. Returns the message if that completes it. */
  receive(r: BitReader): Uint8Array | undefined {
    const id = r.varint();
    const count = r.varint();
    const index = r.varint();
    r.align();
    const size = r.remainingBytes;
    const partial = this.#partials.get(id) ?? { count, pieces: new Map<number, Uint8Array>() };
    const isLast = index === count - 1;
    const sizeFits = isLast ? size <= PIECE_BYTES : size === PIECE_BYTES;
    const leastBytes = (count - 1) * PIECE_BYTES + (isLast ? size : 0);
    if (leastBytes > this.#maxBytes || index >= count || count !== partial.count || !sizeFits) {
      throw new MalformedError("a fragment does not fit its message");
    }
    partial.pieces.set(index, new Uint8Array(r.bytes(size)));
    this.#partials.set(id, partial);
    if (this.#partials.size > MAX_PARTIALS) this.#partials.delete(this.#partials.keys().next().value as number);
    if (partial.pieces.size < count) return undefined;

    this.#partials.delete(id);
    const message = new Uint8Array((count - 1) * PIECE_BYTES + (partial.pieces.get(count - 1) as Uint8Array).length);
    for (const [at, piece] of partial.pieces) message.set(piece, at * PIECE_BYTES);
    return message;
  }
}
