import { RefusedError } from "../../client/sockets/refused-error.js";
import { AUTH_FAILED, BAD_ORIGIN, BAD_ROOM_ID, BAD_SETTINGS, isHooksRefusal, TOO_MANY, UNAVAILABLE } from "../wire.js";
import type { Sdk } from "./types.js";

/** Colyseus's `ErrorCode`. */
const NO_HANDLER = 520;
const NO_MATCH = 521;
const UNHANDLED = 523;
const EXPIRED = 524;
const APPLICATION_ERROR = 526;
/** HTTP's. */
const UNAUTHORIZED = 401;
const FORBIDDEN = 403;

/**
 * The same client, except that a proxy's error fails a request as an unreachable server does. Proxies such as Cloudflare
 * use the statuses 520 to 526 too. Only Colyseus repeats the status in the body, which the SDK's matchmaking discards.
 */
export function withoutProxyCodes(sdk: Sdk): Sdk {
  const post = (...values: never[]): Promise<unknown> =>
    sdk.http.post(...values).catch((cause) => {
      const isProxys = cause?.status >= 500 && cause.data?.code !== cause.status;
      throw isProxys ? new Error(`A proxy answered with status ${cause.status}.`, { cause }) : cause;
    });
  return Object.create(sdk, { http: { value: Object.create(sdk.http, { post: { value: post } }) } });
}

/** The refusal behind an error of the SDK. Throws the error if there is none, because the server was not reached. */
export function refusalOf(error: unknown, name: string, isReturning: boolean): RefusedError {
  const { code, message = "" } = error as { code?: unknown; message?: string };
  // Colyseus has no code for a full or locked room. Only the text of its message tells those from other failures.
  if ((code === BAD_ROOM_ID && /is locked$/.test(message)) || /is already full\.$/.test(message))
    return new RefusedError("full", "That room is full, or takes nobody new. Join another.");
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
    case BAD_ORIGIN:
      return new RefusedError("origin", message);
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
  throw error;
}
