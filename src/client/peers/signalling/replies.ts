// The shapes of a signalling server's replies. A wrong URL may lead to anything that answers in JSON.
import type { Routes } from "../../../transport/signalling.js";

type ReplyCheck = (value: unknown) => boolean;

const text: ReplyCheck = (value) => typeof value === "string";
const whole: ReplyCheck = Number.isSafeInteger;
const listOf =
  (item: ReplyCheck): ReplyCheck =>
  (value) =>
    Array.isArray(value) && value.every(item);
const holding =
  (fields: Record<string, ReplyCheck>): ReplyCheck =>
  (value) =>
    typeof value === "object" &&
    value !== null &&
    Object.entries(fields).every(([name, check]) => check((value as Record<string, unknown>)[name]));

const anything = holding({});
const absent: ReplyCheck = (value) => value === undefined;
const membership = holding({
  room: text,
  identity: text,
  token: text,
  iceServers: listOf(anything),
  hostToken: (value) => absent(value) || text(value),
});
const post = holding({
  letters: listOf(
    holding({ type: text, from: text, number: whole, call: whole, sdp: text, candidates: listOf(anything) }),
  ),
});
const ownTerm = holding({ hostToken: text, formerHost: text });
const othersTerm = holding({ hostToken: absent, term: (value) => value === null || whole(value) });

const REPLIES: Partial<Record<keyof Routes, ReplyCheck>> = {
  lobby: holding({ rooms: listOf(holding({ room: text, players: whole, seats: whole })) }),
  create: membership,
  match: membership,
  join: membership,
  rejoin: membership,
  "guest/find": (value) => ownTerm(value) || othersTerm(value),
  "guest/poll": post,
  "host/poll": post,
};

/** Whether a body has all that a peer reads of that route's reply. */
export function isReply(route: keyof Routes, body: unknown): boolean {
  return (REPLIES[route] ?? anything)(body);
}
