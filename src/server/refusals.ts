import type { Refusal } from "../netcode/wire/handshake.js";
import type { Limits } from "./limits.js";

/** Why the server refuses a client. */
export interface Denial extends Refusal {
  /** The same request may succeed later. */
  readonly retry?: true;
  /** The limit that it ran into. */
  readonly limit?: keyof Limits;
}

const later = (limit: keyof Limits, what: string): Denial => ({
  reason: "limit",
  message: `${what} Try again later.`,
  retry: true,
  limit,
});
const abuse = (limit: keyof Limits, what: string): Denial => ({
  reason: "abuse",
  message: `This client sent ${what}.`,
  limit,
});

/** Every refusal whose words are fixed. */
export const DENIALS = {
  connections: later("connections", "The server is full."),
  connectionsPerAddress: later("connectionsPerAddress", "Too many connections are open from your address."),
  connectsPerMin: later("connectsPerMin", "Your address has connected too often."),
  rooms: later("rooms", "The server has as many rooms as it takes."),
  createsPerMin: later("createsPerMin", "Your address has made too many rooms."),
  guessesPerMin: later("guessesPerMin", "Too many wrong room codes came from your address."),
  helloMs: later("helloMs", "It took too long to get a seat."),
  frameBytes: abuse("frameBytes", "a frame that is too large"),
  controlsPerMin: abuse("controlsPerMin", "too many control frames"),
  badPacketsPerMin: abuse("badPacketsPerMin", "too many bad packets"),
  malformed: { reason: "malformed", message: "The server did not understand this client's request." },
  protocol: {
    reason: "protocol",
    message:
      "The client and the server use different versions of tickproof. Reload the page, or build both from the same code.",
  },
  origin: {
    reason: "origin",
    message: "Pages from this origin may not connect. The server's owner can allow it with origins, or --origin.",
  },
  auth: { reason: "auth", message: "The server did not accept this client's credentials." },
  unavailable: {
    reason: "unavailable",
    message: "The server cannot admit anyone just now, because a service that it needs has failed. Try again shortly.",
    retry: true,
  },
  spectator: { reason: "auth", message: "This client came in to watch, so it cannot take a seat." },
  room: { reason: "room", message: "No room has that code. Check it, or ask for a new one: the room may have closed." },
  create: { reason: "create", message: "Clients may not make rooms on this server. Join one by its code." },
  noSeat: { reason: "full", message: "No room has a free seat. Try again later.", retry: true },
  full: { reason: "full", message: "All seats are taken. Join another room, or watch." },
  tags: { reason: "tags", message: "This server makes no room with those tags. Reload the page, or choose others." },
  codes: {
    reason: "create",
    message:
      "Clients may not choose a room's code on this server. Its owner can allow it with allowCodes, or --allow-codes.",
  },
  taken: { reason: "taken", message: "A room already has that code. Choose another." },
  locked: { reason: "locked", message: "The room is locked. Join another room." },
  kicked: { reason: "kicked", message: "You were removed from the room." },
  join: {
    reason: "join",
    message: "The server did not accept this client's name or choices. Try again, or change them.",
  },
  draining: { reason: "draining", message: "The server is shutting down. Try again shortly.", retry: true },
  closed: { reason: "closed", message: "The room has closed." },
  error: { reason: "error", message: "The game hit an error on the server, and this room has closed." },
} as const satisfies Record<string, Denial>;

/** Why a room turns down a request from someone who stays in it. */
export const DECLINES = {
  chatsPerMin: later("chatsPerMin", "You have sent too many chat messages."),
  roomChatsPerMin: later("roomChatsPerMin", "This room has had too many chat messages."),
  choicesPerMin: later("choicesPerMin", "You have changed your choices too often."),
  noChat: { reason: "disabled", message: "This server has no chat." },
  unseated: { reason: "unseated", message: "This client is not in the room yet. Try again once it is." },
  playing: { reason: "playing", message: "The match has started. Try again when it is over." },
  malformed: DENIALS.malformed,
} as const satisfies Record<string, Denial>;
