import type { ServerMetrics } from "./monitoring/metrics.js";
import type { LiveRoom, RoomGuest } from "./rooms/room.js";

/** Sets the gauges, and brings the counters up to date, for a scrape. */
export function updateGauges(metrics: ServerMetrics, rooms: readonly LiveRoom[], guests: Iterable<RoomGuest>): void {
  metrics.countBytes();
  for (const phase of ["waiting", "playing", "ended"]) {
    metrics.rooms.set({ phase }, rooms.filter((room) => room.phase === phase).length);
  }
  const players = { connected: 0, away: 0, bot: 0, spectator: 0 };
  for (const room of rooms) {
    room.count();
    players.spectator += room.spectators;
    for (const { bot, connected } of room.players) players[bot ? "bot" : connected ? "connected" : "away"]++;
  }
  for (const [kind, count] of Object.entries(players)) metrics.players.set({ kind }, count);
  const connections = { websocket: 0, datagrams: 0 };
  let limited = 0;
  for (const { link, connection } of guests) {
    connections[link.transport]++;
    if (connection?.flow.isLimited) limited++;
  }
  metrics.limitedClients.set(limited);
  for (const [transport, count] of Object.entries(connections)) metrics.connections.set({ transport }, count);
}
