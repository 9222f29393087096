import type { Guest } from "../../server/guest.js";
import { startHost } from "../../server/host.js";
import type { Entrant } from "../../server/internals.js";
import type { LiveRoom } from "../../server/room.js";
import { AGREEMENT_DEADLINE_MS, type Judge } from "../match/judge.js";
import { Machine } from "../match/machine.js";
import { LOOPBACK, type Players } from "./players.js";
import type { Ticket } from "./seat.js";
import type { Venue } from "./venue.js";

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
export async function serverVenue(judge: Judge, { transport, onRequest }: Players): Promise<Venue> {
  // The server explains what it has time for, as in production. The judge explains everything, on another instance.
  const replayer = await Machine.create(judge.program, { name: "server's explainer", seed: 0, nowMs: () => 0 });
  const guests = judge.clients.map((): (Guest | undefined)[] => []);
  const seatOf = (arrival: Entrant, room: LiveRoom): number => {
    const { seat, line } = arrival.auth as Ticket;
    (guests[seat] as (Guest | undefined)[])[line] = [...room.guests].find((guest) => guest.arrival === arrival);
    return seat;
  };
  const host = await startHost(
    {
      ...{ game: judge.host.config.game, replayGame: replayer.config.game, host: LOOPBACK, port: 0, limits: LIMITS },
      datagrams: transport === "datagrams" && { bindAddress: LOOPBACK, iceServers: [] },
      allowCreate: false,
      onError: (error) => judge.abort(error, "the server"),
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
