import type { Fingerprint } from "../../transport/signalling.js";
import type { Rate } from "../limits.js";
import { DENIALS } from "../refusals.js";

/** A request that is turned down. With `retryAfterSec`, the same one may succeed then. */
export class Refused {
  constructor(
    readonly status: number,
    readonly reason: string,
    readonly message: string,
    readonly retryAfterSec?: number,
  ) {}
}

/** For a table that is full, when nothing says when it will have room. */
const LATER_SEC = 30;
const REBUILD = "Reload the page, or build every peer from the same code.";

/** Every refusal whose words are fixed. */
export const REFUSED = {
  origin: new Refused(403, "origin", DENIALS.origin.message),
  protocol: new Refused(404, "protocol", DENIALS.protocol.message),
  method: new Refused(405, "malformed", "This route takes POST requests."),
  slow: new Refused(408, "malformed", "The request's body took too long to arrive."),
  large: new Refused(413, "malformed", "The request is larger than this server takes."),
  auth: new Refused(403, "auth", DENIALS.auth.message),
  unavailable: new Refused(503, "unavailable", DENIALS.unavailable.message, 1),
  create: new Refused(403, "create", DENIALS.create.message),
  noSeat: new Refused(409, "full", DENIALS.noSeat.message, LATER_SEC),
  room: new Refused(404, "room", DENIALS.room.message),
  hostless: new Refused(410, "room", "The room's host has gone, and nobody was left to take over. Make a new room."),
  token: new Refused(401, "token", "That room has closed, or the token is wrong. Join again without it."),
  deposed: new Refused(409, "deposed", "This peer is no longer the room's host."),
  full: new Refused(409, "full", DENIALS.full.message),
  crowded: new Refused(409, "full", "The room has as many players and spectators as it takes. Join another."),
  ended: new Refused(409, "ended", "The match is over. Join another room."),
  mailbox: new Refused(429, "limit", "The other peer has not read the earlier signals yet.", 1),
  rooms: new Refused(429, "limit", DENIALS.rooms.message, LATER_SEC),
  draining: new Refused(503, "draining", DENIALS.draining.message, LATER_SEC),
};

const TOO_MANY: Record<Rate, string> = {
  guessesPerMin: "attempts to join a room",
  hostRequestsPerMin: "requests of hosts",
  guestRequestsPerMin: "requests of guests",
  lobbyRequestsPerMin: "requests for the lobby",
  createsPerMin: "new rooms",
};

/** For an address that is past a limit. */
export function tooMany(rate: Rate, waitSec: number): Refused {
  return new Refused(429, "limit", `Too many ${TOO_MANY[rate]} came from your address. Wait ${waitSec} s.`, waitSec);
}

/** Why a peer with `given` rules cannot play in a room that has `own`, if it cannot. */
export function versionMismatch(own: Fingerprint, given: Fingerprint): Refused | undefined {
  if (own.name !== given.name) return new Refused(409, "game", "That room plays another game. Check the code.");
  const differs = (reason: string, what: string): Refused => new Refused(409, reason, `That room ${what}. ${REBUILD}`);
  if (own.version !== given.version) return differs("version", "plays another version of this game");
  if (own.schemaHash !== given.schemaHash) return differs("schema", "has other schemas than this peer");
  if (own.netcodeHash !== given.netcodeHash)
    return differs("netcode", "has another tick rate, mode or netcode options than this peer");
  return undefined;
}
