import { createServer } from "node:http";
import { promisify } from "node:util";
import { PeerHost } from "../../client/peers/host.js";
import type { PeerRole, Rendezvous } from "../../client/peers/rendezvous.js";
import { fingerprintOf, SignalApi } from "../../client/peers/signalling/api.js";
import { enterRoom } from "../../client/peers/signalling/enter-room.js";
import type { Connection } from "../../netcode/session/connection.js";
import { JOURNAL_MS } from "../../netcode/wire/protocol.js";
import { listen } from "../../server/mount.js";
import { randomToken } from "../../server/secrets.js";
import { startSignalServer } from "../../server/signalling/standalone.js";
import { systemClock } from "../../transport/system-clock.js";
import type { Judge } from "../judge/judge.js";
import type { LiveHost } from "./live-host.js";
import { LOOPBACK_ADDRESS, loopbackPeer, type Players } from "./players.js";

const REQUESTS_PER_MIN = 100_000;
/** Longer than a match's process may stall before it is given up. */
const HOST_PATIENCE_MS = 60_000;
/** All the peers come from one address. On a busy machine no bot may take over from the host that is judged. */
const LIMITS = {
  guessesPerMin: REQUESTS_PER_MIN,
  hostRequestsPerMin: REQUESTS_PER_MIN,
  guestRequestsPerMin: REQUESTS_PER_MIN,
  hostSilenceMs: HOST_PATIENCE_MS,
};

/** A signalling server, and on it a host that has no seat. The bots are that host's guests. */
export async function peerHost(judge: Judge, { onRequest }: Players): Promise<LiveHost> {
  const { model } = judge.host;
  const RTCPeerConnection = await loopbackPeer();
  const http = createServer(onRequest ?? ((_, response) => response.writeHead(404).end()));
  await listen(http, 0, LOOPBACK_ADDRESS);
  const signalling = await startSignalServer({ server: http, iceServers: [], limits: LIMITS });
  const { url } = signalling;
  const seats = new Map<string, number>();
  /** By seat, in the order in which they opened. A client has one link at a time, so that is its order too. */
  const lines = judge.clients.map((): Connection[] => []);
  let rendezvous: Rendezvous | undefined;
  let host: PeerHost | undefined;
  return {
    url,
    get signalledLinks() {
      return lines.flat().length;
    },
    async openRoom(rules) {
      const entered = await enterRoom({ model, url, create: true, RTCPeerConnection, bindAddress: LOOPBACK_ADDRESS });
      rendezvous = entered;
      const found = await new Promise<PeerRole | Error>((resolve) => entered.find(true, resolve));
      if (!("hosting" in found)) throw new Error("The maker of a room was not made its host.", { cause: found });
      host = new PeerHost({
        model,
        clock: systemClock,
        hosting: found.hosting,
        match: judge.setup,
        inheritance: undefined,
        newToken: randomToken,
        shareCauses: false,
        onClosed: () => entered.close(),
        supervisor: {
          ...rules,
          observer: judge.host,
          journalTicks: model.ticksIn(JOURNAL_MS),
          seatOf: (identity) => seats.get(identity),
          admitted: (connection) => lines[seats.get(connection.identity) ?? -1]?.push(connection),
          onError: (error) => judge.abort(error, { name: "the host", code: "netcode-threw" }),
        },
      });
      return host.driver;
    },
    // A host knows a guest only by its identity, so the seat's membership is taken out here, where that can be noted.
    async invite(seat) {
      const request = { game: fingerprintOf(model), room: (rendezvous as Rendezvous).room, spectator: false };
      const { room, identity, token } = await new SignalApi(url).ask("join", request);
      seats.set(identity, seat);
      return { room, token };
    },
    connectionOf: (seat, line) => lines[seat]?.[line],
    async close() {
      host?.close();
      await signalling.close();
      const closed = promisify(http.close).call(http);
      http.closeAllConnections();
      await closed;
    },
  };
}
