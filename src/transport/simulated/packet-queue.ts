// Packets in flight, held without allocating once traffic is steady.

/** Past this, a pool starts afresh, since most of what it holds is of lengths that are no longer sent. */
const MAX_POOLED_BYTES = 1 << 20;
/** About what a packet costs beyond its bytes, so that tiny ones count towards the bound. */
export const PACKET_OVERHEAD_BYTES = 128;

/** Most packets are shorter than this. Their free lists are kept in an array, which is faster than a map. */
const SHORT_BYTES = 256;
/** Below this size, copying in a loop is faster than calling out of the compiled code. */
const LOOPED_BYTES = 48;

/** A copy of some bytes on their way, and its place in a queue. */
export class Packet {
  sentAtMs = 0;
  arrivesAtMs = 0;
  /** When it has passed the bottleneck, and how long it travels from there. */
  passesAtMs = 0;
  flightMs = 0;
  previous: Packet | null = null;
  next: Packet | null = null;

  constructor(
    readonly bytes: Uint8Array,
    readonly freeList: FreeList,
  ) {}
}

/** The spare packets of one length, chained through `next`. */
interface FreeList {
  top: Packet | null;
}

/** Spare packets by exact length: handing over part of a larger buffer would allocate a view each time. */
export class PacketPool {
  readonly #freeLists = new Map<number, FreeList>();
  readonly #shortFreeLists = new Array<FreeList | undefined>(SHORT_BYTES).fill(undefined);
  #pooledBytes = 0;

  copyOf(bytes: Uint8Array): Packet {
    const { length } = bytes;
    let freeList = length < SHORT_BYTES ? this.#shortFreeLists[length] : this.#freeLists.get(length);
    if (freeList === undefined) {
      freeList = { top: null };
      if (length < SHORT_BYTES) this.#shortFreeLists[length] = freeList;
      else this.#freeLists.set(length, freeList);
    }
    const packet = freeList.top ?? new Packet(new Uint8Array(bytes.length), freeList);
    if (packet === freeList.top) {
      freeList.top = packet.next;
      this.#pooledBytes -= bytes.length + PACKET_OVERHEAD_BYTES;
    }
    const copy = packet.bytes;
    if (length < LOOPED_BYTES) for (let index = 0; index < length; index++) copy[index] = bytes[index] as number;
    else copy.set(bytes);
    return packet;
  }

  release(packet: Packet): void {
    const cost = packet.bytes.length + PACKET_OVERHEAD_BYTES;
    if (this.#pooledBytes + cost > MAX_POOLED_BYTES) {
      this.#freeLists.clear();
      this.#shortFreeLists.fill(undefined);
      this.#pooledBytes = 0;
      return;
    }
    this.#pooledBytes += cost;
    packet.next = packet.freeList.top;
    packet.freeList.top = packet;
  }
}

/** Packets in order of arrival, and in order of insertion where that is equal. */
export class PacketQueue {
  first: Packet | null = null;
  last: Packet | null = null;
  length = 0;

  /** Searches from the back, where a new packet nearly always belongs. */
  insert(packet: Packet): void {
    let before = this.last;
    while (before !== null && before.arrivesAtMs > packet.arrivesAtMs) before = before.previous;
    const after = before === null ? this.first : before.next;
    packet.previous = before;
    packet.next = after;
    if (before === null) this.first = packet;
    else before.next = packet;
    if (after === null) this.last = packet;
    else after.previous = packet;
    this.length++;
  }

  /** Removes the first packet. The queue must have one. */
  shift(): Packet {
    const packet = this.first as Packet;
    this.first = packet.next;
    if (this.first === null) this.last = null;
    else this.first.previous = null;
    this.length--;
    return packet;
  }
}
