// One direction of a simulated link: what happens to a packet from `send` to the other end's `onPacket`.

import type { Clock, Timer } from "../../kit/clock.js";
import type { MachineClock } from "../../kit/machine-clock.js";
import { requireDuration } from "../../kit/require-number.js";
import { type Link, MAX_DATAGRAM_BYTES } from "../link.js";
import type { Bandwidth, Bottleneck, Direction } from "./bottleneck.js";
import type { PacketFaults, Stalls } from "./faults.js";
import type { Network } from "./network.js";
import { PACKET_OVERHEAD_BYTES, type Packet, PacketPool, PacketQueue } from "./packet-queue.js";

/** The datagrams kept for a paused machine: about a default socket buffer. Later ones are lost. */
export const MAX_HELD_DATAGRAMS = 256;
/** The memory that one direction may hold. Past it a datagram is lost, and a stream breaks. */
export const MAX_IN_FLIGHT_BYTES = 32 << 20;

/** What one direction has carried. */
export interface LinkStats {
  /** Packets sent, whatever became of them. */
  packets: number;
  /** The bytes of those packets. */
  bytes: number;
  /** Datagrams lost to chance, a cut, the filter or a full buffer. */
  lost: number;
  /** Datagrams of which a second copy was made. */
  duplicated: number;
  /** Datagrams dropped for their size. These are not in `lost`. */
  oversized: number;
  /** Datagrams dropped because the queue of a limited rate was full. These are not in `lost`. */
  overflowed: number;
}

/** Scripts a fault for one packet, on top of the network's own. Its argument is only valid during the call. */
export type PacketFilter = (packet: {
  readonly direction: Direction;
  /** Counts from 0 in each direction. */
  readonly index: number;
  readonly timeMs: number;
  readonly bytes: Uint8Array;
}) => "drop" | "duplicate" | { delayMs: number } | undefined;

/** Told of each copy of a packet as it is delivered, or as it is dropped, when `arrivesAtMs` is null. */
export type FateListener = (
  direction: Direction,
  sentAtMs: number,
  arrivesAtMs: number | null,
  byteLength: number,
  hasOverflowed: boolean,
  bytes: Uint8Array,
) => void;

/** What the two directions of a link have in common. */
export interface Medium {
  readonly clock: Clock;
  readonly isStream: boolean;
  readonly stalls: Stalls;
  readonly hooks: { readonly filter: PacketFilter | null; readonly onFate: FateListener | null };
}

/** One end of a simulated link. */
export class SimulatedEnd implements Link {
  onPacket: ((packet: Uint8Array) => void) | null = null;
  onClose: (() => void) | null = null;
  isClosed = false;

  constructor(private readonly outgoing: () => SimulatedPath) {}

  get backlogBytes(): number {
    return this.outgoing().backlogBytes;
  }

  send(packet: Uint8Array): void {
    if (!this.isClosed) this.outgoing().send(packet);
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.outgoing().sendClose();
  }

  /** Ends the connection for a reason other than this end's own `close`. */
  hangUp(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.onClose?.();
  }
}

/** The end that a path delivers to, and the machine that it runs on. */
export interface Receiver {
  readonly end: SimulatedEnd;
  readonly machine: MachineClock | undefined;
}

const NO_BYTES = /* @__PURE__ */ new Uint8Array(0);
/** All paths share one pool, so that a new link starts with spare packets and the last one used is used next. */
const pool = /* @__PURE__ */ new PacketPool();

