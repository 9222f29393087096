// What a client and a server say to each other in a WebSocket's text frames, as JSON. Binary frames are game packets.

/**
 * The version of these messages, which rises whenever one changes. The `door` field of `enter`, which carries it, and
 * all of `refused` never change.
 */
export const ADMISSION_VERSION = 2;
/** Where a server listens, unless it is told otherwise. */
export const DEFAULT_PATH = "/tickproof";

/** A STUN or TURN server, as browsers take it. */
export interface IceServer {
  readonly urls: string | readonly string[];
  readonly username?: string;
  readonly credential?: string;
}

/** What a room is found by, such as `{ mode: "duel", region: "eu" }`. */
export type Tags = Readonly<Record<string, string>>;

/** A client's first message. With neither `room` nor `create`, it asks for any free seat. */
export interface Enter {
  readonly type: "enter";
  readonly door: number;
  readonly room?: string | undefined;
  readonly create?: boolean | undefined;
  readonly settings?: unknown;
  readonly tags?: Tags | undefined;
  readonly spectator?: boolean | undefined;
  readonly auth?: unknown;
  /** Whether it would like a data channel. */
  readonly datagrams?: boolean | undefined;
}

/** An address at which one end can be reached. */
export interface Candidate {
  readonly type: "candidate";
  readonly candidate: string;
  readonly mid: string;
}

/** What a player or a spectator asks of its room, once it has been welcomed. */
export type LobbyRequest =
  | { readonly type: "ready"; readonly ready: boolean }
  /** `join` is all of the join data, encoded against the schema's default, in base64. */
  | { readonly type: "choose"; readonly join: string }
  | { readonly type: "chat"; readonly text: string };

/** Everything that a client says. */
export type ClientMessage =
  Enter | { readonly type: "offer"; readonly sdp: string } | Candidate | { readonly type: "recording" } | LobbyRequest;

/** A player or a spectator, as clients are told of it. */
export interface ListedPerson {
  /** Never used twice in a room. It outlasts a reconnect and a rematch. */
  readonly id: number;
  /** Null for a spectator. */
  readonly seat: number | null;
  readonly bot: boolean;
  readonly connected: boolean;
  readonly ready: boolean;
  /** As in `choose`, with the hidden fields at their defaults. */
  readonly join: string;
}

/** Who is in the room. A socket is sent the whole list once, and then only changes. `mergePeople` reads both. */
export interface PeopleMessage {
  readonly type: "people";
  /** The receiver's own id. */
  readonly you: number;
  readonly people: readonly ListedPerson[];
  /** The ids of those who have left. If it is there, `people` holds only those who are new or have changed. */
  readonly gone?: readonly number[];
}

/** Everything that a server says. */
export type ServerMessage =
  /** `iceServers` is null if there will be no data channel. */
  | {
      readonly type: "admitted";
      readonly room: string;
      /** Which of the room's matches a hello will join, from 1. */
      readonly match: number;
      /** The URL to dial for a reconnect, if the server has one of its own. */
      readonly address?: string | undefined;
      readonly sharesCauses: boolean;
      readonly iceServers: readonly IceServer[] | null;
    }
  /** The socket closes next. With `retry`, the same request may succeed later. */
  | { readonly type: "refused"; readonly reason: string; readonly message: string; readonly retry: boolean }
  | { readonly type: "answer"; readonly sdp: string }
  | Candidate
  /** Which way packets go from now on. Either end still takes them from both. */
  | { readonly type: "route"; readonly datagrams: boolean }
  | { readonly type: "recording"; readonly base64: string; readonly last: boolean }
  | { readonly type: "no-recording"; readonly message: string }
  | PeopleMessage
  /** Its sender is sent it too. */
  | { readonly type: "chat"; readonly id: number; readonly seat: number | null; readonly text: string }
  /** A request had no effect. The socket stays open. */
  | {
      readonly type: "declined";
      readonly request: LobbyRequest["type"];
      readonly reason: string;
      readonly message: string;
    }
  /** The room has a new match. The client says hello again on this link, with its token and a later session. */
  | { readonly type: "rematch"; readonly match: number };

/** The list after a message: players by seat, then spectators as they came. Entries that did not change are kept. */
export function mergePeople(before: readonly ListedPerson[], { people, gone }: PeopleMessage): ListedPerson[] {
  const byId = new Map([...(gone ? before : []), ...people].map((person) => [person.id, person]));
  for (const id of gone ?? []) byId.delete(id);
  const last = Number.MAX_SAFE_INTEGER;
  return [...byId.values()].sort((a, b) => (a.seat ?? last) - (b.seat ?? last) || a.id - b.id);
}

/** The object in a text frame, if it holds one. Its fields are not checked. */
export function parseFrame(text: string): Record<string, unknown> | undefined {
  try {
    const value = JSON.parse(text);
    return typeof value === "object" && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}

/** The fields that a client hands on to its user. WebRTC and the decoder of base64 check the others. */
const TEXT_FIELDS = new Map<unknown, string[]>([
  ["admitted", ["room"]],
  ["refused", ["reason", "message"]],
  ["no-recording", ["message"]],
  ["chat", ["text"]],
  ["declined", ["request", "reason", "message"]],
]);

/** The message in a server's text frame, unless it is malformed. */
export function readServerMessage(text: string): ServerMessage | undefined {
  const frame = parseFrame(text);
  const isMalformed = TEXT_FIELDS.get(frame?.type)?.some((name) => typeof frame?.[name] !== "string");
  return isMalformed ? undefined : (frame as ServerMessage | undefined);
}

/** A room's code as a person typed it, in the form in which it was made. */
export function normalRoomCode(typed: string): string {
  return typed.replace(/[\s-]/g, "").toUpperCase();
}

/** JSON for what may hold a game's settings. A Map, a Set and a Uint8Array become arrays, which a server reads back. */
export function jsonWithSettings(message: object): string {
  return JSON.stringify(message, (_key, value) =>
    [Map, Set, Uint8Array].some((type) => value instanceof type) ? [...value] : value,
  );
}
