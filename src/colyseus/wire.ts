// What the Colyseus room and its client agree on. Packets and text frames travel as two types of Colyseus message.

/** Game packets, as raw bytes. Every packet carries this name, so it is short. */
export const PACKET = "tp";
/** The text frames of admission, which transport/admission.ts defines. */
export const DOOR = "tickproof";
/** The code of the matchmaking error for settings that do not fit. Colyseus makes it the HTTP status. */
export const BAD_SETTINGS = 422;
/** tickproof's other codes. HTTP assigns neither, so a proxy's answer is not taken for one of them. */
export const BAD_ORIGIN = 471;
export const UNAVAILABLE = 571;
/** HTTP's status for a limit. */
export const TOO_MANY = 429;
/** Two of Colyseus's `ErrorCode`. */
export const BAD_ROOM_ID = 522;
export const AUTH_FAILED = 525;

/** Whether a code is one with which a hook refuses a client: an HTTP client error, or an application's close code. */
export function isHooksRefusal(code: unknown): boolean {
  return typeof code === "number" && ((code >= 400 && code < 500) || code >= 4000);
}

/** What tickproof adds to the options of a matchmaking request. */
export interface Asked {
  readonly private?: unknown;
  readonly settings?: unknown;
  readonly spectator?: unknown;
}