/** Carries packets one way. */
export class SimulatedPath {
  readonly stats: LinkStats = { packets: 0, bytes: 0, lost: 0, duplicated: 0, oversized: 0, overflowed: 0 };
  readonly #inFlight = new PacketQueue();
  /** The packets that have arrived and wait for a paused machine. */
  readonly #held = new PacketQueue();
  readonly #arrivalTimer: Timer;
  readonly #wakeTimer: Timer | undefined;
  readonly #filtered: { direction: Direction; index: number; timeMs: number; bytes: Uint8Array };
  /** Stands in the queue for the close, so that it keeps its place behind the data. */
  #closeMarker: Packet | null = null;
  #queuedBytes = 0;
  #maxDatagramBytes = MAX_DATAGRAM_BYTES;
  #lastArrivalMs = Number.NEGATIVE_INFINITY;
  #cutUntilMs = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly direction: Direction,
    private readonly medium: Medium,
    private readonly faults: PacketFaults,
    private readonly bottleneck: Bottleneck,
    private readonly receiver: Receiver,
    private readonly onOverflow: () => void,
  ) {
    this.#arrivalTimer = medium.clock.timer(() => this.#arrive());
    this.#wakeTimer = receiver.machine?.timer(() => this.#wake());
    this.#filtered = { direction, index: 0, timeMs: 0, bytes: NO_BYTES };
  }

  get backlogBytes(): number {
    return this.medium.isStream ? this.#queuedBytes : 0;
  }

  configure(network: Network): void {
    const { bandwidth } = this.bottleneck;
    this.faults.configure(network);
    this.bottleneck.configure(network);
    this.#maxDatagramBytes = network.maxDatagramBytes ?? MAX_DATAGRAM_BYTES;
    // A new link leaves alone what the client's earlier links have in the queue.
    if (this.stats.packets > 0) this.#requeue(bandwidth);
  }

  send(bytes: Uint8Array): void {
    if (this.#closeMarker !== null) return;
    const { bottleneck, faults, medium, stats } = this;
    const nowMs = medium.clock.now();
    const index = stats.packets++;
    stats.bytes += bytes.length;
    faults.draw(nowMs);
    const script = medium.hooks.filter === null ? undefined : this.#consult(medium.hooks.filter, index, nowMs, bytes);
    const extraMs = typeof script === "object" ? script.delayMs : 0;
    const isLost = faults.isLost || script === "drop";
    const queued = this.#inFlight.length + this.#held.length;
    const isFull = this.#queuedBytes + bytes.length + queued * PACKET_OVERHEAD_BYTES > MAX_IN_FLIGHT_BYTES;
    const departsAtMs = medium.stalls.departureMs(nowMs);
    const { isLimited } = bottleneck.bandwidth;

    if (medium.isStream) {
      if (isFull) {
        this.onOverflow();
        this.#report(nowMs, null, bytes);
        return;
      }
      const passesAtMs = isLimited
        ? bottleneck.pass(Math.max(departsAtMs, this.#cutUntilMs), bytes.length)
        : departsAtMs;
      const lateMs = extraMs + (isLost ? faults.retransmitMs : 0);
      this.#lastArrivalMs = Math.max(this.#lastArrivalMs, passesAtMs + faults.delayMs + lateMs);
      this.#enqueue(bytes, nowMs, this.#lastArrivalMs, passesAtMs, faults.delayMs + lateMs);
      return;
    }

    const isOversized = bytes.length > this.#maxDatagramBytes;
    const isRefused = isOversized || isFull || nowMs < this.#cutUntilMs;
    let passesAtMs = departsAtMs;
    // Chance loses a datagram beyond the bottleneck, so a lost one has used its share of the rate.
    if (isLimited && !isRefused) {
      if (!bottleneck.hasRoom(departsAtMs, bytes.length)) {
        stats.overflowed++;
        this.#report(nowMs, null, bytes, true);
        return;
      }
      passesAtMs = bottleneck.pass(departsAtMs, bytes.length);
    }
    let arrivesAtMs = passesAtMs + faults.delayMs;
    if (!faults.mayReorder) arrivesAtMs = this.#lastArrivalMs = Math.max(this.#lastArrivalMs, arrivesAtMs);
    if (isRefused || isLost) {
      if (isOversized) stats.oversized++;
      else stats.lost++;
      this.#report(nowMs, null, bytes);
      return;
    }
    const flightMs = faults.delayMs + extraMs;
    this.#enqueue(bytes, nowMs, arrivesAtMs + extraMs, passesAtMs, flightMs);
    if (faults.isDuplicated || script === "duplicate") {
      stats.duplicated++;
      // Where order is not kept the copy trails, and so lands among newer packets: the harder case for a receiver.
      const trailMs = faults.mayReorder ? faults.delayMs / 2 : 0;
      this.#enqueue(bytes, nowMs, arrivesAtMs + extraMs + trailMs, passesAtMs, flightMs + trailMs);
    }
  }

  sendClose(): void {
    if (this.#closeMarker !== null) return;
    const nowMs = this.medium.clock.now();
    const arrivesAtMs = Math.max(nowMs + this.faults.oneWayMs, this.#inFlight.last?.arrivesAtMs ?? nowMs);
    this.#closeMarker = this.#enqueue(NO_BYTES, nowMs, arrivesAtMs, nowMs, this.faults.oneWayMs);
  }

  cut(durationMs: number): void {
    const untilMs = this.medium.clock.now() + durationMs;
    this.#cutUntilMs = durationMs === 0 ? untilMs : Math.max(this.#cutUntilMs, untilMs);
    if (this.medium.isStream && this.stats.packets > 0) this.#requeue(this.bottleneck.bandwidth);
    this.#arm();
  }

  /** Times afresh the packets that wait at the bottleneck, which were timed by `before`. */
  #requeue(before: Bandwidth): void {
    if (!before.isLimited) return;
    const { bottleneck, medium } = this;
    const nowMs = medium.clock.now();
    const packets: Packet[] = [];
    while (this.#inFlight.length > 0) packets.push(this.#inFlight.shift());
    packets.sort((a, b) => a.passesAtMs - b.passesAtMs);
    const resumesAtMs = medium.isStream ? Math.max(nowMs, this.#cutUntilMs) : nowMs;
    const keepsOrder = medium.isStream || !this.faults.mayReorder;
    let previousMs = nowMs;
    bottleneck.clear();
    this.#lastArrivalMs = nowMs;
    for (const packet of packets) {
      if (packet === this.#closeMarker) continue;
      if (packet.passesAtMs > nowMs) {
        // The first has partly passed, and a duplicate passes with its original.
        const leftBytes = Math.min(packet.bytes.length, before.bytesBetween(previousMs, packet.passesAtMs));
        previousMs = packet.passesAtMs;
        packet.passesAtMs = bottleneck.pass(resumesAtMs, leftBytes);
        packet.arrivesAtMs = Math.max(packet.passesAtMs + packet.flightMs, keepsOrder ? this.#lastArrivalMs : nowMs);
      }
      this.#lastArrivalMs = Math.max(this.#lastArrivalMs, packet.arrivesAtMs);
      this.#inFlight.insert(packet);
    }
    const marker = this.#closeMarker;
    if (marker !== null && packets.includes(marker)) {
      marker.arrivesAtMs = Math.max(marker.sentAtMs + marker.flightMs, this.#lastArrivalMs);
      this.#inFlight.insert(marker);
    }
    this.#arm();
  }

  #consult(filter: PacketFilter, index: number, nowMs: number, bytes: Uint8Array): ReturnType<PacketFilter> {
    const packet = this.#filtered;
    packet.index = index;
    packet.timeMs = nowMs;
    packet.bytes = bytes;
    const script = filter(packet);
    if (script === undefined || script === "drop" || script === "duplicate") return script;
    if (!Number.isFinite(script?.delayMs)) {
      throw new TypeError('filter must return "drop", "duplicate", { delayMs } with a finite delay, or undefined.');
    }
    requireDuration("delayMs", script.delayMs);
    return script;
  }

  #enqueue(bytes: Uint8Array, sentAtMs: number, arrivesAtMs: number, passesAtMs: number, flightMs: number): Packet {
    const packet = pool.copyOf(bytes);
    packet.sentAtMs = sentAtMs;
    packet.arrivesAtMs = arrivesAtMs;
    packet.passesAtMs = passesAtMs;
    packet.flightMs = flightMs;
    this.#queuedBytes += bytes.length;
    this.#inFlight.insert(packet);
    if (this.#inFlight.first === packet) this.#arm();
    return packet;
  }

  #dueAtMs(packet: Packet): number {
    return this.medium.isStream ? Math.max(packet.arrivesAtMs, this.#cutUntilMs) : packet.arrivesAtMs;
  }

  #arm(): void {
    if (this.#inFlight.first !== null) this.#arrivalTimer.at(this.#dueAtMs(this.#inFlight.first));
  }

  #arrive(): void {
    const nowMs = this.medium.clock.now();
    const queue = this.#inFlight;
    try {
      // Counting first leaves whatever a handler sends to a later firing, so this loop always ends.
      for (let left = queue.length; left > 0 && queue.first !== null && this.#dueAtMs(queue.first) <= nowMs; left--) {
        if (this.#held.length > 0 || this.receiver.machine?.isPaused) this.#hold(queue.shift());
        else this.#deliver(queue.shift());
      }
    } finally {
      this.#arm();
    }
  }

  #hold(packet: Packet): void {
    if (this.#held.length >= MAX_HELD_DATAGRAMS && !this.medium.isStream && packet !== this.#closeMarker) {
      this.stats.lost++;
      this.#queuedBytes -= packet.bytes.length;
      this.#report(packet.sentAtMs, null, packet.bytes);
      pool.release(packet);
      return;
    }
    // A paused machine's timers fire when it wakes, so one that is already due marks that moment.
    if (this.#held.length === 0) this.#wakeTimer?.at(Number.NEGATIVE_INFINITY);
    this.#held.insert(packet);
  }

  #wake(): void {
    try {
      while (this.#held.length > 0 && !this.receiver.machine?.isPaused) this.#deliver(this.#held.shift());
    } finally {
      if (this.#held.length > 0) this.#wakeTimer?.at(Number.NEGATIVE_INFINITY);
    }
  }

  #deliver(packet: Packet): void {
    const { end } = this.receiver;
    if (packet === this.#closeMarker) {
      end.hangUp();
      return;
    }
    this.#queuedBytes -= packet.bytes.length;
    this.#report(packet.sentAtMs, end.isClosed ? null : this.medium.clock.now(), packet.bytes);
    if (!end.isClosed) end.onPacket?.(packet.bytes);
    pool.release(packet);
  }

  #report(sentAtMs: number, arrivesAtMs: number | null, bytes: Uint8Array, hasOverflowed = false): void {
    this.medium.hooks.onFate?.(this.direction, sentAtMs, arrivesAtMs, bytes.length, hasOverflowed, bytes);
  }
}
