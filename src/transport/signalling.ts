// What peers and a signalling server say to each other. Each request is a POST of JSON, and so is each reply.

import type { IceServer, Tags } from "./admission.js";

/**
 * The path of the routes, under a server's own. The version rises whenever a message changes, but a refusal's shape
 * never does.
 */
export const SIGNAL_PATH = "/signal/";
export const SIGNAL_VERSION = "v1";
/** Where a game's server lists its own rooms, under its path. It takes the lobby's request, with `tags`. */
export const LIST_PATH = "/rooms";
/** The most rooms in one list. */
export const MAX_LISTED = 100;
/** The longest that a request is held. Below the idle timeouts of common proxies. */
export const HOLD_MS = 10_000;
/** The most ICE candidates in one signal. A machine has a few for each of its networks. */
export const MAX_CANDIDATES = 16;

/** What tells one build's rules from another's. The server only compares it. */
export interface Fingerprint {
  readonly name: string;
  readonly version: string;
  readonly schemaHash: number;
  readonly netcodeHash: number;
}

/** One step in setting up a peer connection. */
export interface Signal {
  readonly type: "offer" | "answer" | "candidates";
  /** Drawn by the guest for each attempt, so that the late signals of an earlier one are told apart. */
  readonly call: number;
  /** The session description, or "" in a signal that only brings more candidates. */
  readonly sdp: string;
  readonly candidates: readonly { readonly candidate: string; readonly mid: string }[];
  /** Whether the host explains corrections. Only an answer has it. */
  readonly sharesCauses?: boolean | undefined;
}

/** A signal as it is delivered. The server fills in `from`, and numbers each mailbox's letters from 1. */
export interface Letter extends Signal {
  readonly from: string;
  readonly number: number;
}

/** A room in the public lobby. */
export interface ListedRoom {
  readonly room: string;
  readonly players: number;
  readonly seats: number;
  /** Whether a newcomer can have a seat. */
  readonly isOpen: boolean;
  /** A server's room has these two, and a peer's does not. */
  readonly tags?: Tags;
  readonly phase?: "waiting" | "playing";
}

/** A place in a room. Whoever made the room also gets `hostToken`. */
export interface Membership {
  readonly room: string;
  readonly identity: string;
  readonly token: string;
  readonly hostToken?: string | undefined;
  readonly iceServers: readonly IceServer[];
}

/** The body of any reply whose status is not 200. */
export interface SignalRefusal {
  readonly reason: string;
  readonly message: string;
  readonly retry: boolean;
}

/** The fields of every request that the server's `authenticate` hook checks. */
type Entering = { game: Fingerprint; auth?: unknown };

type SignalRoute<Request, Reply = object> = { request: Request; reply: Reply };

/** Every route. `term` counts a room's hosts, and `after` is the number of the last letter that the caller has. */
export interface Routes {
  lobby: SignalRoute<Entering, { rooms: ListedRoom[] }>;
  create: SignalRoute<Entering & { seats: number; listed: boolean }, Membership>;
  /** The fullest listed room with a seat, or else a new one. */
  match: SignalRoute<Entering & { seats: number; spectator: boolean }, Membership>;
  join: SignalRoute<Entering & { room: string; spectator: boolean }, Membership>;
  rejoin: SignalRoute<Entering & { room: string; token: string }, Membership>;
  /** Held until there is a host. `term` is null if there is none yet. */
  "guest/find": SignalRoute<
    { token: string; canHost: boolean },
    { term: number | null } | { hostToken: string; formerHost: string }
  >;
  "guest/send": SignalRoute<{ token: string; term: number; signal: Signal }>;
  /** Held until there is a letter, or that term's host has gone. */
  "guest/poll": SignalRoute<
    { token: string; term: number; after: number },
    { letters: Letter[]; hostHasGone: boolean }
  >;
  "host/poll": SignalRoute<{ hostToken: string; after: number }, { letters: Letter[] }>;
  "host/send": SignalRoute<{ hostToken: string; to: string; signal: Signal }>;
  /** `guests` are the identities to which the host has links. */
  "host/describe": SignalRoute<{ hostToken: string; players: number; isOpen: boolean; guests: string[] }>;
  "host/resign": SignalRoute<{ hostToken: string }>;
}
