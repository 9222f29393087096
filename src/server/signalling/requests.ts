import * as v from "valibot";
import { parseFrame, type Tags } from "../../transport/admission.js";
import { type Fingerprint, MAX_CANDIDATES, type Routes } from "../../transport/signalling.js";
import type { Rate } from "../limits.js";
import { readTags } from "../tags.js";
import { Refused } from "./refusals.js";

/** A request that has been read: its route, and that route's fields. */
export type Request = { [R in keyof Routes]: { route: R } & Routes[R]["request"] }[keyof Routes];

/** A request with which a peer lists, makes, joins or returns to a room. The others carry a token that one of these gave. */
export type EntryRequest = Extract<Request, { game: unknown }>;

const MAX_WORD = 100;
const MAX_NAME = 400;
const MAX_PEERS = 256;

const text = (most: number) => v.pipe(v.string(), v.maxLength(most));
const whole = (most: number) => v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(most));
const word = text(MAX_WORD);
const count = whole(Number.MAX_SAFE_INTEGER);
const seats = whole(MAX_PEERS);
const flag = v.boolean();
const hash = v.pipe(v.number(), v.safeInteger());
const game = v.object({ name: text(MAX_NAME), version: text(MAX_NAME), schemaHash: hash, netcodeHash: hash });
const auth = v.optional(v.unknown());
const signal = (first: "offer" | "answer") =>
  v.object({
    type: v.picklist([first, "candidates"]),
    call: count,
    sdp: v.string(),
    candidates: v.pipe(v.array(v.object({ candidate: v.string(), mid: word })), v.maxLength(MAX_CANDIDATES)),
    sharesCauses: v.optional(flag),
  });
const guests = v.pipe(v.array(word), v.maxLength(MAX_PEERS));

const ROUTES: { [R in keyof Routes]: [Rate, v.GenericSchema<unknown, Routes[R]["request"]>] } = {
  lobby: ["lobbyRequestsPerMin", v.object({ game, auth })],
  create: ["createsPerMin", v.object({ game, auth, seats, listed: flag })],
  match: ["lobbyRequestsPerMin", v.object({ game, auth, seats, spectator: flag })],
  join: ["guessesPerMin", v.object({ game, auth, room: word, spectator: flag })],
  // Without the token, its answer says nothing about the code.
  rejoin: ["guestRequestsPerMin", v.object({ game, auth, room: word, token: word })],
  "guest/find": ["guestRequestsPerMin", v.object({ token: word, canHost: flag })],
  "guest/send": ["guestRequestsPerMin", v.object({ token: word, term: count, signal: signal("offer") })],
  "guest/poll": ["guestRequestsPerMin", v.object({ token: word, term: count, after: count })],
  "host/poll": ["hostRequestsPerMin", v.object({ hostToken: word, after: count })],
  "host/send": ["hostRequestsPerMin", v.object({ hostToken: word, to: word, signal: signal("answer") })],
  "host/describe": ["hostRequestsPerMin", v.object({ hostToken: word, players: seats, isOpen: flag, guests })],
  "host/resign": ["hostRequestsPerMin", v.object({ hostToken: word })],
};

const LIST = v.object({ game, auth, tags: v.optional(v.unknown()) });

/** Whether a name is a route's. */
export function isRoute(name: string): name is keyof Routes {
  return Object.hasOwn(ROUTES, name);
}

/** The limit under which a route's requests count. */
export function rateOf(route: keyof Routes): Rate {
  return ROUTES[route][0];
}

/** The request in a body, without any fields that the route does not have, or why it is none. */
export function readRequest(route: keyof Routes, body: string): Request | Refused {
  const fields = readBody<object>(ROUTES[route][1], body);
  return fields instanceof Refused ? fields : ({ ...fields, route } as Request);
}

/** The request for a server's own rooms in a body, or why it is none. */
export function readListRequest(body: string): { game: Fingerprint; auth?: unknown; tags: Tags } | Refused {
  const fields = readBody(LIST, body);
  if (fields instanceof Refused) return fields;
  try {
    return { ...fields, tags: readTags(fields.tags) };
  } catch (error) {
    return new Refused(400, "tags", (error as TypeError).message);
  }
}

function readBody<Fields>(schema: v.GenericSchema<unknown, Fields>, body: string): Fields | Refused {
  const result = v.safeParse(schema, parseFrame(body), { abortEarly: true });
  if (result.success) return result.output;
  const path = v.getDotPath(result.issues[0]);
  const fault = path === null ? "The body is not a JSON object." : `The field ${path} is missing or does not fit.`;
  return new Refused(400, "malformed", fault);
}
