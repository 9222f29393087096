import { RoundTripEstimator } from "../kit/round-trip.js";
import { Fragments } from "./fragments.js";
import { MAX_UP_BYTES, type Wire } from "./protocol.js";
import type { Member } from "./roster.js";
import type { SeatInputs } from "./seat-inputs.js";
import { SequenceWindow } from "./sequence-window.js";

/** What the server knows of one link. A reconnect is a new one. */
export class Connection {
  readonly wire: Wire;
  /** The seat that the host would like a newcomer on this link to have. */
  readonly wantedSeat: number | undefined;
  readonly fragments = new Fragments(MAX_UP_BYTES);
  readonly received = new SequenceWindow();
  readonly roundTrip = new RoundTripEstimator();
  /** Null until the hello. */
  session: number | null = null;
  member: Member | null = null;
  /** Null for a spectator. */
  inputs: SeatInputs | null = null;
  /** The welcome or the refusal, to repeat for as long as the client repeats its hello. */
  answer: Uint8Array | null = null;
  closed = false;
  /** Counted in the server's own ticks, so that a server that freezes drops nobody. */
  silentTicks = 0;
  /** The packet to echo: the last to arrive. Echoing the highest number would favour the quick ones. */
  lastSequence = 0;
  lastReceivedAtMs = 0;
  sentSequence = 0;
  /** The newest snapshot that the client has acknowledged, or −1. */
  baseTick = -1;
  /** The bytes of the last snapshot, by which a stream's backlog is judged. */
  snapshotBytes = 0;
  commandsThisTick = 0;

  constructor(wire: Wire, wantedSeat: number | undefined) {
    this.wire = wire;
    this.wantedSeat = wantedSeat;
  }

  send(message: Uint8Array): void {
    this.fragments.send(this.wire, this.session ?? 0, message);
  }
}
