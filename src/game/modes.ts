import type { Mode } from "./types.js";

/** A client stops predicting this far ahead of the server, which therefore never needs to hold more. */
export const MAX_PENDING_INPUTS = 1024;
/** Peers are limited because each simulates every player, and the host sends to them all. */
export const MAX_PEERS = 8;

export const MODES: readonly Mode[] = ["server", "lockstep", "rollback"];
