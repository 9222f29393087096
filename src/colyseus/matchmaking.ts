// Colyseus tells a room class neither the socket of a matchmaking request nor anything of one for an unknown room. So
// these requests are watched on the HTTP server, which Node's diagnostics channel names before any handler runs.

import { AsyncLocalStorage } from "node:async_hooks";
import { subscribe } from "node:diagnostics_channel";
import type { IncomingMessage, Server, ServerResponse } from "node:http";
import type { Clock } from "../kit/clock.js";
import { mount } from "../server/mount.js";
import { DENIALS } from "../server/refusals.js";
import { BAD_ROOM_ID, TOO_MANY } from "./wire.js";

/** A request to Colyseus's matchmaker. */
export interface Matchmaking {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  /** Such as "joinById". */
  readonly method: string;
}

/** One room class's count of the wrong room ids from each address. */
export interface GuessCounter {
  mayGuess(request: IncomingMessage): boolean;
  guessedWrong(request: IncomingMessage): void;
}

const current = new AsyncLocalStorage<Matchmaking | undefined>();
const counters: GuessCounter[] = [];
const watched = new WeakSet<Server>();

/** Starts to watch this process's matchmaking requests, for one more room class. */
export function watchMatchmaking(counter: GuessCounter, clock: Clock): void {
  if (counters.push(counter) > 1) return;
  subscribe("http.server.request.start", (message) => {
    const { server, request } = message as { server: Server; request: IncomingMessage };
    if (watched.has(server) || methodOf(request) === undefined) return;
    watched.add(server);
    mount(server, { request: (_path, next, response) => take(next, response), upgrade: () => false }, clock);
  });
}

/** The matchmaking request that the running code is answering, if any. */
export function currentMatchmaking(): Matchmaking | undefined {
  const matchmaking = current.getStore();
  // A room's timers inherit the context of the request that made the room.
  return matchmaking?.response.writableEnded ? undefined : matchmaking;
}

/** Runs code as no part of a matchmaking request, though it may share a connection with one. */
export function outsideMatchmaking<Result>(run: () => Result): Result {
  return current.run(undefined, run);
}

/** The path is resolved as Colyseus resolves it, so that no other spelling of it gets past the limits. */
function methodOf({ method, url = "", headers }: IncomingMessage): string | undefined {
  const whole = `${headers["x-forwarded-proto"] || "http"}://${headers.host}${url}`;
  if (method !== "POST" || !URL.canParse(whole)) return undefined;
  return /\/matchmake\/+([^/]+)/.exec(new URL(whole).pathname)?.[1];
}

/** Returns true if it has answered the request in Colyseus's place. */
function take(request: IncomingMessage, response: ServerResponse): boolean {
  const method = methodOf(request);
  current.enterWith(method === undefined ? undefined : { request, response, method });
  if (method !== "joinById") return false;
  if (counters.some((counter) => counter.mayGuess(request))) {
    response.once("finish", () => {
      if (response.statusCode === BAD_ROOM_ID) for (const counter of counters) counter.guessedWrong(request);
    });
    return false;
  }
  // Wrong ids get the same answer as right ones, or the difference would tell a guesser which are which.
  response.writeHead(TOO_MANY, {
    "content-type": "application/json",
    "access-control-allow-origin": request.headers.origin ?? "*",
    "access-control-allow-credentials": "true",
  });
  response.end(JSON.stringify({ code: TOO_MANY, error: DENIALS.guessesPerMin.message }));
  return true;
}
