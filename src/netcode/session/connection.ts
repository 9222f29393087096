import { RoundTripEstimator } from "../../kit/round-trip.js";
import type { Flow } from "../wire/flow.js";
import { Fragments } from "../wire/fragments.js";
import { MAX_UP_BYTES, type Wire } from "../wire/protocol.js";
import { SequenceWindow } from "../wire/sequence-window.js";
import type { Transfer } from "../wire/transfer.js";
import type { SeatFeed } from "./authority.js";
import { Downlink } from "./downlink.js";
import type { Member } from "./roster.js";

/** The packets that a client may send in a tick: twice what it sends while the largest command is waiting. */
const PACKETS_PER_TICK = 48;
/** The most packets read in a burst, as when a stalled link or a frozen server recovers. */
const MAX_PACKET_BURST = 1024;

/** What the server knows of one link. A reconnect is a new one. */
export class Connection {
  readonly wire: Wire;
  /** The seat that the host would like a newcomer on this link to have. */
  readonly wantedSeat: number | undefined;
  readonly fragments = new Fragments(MAX_UP_BYTES);
  readonly downlink: Downlink;
  readonly received = new SequenceWindow();
  readonly roundTrip = new RoundTripEstimator();
  /** Who is on the link, where a signalling server vouches for that. It then stands in for a token. */
  identity = "";
  /** Null until the hello. */
  session: number | null = null;
  member: Member | null = null;
  /** Null for a spectator. */
  inputs: SeatFeed | null = null;
  /** The welcome or the refusal, to repeat for as long as the client repeats its hello. */
  answer: Uint8Array | null = null;
  closed = false;
  /** Set when its client has been told to go. */
  isLeaving = false;
  /** The time since the last packet. It counts the server's own ticks, so that a server that freezes drops nobody. */
  silentTicks = 0;
  /** The packet to echo: the last to arrive. Echoing the highest number would favour the quick ones. */
  lastSequence = 0;
  lastReceivedAtMs = 0;
  sentSequence = 0;
  /** The newest snapshot that the client has acknowledged, or −1. */
  baseTick = -1;
  /** Whether a peer says that it sends its inputs in fewer packets, because its link queues. */
  isThinning = false;
  commandsThisTick = 0;
  /** How many more packets will be read. */
  packetsLeft = MAX_PACKET_BURST;

  constructor(wire: Wire, wantedSeat: number | undefined, snapshotRate: number) {
    this.wire = wire;
    this.wantedSeat = wantedSeat;
    this.downlink = new Downlink(wire, this.fragments, snapshotRate);
  }

  get flow(): Flow {
    return this.downlink.flow;
  }

  /** The large packet that is on its way to the client. */
  get transfer(): Transfer | undefined {
    return this.downlink.transfer;
  }

  /** Renews what the client may send in a tick. */
  startTick(): void {
    this.commandsThisTick = 0;
    this.packetsLeft = Math.min(MAX_PACKET_BURST, this.packetsLeft + PACKETS_PER_TICK);
  }
}
