import { deriveSeed } from "../../math/random.js";
import { stir } from "../../schema/hash.js";
import type { Bottleneck, Bottlenecks } from "../../transport/simulated/bottleneck.js";
import { PacketFaults, type Stalls } from "../../transport/simulated/faults.js";
import type { Network } from "../../transport/simulated/network.js";
import type { Machine } from "../core/machine.js";

/** The payload of one packet on a common link. A longer message takes several, and any of them may be lost. */
export const SEGMENT_BYTES = 1400;
/** The delay of a perfect link. Without one, two programs that answer each other at once would stop the clock. */
const MIN_DELAY_MS = 0.1;

/** One machine's end of all its routes. */
export class Station {
  readonly machine: Machine;
  readonly address: string;
  /** Payload that it sent to other machines, and that they sent to it, whatever became of it. */
  readonly bytes = { up: 0, down: 0 };
  /** By direction, the true time at which its outage ends. */
  readonly cutUntilMs = { up: 0, down: 0 };
  /** Those of a client's own line, which all its routes share. The server has none. */
  bottlenecks: Bottlenecks | undefined;
  /** Told, for each packet that reaches it, of that packet's delay plus that of its own latest packet the other way. */
  onRoundTrip: ((roundTripMs: number) => void) | undefined;

  constructor(machine: Machine, address: string) {
    this.machine = machine;
    this.address = address;
  }
}

/** A payload as it sets off. `bytes` is valid only during the call. */
export interface SentPacket {
  readonly from: Machine;
  readonly to: Machine;
  readonly sentAtMs: number;
  /** Null if it is lost. An outage, a paused receiver or other traffic on a limited route can hold it up further. */
  readonly arrivesAtMs: number | null;
  /** Whether it was lost because the queue of a limited rate was full. */
  readonly hasOverflowed: boolean;
  readonly bytes: Uint8Array;
  /** The same object for all packets of one connection. */
  readonly line: object;
}

/** What all routes of a network add to. */
export class Traffic {
  /** A hash of every payload, with its ends and its time. */
  digest = 0;
  /** Whether any payload has reached another machine. */
  hasArrived = false;
  readonly onSend: ((packet: SentPacket) => void)[] = [];
  /** Told before a machine reads from another. `packet` is undefined for the rest of one that it has begun to read. */
  onArrive: ((from: Machine, to: Machine, packet: SentPacket | undefined) => void) | undefined;
}

/** One direction between two machines. It decides when each packet arrives, and whether it does. */
export class Route {
  readonly from: Station;
  readonly to: Station;
  reverse: Route = this;
  readonly #id: number;
  readonly #network: Network;
  readonly #faults: PacketFaults;
  readonly #stalls: Stalls;
  readonly #traffic: Traffic;
  /** The sender's uplink and the receiver's downlink, where they are limited. A packet waits for the slower. */
  readonly #bottlenecks: readonly Bottleneck[];
  #lastDatagramAtMs = 0;
  #lastDelayMs: number | undefined;

  constructor(from: Station, to: Station, network: Network, stalls: Stalls, traffic: Traffic) {
    this.from = from;
    this.to = to;
    this.#id = deriveSeed(from.machine.world.seed, `${from.machine.name} to ${to.machine.name}`);
    this.#network = network;
    this.#faults = new PacketFaults(this.#id);
    this.#faults.configure(network);
    this.#stalls = stalls;
    this.#traffic = traffic;
    const onTheWay = from === to ? [] : [from.bottlenecks?.up, to.bottlenecks?.down];
    this.#bottlenecks = onTheWay.filter((one): one is Bottleneck => one?.bandwidth.isLimited === true);
  }

  /** Whether its rate is ever limited. */
  get isLimited(): boolean {
    return this.#bottlenecks.length > 0;
  }

