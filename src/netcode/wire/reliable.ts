import { type BitReader, type BitWriter, MalformedError } from "../../schema/bits.js";

/** The largest event or command. */
export const MAX_MESSAGE_BYTES = 16 * 1024;
/** A packet repeats unacknowledged messages, oldest first, until it has this much of them. */
export const REPEAT_BYTES = 8 * 1024;
/** The most bytes of commands that may wait for the server. */
const MAX_COMMAND_BYTES = 1024 * 1024;
/** The most bytes of events that may wait for a client, which is many minutes of a busy game's. */
export const MAX_QUEUED_BYTES = 8 * 1024 * 1024;
/** The highest message number. No match reaches it, and it is far enough below 2^53 that counting stays exact. */
const MAX_MESSAGE_NUMBER = 2 ** 48;

/**
 * Messages that arrive once and in order, over packets that need not. It belongs to a player and not to a
 * connection, so it carries on after a reconnect.
 */
export class ReliableChannel {
  /** Messages that the other end gave up on before they got here. */
  missed = 0;
  /** Set when it gives up on messages. Whoever deals with that clears it. */
  hasOverflowed = false;
  /** The number of the first message that the last `accept` could bring. */
  acceptedFrom = 0;
  readonly #outgoing: Uint8Array[] = [];
  #outgoingBytes = 0;
  #firstOutgoing = 0;
  #nextIncoming = 0;
  /** What the last `read` found, for `accept`. */
  readonly #offer = { acknowledged: 0, missed: 0, next: 0 };

  /** Whether it has no room for one more command. */
  get isFull(): boolean {
    return this.#outgoingBytes + MAX_MESSAGE_BYTES > MAX_COMMAND_BYTES;
  }

  /** How many messages it has ever been given. */
  get sent(): number {
    return this.#firstOutgoing + this.#outgoing.length;
  }

  /** How many messages the other end has acknowledged. */
  get acknowledged(): number {
    return this.#firstOutgoing;
  }

  /** How many messages are not yet acknowledged. */
  get unacknowledged(): number {
    return this.#outgoing.length;
  }

  /** The size of those messages. */
  get unacknowledgedBytes(): number {
    return this.#outgoingBytes;
  }

  /** Queues a message, which must not change afterwards. */
  send(message: Uint8Array): void {
    // Giving up on many at once keeps this cheap for a player who stays away.
    if (this.#outgoingBytes + message.length > MAX_QUEUED_BYTES) {
      this.#forget(Math.ceil(this.#outgoing.length / 4));
      this.hasOverflowed = true;
    }
    this.#outgoing.push(message);
    this.#outgoingBytes += message.length;
  }

  /** Writes the acknowledgement, and up to about `limitBytes` of the messages that the other end may still lack. */
  write(w: BitWriter, limitBytes = REPEAT_BYTES): void {
    w.varint(this.#nextIncoming);
    let count = 0;
    for (let size = 0; count < this.#outgoing.length && size < limitBytes; count++) {
      size += (this.#outgoing[count] as Uint8Array).length + 2;
    }
    w.varint(count);
    if (count === 0) return;
    w.varint(this.#firstOutgoing);
    for (let index = 0; index < count; index++) {
      const message = this.#outgoing[index] as Uint8Array;
      w.varint(message.length);
      w.align();
      w.bytes(message);
    }
  }

  /**
   * Reads what `write` wrote. Adds at most `room` new messages to `into`, as views of the packet; the rest come again.
   * Nothing counts until `accept`, so a packet that turns out bad further on costs no message.
   */
  read(r: BitReader, into: Uint8Array[], room: number): void {
    const acknowledged = r.varint() - this.#firstOutgoing;
    if (acknowledged > this.#outgoing.length) throw new MalformedError("it acknowledges a message that was never sent");
    const offer = this.#offer;
    offer.acknowledged = acknowledged;
    offer.missed = 0;
    offer.next = this.#nextIncoming;
    const count = r.varint();
    if (count === 0) return;
    const first = r.varint();
    if (first > MAX_MESSAGE_NUMBER) throw new MalformedError("a message's number is out of range");
    let next = Math.max(first, this.#nextIncoming);
    for (let index = 0; index < count; index++) {
      const size = r.varint();
      if (size === 0 || size > MAX_MESSAGE_BYTES) throw new MalformedError("a message has an impossible size");
      r.align();
      const message = r.bytes(size);
      if (first + index === next && into.length < room) {
        into.push(message);
        next++;
      }
    }
    offer.missed = Math.max(0, first - this.#nextIncoming);
    offer.next = next;
  }

  /** Takes the last `read` as received. */
  accept(): void {
    const { acknowledged, missed, next } = this.#offer;
    if (acknowledged > 0) this.#forget(acknowledged);
    this.missed += missed;
    this.acceptedFrom = this.#nextIncoming;
    this.#nextIncoming = next;
  }

  #forget(count: number): void {
    for (const message of this.#outgoing.splice(0, count)) this.#outgoingBytes -= message.length;
    this.#firstOutgoing += count;
  }
}
