import { RefusedError } from "../../client/sockets/refused-error.js";
import {
  AUTH_FAILED,
  BAD_ROOM_ID,
  BAD_SETTINGS,
  FINAL_REFUSALS,
  isHooksRefusal,
  TOO_MANY,
  UNAVAILABLE,
} from "../wire.js";
import type { Sdk } from "./types.js";

/** Colyseus's `ErrorCode`. */
export const NO_HANDLER = 520;
const NO_MATCH = 521;
const UNHANDLED = 523;
const EXPIRED = 524;
const APPLICATION_ERROR = 526;
/** HTTP's. */
const UNAUTHORIZED = 401;
const FORBIDDEN = 403;

/** Throws a TypeError unless the caller was given the SDK's client. */
export function requireSdk(sdk: Sdk, caller: string): void {
  if (typeof sdk?.consumeSeatReservation !== "function")
    throw new TypeError(`${caller} needs a Client of "@colyseus/sdk" as its first argument, and then the options.`);
}

/**
 * The same client, except that a proxy's error fails a request as an unreachable server does. Proxies such as Cloudflare
 * use the statuses 520 to 526 too. Only Colyseus repeats the status in the body, which the SDK's matchmaking discards.
 */
export function withoutProxyCodes(sdk: Sdk): Sdk {
  const post = (...values: never[]): Promise<unknown> =>
    sdk.http.post(...values).then(unlessKicked, (cause) => {
      const isProxys = cause?.status >= 500 && cause.data?.code !== cause.status;
      throw isProxys ? new Error(`A proxy answered with status ${cause.status}.`, { cause }) : cause;
    });
  return Object.create(sdk, { http: { value: Object.create(sdk.http, { post: { value: post } }) } });
}

/** A room answers the token of a client that it has kicked with the refusal, in place of a session's id. */
function unlessKicked(response: unknown): unknown {
  const { reason, message } = Object(Object(Object(response).data).sessionId);
  if (typeof reason === "string") throw new RefusedError(reason, String(message));
  return response;
}

/** The refusal behind an error of the SDK. There is none if the server was not reached. */
export function refusalOf(error: unknown, name: string, isReturning: boolean): RefusedError | undefined {
  if (error instanceof RefusedError) return error;
  const { code, message = "" } = error as { code?: unknown; message?: string };
  // Colyseus has no code for a full or locked room. Only the text of its message tells those from other failures.
  if ((code === BAD_ROOM_ID && /is locked$/.test(message)) || /is already full\.$/.test(message))
    return new RefusedError("full", "That room is full, or takes nobody new. Join another.");
  const reason = Object.keys(FINAL_REFUSALS).find((key) => FINAL_REFUSALS[key] === code);
  if (reason !== undefined) return new RefusedError(reason, message);
  switch (code) {
    case NO_HANDLER:
      return new RefusedError("room", `The server defines no room named "${name}". Pass its name as the option name.`);
    case NO_MATCH:
      return new RefusedError("room", "No open room is there to watch. Pass a room's id.");
    case BAD_ROOM_ID:
      return new RefusedError("room", "No room has that id. Check it, or ask for a new one: the room may have closed.");
    case EXPIRED:
      return new RefusedError("token", "That seat is no longer held. Join again.");
    case AUTH_FAILED:
    case UNAUTHORIZED:
    case FORBIDDEN:
      // `onAuth` does not run for a returning client, so that answer is a proxy's, and the seat is still held.
      return new RefusedError("auth", `The server did not accept this client's credentials: ${message}`, isReturning);
    case UNAVAILABLE:
      return new RefusedError("unavailable", message, true);
    case BAD_SETTINGS:
      return new RefusedError("settings", message);
    case TOO_MANY:
      return new RefusedError("limit", message || "Too many requests. Try again later.", true);
    case UNHANDLED:
    case APPLICATION_ERROR:
      // For a returning client this is a room that was slow to answer.
      return new RefusedError("error", `The server could not seat this client: ${message}`, isReturning);
  }
  // A hook's own `ServerError`.
  if (isHooksRefusal(code))
    return new RefusedError("error", `The server refused this client (${code}): ${message}`, isReturning);
  return undefined;
}
