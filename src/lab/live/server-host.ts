import { startHost } from "../../server/host.js";
import type { LiveRoom, RoomGuest } from "../../server/rooms/room.js";
import type { Entrant } from "../../server/types.js";
import { THE_SERVER } from "../faults/fault-log.js";
import { AGREEMENT_DEADLINE_MS, type Judge } from "../judge/judge.js";
import { Machine } from "../machine/machine.js";
import type { LiveHost } from "./live-host.js";
import { LOOPBACK_ADDRESS, type Players } from "./players.js";
import type { Ticket } from "./seat/seat.js";

const LIMITS = {
  // All the bots come from one address.
  connectionsPerAddress: 1024,
  connectsPerMin: 100_000,
  // The room must outlast the wait for the clients to agree.
  endedRoomMs: 4 * AGREEMENT_DEADLINE_MS,
  // The lab's own guards and watchdog act first, since they make a finding of a rule that never returns.
  ruleMs: 60_000,
};

/** A production server, which is the authority or the sequencer. */
export async function serverHost(judge: Judge, { transport, onRequest }: Players): Promise<LiveHost> {
  // The server explains what it has time for, as in production. The judge explains everything, on another instance.
  const replayer = await Machine.create(judge.program, { name: "server's explainer", seed: 0, nowMs: () => 0 });
  const guests = judge.clients.map((): (RoomGuest | undefined)[] => []);
  const seatOf = (arrival: Entrant, room: LiveRoom): number => {
    const { seat, line } = arrival.auth as Ticket;
    (guests[seat] as (RoomGuest | undefined)[])[line] = [...room.guests].find((guest) => guest.arrival === arrival);
    return seat;
  };
  const host = await startHost(
    {
      ...{
        game: judge.host.config.game,
        replayGame: replayer.config.game,
        host: LOOPBACK_ADDRESS,
        port: 0,
        limits: LIMITS,
      },
      datagrams: transport === "datagrams" && { bindAddress: LOOPBACK_ADDRESS, iceServers: [] },
      allowCreate: false,
      onError: (error) => judge.abort(error, THE_SERVER),
    },
    { seatOf, ...(onRequest && { onRequest }) },
  );
  let code = "";
  return {
    url: host.url,
    signalledLinks: 0,
    async openRoom(rules) {
      const room = host.createRoom({}, { keepsJournal: true, match: judge.setup, observer: judge.host, ...rules });
      code = room.code;
      return room.driver;
    },
    invite: async () => ({ room: code }),
    connectionOf: (seat, line) => guests[seat]?.[line]?.connection,
    close: () => host.close(),
  };
}
