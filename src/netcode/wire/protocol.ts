import type { BitReader, BitWriter } from "../../schema/bits.js";

/** Changes whenever the bytes of any packet do. The header, and how a hello and a refusal begin, never change. */
export const PROTOCOL_VERSION = 2;

/** Fits the smallest MTU met in practice, under the headers of UDP, DTLS and SCTP. */
export const MAX_PACKET_BYTES = 1200;
/** A client's largest message: its biggest command, with inputs beside it. */
export const MAX_UP_BYTES = 64 * 1024;
/** A server's largest message, which is a whole state with the events beside it. */
export const MAX_DOWN_BYTES = 18 * 1024 * 1024;

/** The largest encoded state. */
export const MAX_STATE_BYTES = 16 * 1024 * 1024;

/** After this long without a packet, the other end counts as gone. Above the longest outage worth waiting out. */
export const TIMEOUT_MS = 5000;
/**
 * How much a server's journal keeps: the longest silence before a timeout, plus a snapshot's travel time and a pause.
 */
export const JOURNAL_MS = TIMEOUT_MS + 3000;
/** How many moves a player can bank, and how long one waits before the idle input fills in. */
export const BANK_MS = 500;
/** Input numbers and ticks stay below this, which keeps the ids that follow from them exact. */
export const MAX_INPUT_NUMBER = 2 ** 31;
/** The skew in a snapshot is sent in units of one tick divided by this. */
export const SKEW_STEPS = 8;
/** The time that a packet was held before its echo is sent in units of one millisecond divided by this. */
export const HOLD_STEPS = 4;

export const Kind = {
  hello: 0,
  refusal: 1,
  welcome: 2,
  inputs: 3,
  snapshot: 4,
  fragment: 5,
  goodbye: 6,
  part: 7,
  receipt: 8,
  state: 9,
} as const;
const KIND_BITS = 4;
/** A client counts its connections up from a random session, so that packets of an earlier one are told apart. */
export const SESSION_BITS = 20;

export const PHASES = ["waiting", "playing", "ended"] as const;
/** Where a match is. */
export type Phase = (typeof PHASES)[number];

/** Every reason for which an end drops a packet. */
export type DropReason = "malformed" | "oversized" | "replayed" | "otherSession" | "unexpected" | "flood";
export type DropCounts = Record<DropReason, number>;

export function noDrops(): DropCounts {
  return { malformed: 0, oversized: 0, replayed: 0, otherSession: 0, unexpected: 0, flood: 0 };
}

/** Where an end's packets go. */
export interface Wire {
  /** The bytes are valid only during the call. */
  send(packet: Uint8Array): void;
  close(): void;
  /** What an ordered stream has taken and not yet delivered. */
  readonly backlogBytes: number;
}

/** Writes how long a packet was held before its echo. */
export function writeHeld(w: BitWriter, heldMs: number): void {
  w.varint(Math.max(0, Math.round(heldMs * HOLD_STEPS)));
}

/** Empties the writer and starts a packet. */
export function startPacket(w: BitWriter, kind: number, session: number): BitWriter {
  w.reset();
  w.bits(kind, KIND_BITS);
  w.bits(session, SESSION_BITS);
  return w;
}

/** The kind of a packet, for a transport that treats some kinds apart. */
export function kindOf(packet: Uint8Array): number {
  return (packet[0] ?? 0) % 2 ** KIND_BITS;
}

/** Starts reading a packet, and returns its kind. Its session comes next. */
export function readKind(r: BitReader, packet: Uint8Array): number {
  r.reset(packet);
  return r.bits(KIND_BITS);
}
