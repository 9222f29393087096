import type { Connection } from "../session/connection.js";
import type { PeerInputs } from "./peer-inputs.js";

/**
 * Every peer is given the slowest peer's lead and delay, up to these limits. A peer with a worse link bears the rest
 * alone.
 */
const MAX_FAIR_LEAD_MS = 150;
const MAX_FAIR_DELAY_MS = 250;

/**
 * Steers every peer to the same moment, so that being near the host is no advantage. Returns the ticks that the
 * farthest peer waits for the bundle of an input, by which all choose their delay.
 */
export function equalizeDelays(connections: readonly Connection[], tickMs: number): number {
  let leadTicks = 0;
  let farthestTicks = 0;
  for (const connection of connections) {
    const peer = connection.inputs as PeerInputs | null;
    // The others are not made to wait for a queue.
    if (peer === null || connection.flow.isLimited || connection.isThinning) continue;
    leadTicks = Math.max(leadTicks, oneWayMs(connection) / tickMs + peer.cushionTicks);
    farthestTicks = Math.max(farthestTicks, oneWayMs(connection) / tickMs);
  }
  leadTicks = Math.min(leadTicks, MAX_FAIR_LEAD_MS / tickMs);
  for (const connection of connections) {
    const peer = connection.inputs as PeerInputs | null;
    if (peer !== null) peer.targetTicks = Math.max(peer.cushionTicks, leadTicks - oneWayMs(connection) / tickMs);
  }
  return Math.ceil(Math.min(leadTicks + farthestTicks, MAX_FAIR_DELAY_MS / tickMs));
}

function oneWayMs({ roundTrip }: Connection): number {
  return (roundTrip.smoothedMs ?? 0) / 2;
}