  /** The true time from which a sender with congestion control sends more. It leaves half of a queue to other traffic. */
  get readyAtMs(): number {
    const { nowMs } = this.from.machine.world;
    let atMs = nowMs;
    for (const bottleneck of this.#bottlenecks) atMs = Math.max(atMs, bottleneck.halfEmptyAtMs(nowMs));
    return atMs;
  }

  /** Puts bytes in the queue, whether or not it is full, and returns how long the last of them waits there. */
  enqueue(byteLength: number): number {
    const { nowMs } = this.from.machine.world;
    let atMs = nowMs;
    for (const bottleneck of this.#bottlenecks) atMs = Math.max(atMs, bottleneck.pass(nowMs, byteLength));
    return atMs - nowMs;
  }

  /** What `enqueue` would return. */
  forecastWaitMs(byteLength: number): number {
    const { nowMs } = this.from.machine.world;
    return Math.max(nowMs, ...this.#bottlenecks.map((one) => one.forecastMs(nowMs, byteLength))) - nowMs;
  }

  /** The mean round trip. */
  get roundTripMs(): number {
    return Math.max(this.#network.rttMs, 2 * MIN_DELAY_MS);
  }

  /** The true time until which an outage lets nothing through. */
  get cutUntilMs(): number {
    return this.from === this.to ? 0 : Math.max(this.from.cutUntilMs.up, this.to.cutUntilMs.down);
  }

  /**
   * The true time at which a reliable message that is sent now has all arrived, with lost parts sent again. It is
   * Infinity on a link that loses everything. The caller keeps the order, and holds it up during an outage.
   */
  reliableArrivalMs(byteLength: number): number {
    return this.unqueuedArrivalMs(byteLength) + this.enqueue(byteLength);
  }

  /** Like `reliableArrivalMs`, for a caller that queues the bytes itself and adds their wait. */
  unqueuedArrivalMs(byteLength: number): number {
    if (this.#network.lossPct === 100) return Number.POSITIVE_INFINITY;
    const { atMs, isLost } = this.#draw(byteLength);
    return atMs + (isLost ? this.#faults.retransmitMs : 0);
  }

  /** Sends a datagram with no congestion control, which is dropped if it is too large or the queue is full. */
  sendUdp(bytes: Uint8Array, deliver: (packet: SentPacket) => void): void {
    const { nowMs } = this.from.machine.world;
    if (bytes.length > (this.#network.maxDatagramBytes ?? bytes.length)) this.noteSent(bytes, null, this);
    else if (this.#bottlenecks.every((one) => one.hasRoom(nowMs, bytes.length))) this.sendDatagram(bytes, deliver);
    else this.noteSent(bytes, null, this, true);
  }

  /**
   * Sends an unreliable message, which is lost if any of its parts is. `deliver` runs as an event of the receiver for each
   * copy that arrives.
   */
  sendDatagram(bytes: Uint8Array, deliver: (packet: SentPacket) => void, line: object = this): SentPacket {
    const sentAtMs = this.from.machine.nowMs;
    const faults = this.#faults;
    const isCut = sentAtMs < this.cutUntilMs;
    let { atMs, isLost } = this.#draw(bytes.length);
    if (!isCut || this.#network.ordered) atMs += this.enqueue(bytes.length);
    // An ordered network stands for a tunnel over TCP, which delays a datagram that it would have lost.
    if (this.#network.ordered && this.#network.lossPct !== 100) {
      atMs = Math.max(atMs + (isLost ? faults.retransmitMs : 0), this.cutUntilMs);
      isLost = false;
    } else isLost ||= isCut;
    if (!faults.mayReorder) atMs = this.#lastDatagramAtMs = Math.max(atMs, this.#lastDatagramAtMs);
    const packet = this.noteSent(bytes, isLost ? null : atMs, line);
    if (isLost) return packet;
    const arrive = (): void => deliver(packet);
    this.to.machine.schedule(() => {
      this.noteArrived(atMs - sentAtMs);
      arrive();
    }, atMs);
    if (faults.isDuplicated) this.to.machine.schedule(arrive, atMs + (faults.mayReorder ? faults.delayMs / 2 : 0));
    return packet;
  }

  /** Counts a payload that sets off now. */
  noteSent(bytes: Uint8Array, arrivesAtMs: number | null, line: object, hasOverflowed = false): SentPacket {
    const { from, to } = this;
    const sentAtMs = from.machine.nowMs;
    const packet = { from: from.machine, to: to.machine, sentAtMs, arrivesAtMs, hasOverflowed, bytes, line };
    if (from === to) return packet;
    const traffic = this.#traffic;
    from.bytes.up += bytes.length;
    to.bytes.down += bytes.length;
    let digest = stir(stir(traffic.digest, this.#id | 0), (1000 * sentAtMs) | 0);
    for (let index = 0; index < bytes.length; index++)
      digest = Math.imul(digest ^ (bytes[index] as number), 0x01000193);
    traffic.digest = digest;
    for (const listener of traffic.onSend) listener(packet);
    return packet;
  }

  /** Call it before a program is given a payload, or a further part of one. */
  noteRead(packet: SentPacket | undefined): void {
    this.#traffic.onArrive?.(this.from.machine, this.to.machine, packet);
  }

  /** Counts a payload that has arrived after this long. */
  noteArrived(delayMs: number): void {
    if (this.from === this.to) return;
    this.#traffic.hasArrived = true;
    this.#lastDelayMs = delayMs;
    const backMs = this.reverse.#lastDelayMs;
    if (backMs !== undefined) this.to.onRoundTrip?.(delayMs + backMs);
  }

  /** Draws the fate of each part of a message. Its parts travel together, so they share the first one's delay. */
  #draw(byteLength: number): { atMs: number; isLost: boolean } {
    const faults = this.#faults;
    const { nowMs } = this.from.machine;
    faults.draw(nowMs);
    const atMs = this.#stalls.departureMs(nowMs) + Math.max(faults.delayMs, MIN_DELAY_MS);
    let { isLost } = faults;
    for (let left = byteLength - SEGMENT_BYTES; left > 0; left -= SEGMENT_BYTES) {
      faults.draw(nowMs);
      isLost ||= faults.isLost;
    }
    return { atMs, isLost };
  }
}
