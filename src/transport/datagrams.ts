// What both ends of a data channel agree on. A page loads this with the channel, and a bundler splits code by whole files.

/** Both ends make the data channel themselves, under this id, which saves a round trip. */
export const CHANNEL_ID = 0;

/**
 * How long a data channel tries to deliver a packet. A limit of no retransmissions would not do, because it keeps what
 * waits to be sent however old that gets. node-datachannel does so in any case: it only gives up packets that it has
 * sent once. What waits on a server is bounded by the netcode's limit on bytes in flight.
 */
export const PACKET_LIFETIME_MS = 100;

/** The server sends this text on the data channel, and the client returns it: proof that both directions work. */
export const PROBE = "?";
