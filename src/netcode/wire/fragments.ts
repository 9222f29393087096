import { type BitReader, BitWriter, MalformedError } from "../../schema/bits.js";
import { Kind, MAX_PACKET_BYTES, startPacket, type Wire } from "./protocol.js";

/** The payload of one piece. With its header it stays under 1,156 bytes, above which a data channel takes two UDP datagrams. */
export const PIECE_BYTES = 1132;
/** Pieces of a few messages may interleave. Older ones are superseded anyway. */
const MAX_PARTIALS = 4;

const pieceWriter = /* @__PURE__ */ new BitWriter();

interface Piece {
  readonly id: number;
  readonly count: number;
  readonly index: number;
  readonly bytes: Uint8Array;
}

/** Ends a packet with one piece of a message, and returns it. */
export function writePiece(w: BitWriter, id: number, message: Uint8Array, index: number): Uint8Array {
  w.varint(id);
  w.varint(Math.ceil(message.length / PIECE_BYTES));
  w.varint(index);
  w.bytes(message.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES));
  return w.finish();
}

/** Reads a piece of a message of at most `maxBytes`. */
export function readPiece(r: BitReader, maxBytes: number): Piece {
  const [id, count, index] = [r.varint(), r.varint(), r.varint()];
  const size = r.remainingBytes;
  const isLast = index === count - 1;
  const sizeFits = isLast ? size <= PIECE_BYTES : size === PIECE_BYTES;
  if ((count - 1) * PIECE_BYTES + (isLast ? size : 0) > maxBytes || index >= count || !sizeFits) throw misfit();
  return { id, count, index, bytes: new Uint8Array(r.bytes(size)) };
}

const misfit = (): Error => new MalformedError("a fragment does not fit its message");

/** The pieces of one message that have arrived. */
export class Assembly {
  readonly pieces = new Map<number, Uint8Array>();

  constructor(readonly count: number) {}

  /** Returns the message if this completes it. */
  add({ count, index, bytes }: Piece): Uint8Array | undefined {
    if (count !== this.count) throw misfit();
    const { pieces } = this;
    if (pieces.set(index, bytes).size < count) return undefined;
    const message = new Uint8Array((count - 1) * PIECE_BYTES + (pieces.get(count - 1) as Uint8Array).length);
    for (const [at, piece] of pieces) message.set(piece, at * PIECE_BYTES);
    return message;
  }
}

/** One connection's way of carrying messages that are a little larger than a packet. Losing a piece loses the message. */
export class Fragments {
  readonly #maxBytes: number;
  readonly #partials = new Map<number, Assembly>();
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
    for (let index = 0; index * PIECE_BYTES < message.length; index++)
      wire.send(writePiece(startPacket(pieceWriter, Kind.fragment, session), id, message, index));
  }

  /** Reads one piece, after its header. Returns the message if that completes it. */
  receive(r: BitReader): Uint8Array | undefined {
    const piece = readPiece(r, this.#maxBytes);
    const partials = this.#partials;
    const partial = partials.get(piece.id) ?? new Assembly(piece.count);
    const message = partial.add(piece);
    if (message !== undefined) partials.delete(piece.id);
    else if (partials.set(piece.id, partial).size > MAX_PARTIALS)
      partials.delete(partials.keys().next().value as number);
    return message;
  }
}
