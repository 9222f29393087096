import { REPLACED } from "../netcode/server-end.js";
import type { Member } from "../netcode/session/roster.js";
import { Guest } from "../server/admission/guest.js";
import { DENIALS, type Denial } from "../server/refusals.js";
import type { ServerContext } from "../server/rooms/context.js";
import type { LiveRoom } from "../server/rooms/room.js";
import type { DatagramOptions, Entrant } from "../server/types.js";
import { ClientSocket } from "./client-socket.js";
import type { ColyseusGuard } from "./guard.js";
import type { ColyseusClient, ColyseusRoom } from "./types.js";

const NO_SPECTATORS: Denial = {
  reason: "full",
  message: "This room takes no spectators. The server's owner can allow them with limits.spectatorsPerRoom.",
};
const NEEDS_MATCHMAKER = "The server's owner can allow that with gameRoom's option matchMaker.";
const NO_TAGS: Denial = { reason: "tags", message: `This server does not find rooms by tags. ${NEEDS_MATCHMAKER}` };
const NO_CODES: Denial = { reason: "create", message: `This server takes no chosen codes. ${NEEDS_MATCHMAKER}` };

/** One of Colyseus's seats, across its connections. */
interface ColyseusSession {
  readonly cameToWatch: boolean;
  socket?: ClientSocket;
  guest?: Guest;
  /** Its place in the match, and the newest client that was welcomed to it. */
  seat?: { readonly member: Member; readonly client: ColyseusClient } | undefined;
  /** Gives up the seat that Colyseus is holding. */
  release?: (() => void) | undefined;
}

/** Keeps Colyseus's seats and the match's in step: each is held as long as the other, and one token opens both. */
export class Sessions {
  readonly #context: ServerContext;
  readonly #room: ColyseusRoom;
  readonly #live: LiveRoom;
  readonly #guard: ColyseusGuard;
  readonly #hasDirectory: boolean;
  readonly #byId = new Map<string, ColyseusSession>();

  constructor(context: ServerContext, room: ColyseusRoom, live: LiveRoom, guard: ColyseusGuard, hasDirectory: boolean) {
    this.#context = context;
    this.#room = room;
    this.#live = live;
    this.#guard = guard;
    this.#hasDirectory = hasDirectory;
  }

  join(client: ColyseusClient, cameToWatch: boolean): void {
    this.#byId.set(client.sessionId, { cameToWatch });
    this.connect(client);
  }

  /** A session has a new connection. */
  connect(client: ColyseusClient): void {
    const session = this.#byId.get(client.sessionId);
    if (session === undefined) return;
    session.release = undefined;
    session.socket?.end();
    session.socket = new ClientSocket(client, this.#context.clock);
    if (session.seat !== undefined) client.reconnectionToken = session.seat.member.token;
    const lobby = {
      context: this.#context,
      rooms: { place: (entrant: Entrant) => this.#place(session, entrant) },
      recordings: this.#guard.recordings,
      datagrams: () => this.#context.options.datagrams as DatagramOptions | undefined,
    };
    const caller = {
      address: this.#guard.addressOf(client),
      onSeated: (member: Member) => this.#seated(session, member, client),
    };
    session.guest = new Guest(lobby, session.socket, caller);
    session.guest.identity = client.auth;
  }

  hear(client: ColyseusClient, message: unknown): void {
    this.#byId.get(client.sessionId)?.socket?.hear(message);
  }

  /** Tells the client with this token that it has been replaced. Otherwise it would reconnect and replace the new one. */
  replace(token: string): void {
    for (const { socket, guest } of this.#byId.values()) {
      // With `retry` the seat stays.
      if (socket?.client.reconnectionToken === token) guest?.sendAway({ ...REPLACED, retry: true });
    }
  }

  /** A connection is gone. If the match keeps its seat, so does Colyseus, until `releaseLapsed`. */
  drop(client: ColyseusClient): void {
    const session = this.#byId.get(client.sessionId);
    if (session?.socket?.client !== client) return;
    session.socket.end();
    if (session.seat === undefined || !this.#isSeated(session) || this.#live.phase === "closed") return;
    // A reconnection leaves a token of Colyseus's own in the older client.
    session.seat.client.reconnectionToken = session.seat.member.token;
    // Not for `client`: Colyseus holds nothing for a connection that broke before its handshake was done.
    const held = this.#room.allowReconnection(session.seat.client, "manual");
    // Either way a hook follows: `onReconnect`, or `onLeave`.
    held.catch(() => {});
    session.release = () => held.reject?.(false);
  }

  /** Colyseus has given up a seat, so the match does. */
  leave(client: ColyseusClient): void {
    const session = this.#byId.get(client.sessionId);
    this.#byId.delete(client.sessionId);
    session?.socket?.end();
    if (session?.seat !== undefined) this.#live.roster.startGrace(session.seat.member, true);
  }

  /** Frees the seats that Colyseus holds and the match no longer does. */
  releaseLapsed(): void {
    for (const session of this.#byId.values()) {
      if (session.release === undefined || this.#isSeated(session)) continue;
      session.release();
      session.release = undefined;
    }
  }

  #isSeated({ seat }: ColyseusSession): boolean {
    return seat !== undefined && this.#live.roster.members.includes(seat.member);
  }

  #place(session: ColyseusSession, { room, create, tags, spectator }: Entrant): LiveRoom | Denial {
    if (this.#live.phase === "closed") return DENIALS.closed;
    if (!this.#hasDirectory && Object.keys(tags ?? {}).length > 0) return NO_TAGS;
    if (!this.#hasDirectory && create && room !== undefined) return NO_CODES;
    if (spectator && this.#context.limits.spectatorsPerRoom === 0) return NO_SPECTATORS;
    // `onAuth` may have let it in only because it said that it would watch.
    if (session.cameToWatch && !spectator) return DENIALS.spectator;
    if (room !== undefined || create || spectator) return this.#live;
    // The matchmaker learns a moment late that a room is full, locked or under way.
    return this.#live.isOpen && this.#live.seating.free > 0 ? this.#live : DENIALS.noSeat;
  }

  #seated(session: ColyseusSession, member: Member, client: ColyseusClient): void {
    // One Colyseus session holds at most one seat in the match, whichever tokens its client presents.
    if (session.seat !== undefined && session.seat.member !== member)
      this.#live.roster.startGrace(session.seat.member, true);
    for (const other of this.#byId.values()) if (other.seat?.member === member) other.seat = undefined;
    session.seat = { member, client };
    client.reconnectionToken = member.token;
  }
}
