/** The largest packet that a datagram link carries: it fits IPv6's smallest MTU with room for headers. */
export const MAX_DATAGRAM_BYTES = 1200;

/** One end of a connection that carries whole packets. */
export interface Link {
  /** Sends a packet, which may be lost, duplicated or reordered. The bytes need only be valid during the call. */
  send(packet: Uint8Array): void;
  /** Called with each packet that arrives. The bytes are only valid during the call. */
  onPacket: ((packet: Uint8Array) => void) | null;
  /** Called once when the connection ends, unless this end called `close` first. */
  onClose: (() => void) | null;
  /** Bytes sent and not yet delivered on an ordered stream. On a datagram link, 0. */
  readonly backlogBytes: number;
  /** Ends the connection. This end sends and receives nothing more. */
  close(): void;
}
