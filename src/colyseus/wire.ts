// What the Colyseus room and its client agree on. Packets and text frames travel as two types of Colyseus message.

import type { ListedRoom } from "../transport/signalling.js";

/** Game packets, as raw bytes. Every packet carries this name, so it is short. */
export const PACKET = "tp";
/** The text frames of admission, which transport/admission.ts defines. */
export const DOOR = "tickproof";
/** The matchmaking method that lists rooms. */
export const LIST = "tickproofRooms";
/** The code of the matchmaking error for settings that do not fit. Colyseus makes it the HTTP status. */
export const BAD_SETTINGS = 422;
/** tickproof's other codes. HTTP assigns neither, so a proxy's answer is not taken for one of them. */
export const FINAL_REFUSALS: Readonly<Record<string, number>> = {
  origin: 471,
  tags: 472,
  code: 473,
  taken: 474,
  create: 475,
};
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
  readonly tags?: unknown;
  readonly code?: unknown;
}

/** The answer to `LIST`: the rooms, or why the request does not fit this server. */
export type ListReply = { readonly rooms: ListedRoom[] } | { readonly reason: string; readonly message: string };
