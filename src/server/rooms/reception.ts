import { WRONG_TOKEN } from "../../netcode/server-end.js";
import type { Member } from "../../netcode/session/roster.js";
import type { Hello, Refusal } from "../../netcode/wire/handshake.js";
import { DENIALS } from "../refusals.js";
import type { ServerContext } from "./context.js";
import { decideJoin, type JoinVerdict, keyOf } from "./join-hooks.js";
import type { People } from "./people.js";
import type { LiveRoom } from "./room.js";
import type { RoomGuest } from "./room-guest.js";

/** A client that was kicked before this many others is told only that its token is wrong. */
const MAX_REMEMBERED_KICKS = 256;

/** What is known of a socket that has said hello. */
interface Application {
  /** What `identityKey` returned. */
  readonly key: string | undefined;
  /** What its first hello said, which is what `joinAs` is told. */
  readonly spectator: boolean;
  verdict?: JoinVerdict | "pending";
  /** Has its newest hello read again. */
  retry?: (nowMs: number) => void;
}

/** Decides whether a hello gets a place in a room, which one, and with what join data. */
export class Reception {
  locked = false;
  readonly #context: ServerContext;
  readonly #room: LiveRoom;
  readonly #people: People;
  readonly #applications = new WeakMap<RoomGuest, Application>();
  readonly #kicks: { readonly token: string; readonly clientId: number; readonly refusal: Refusal }[] = [];

  constructor(context: ServerContext, room: LiveRoom, people: People) {
    this.#context = context;
    this.#room = room;
    this.#people = people;
  }

  keyOf(guest: RoomGuest): string | undefined {
    return this.#applications.get(guest)?.key;
  }

  /** Keeps the reason for a kick, for a client that was away, or whose connection broke before it heard. */
  rememberKick({ token, clientId }: Member, refusal: Refusal): void {
    if (this.#kicks.push({ token, clientId, refusal }) > MAX_REMEMBERED_KICKS) this.#kicks.shift();
  }

  kickOf(token: string): Refusal | undefined {
    return this.#kicks.find((kick) => kick.token === token)?.refusal;
  }

  /** Returns the hello to seat, or why not, or nothing while the answer has to wait. */
  screen(guest: RoomGuest, hello: Hello, retry: (nowMs: number) => void): Hello | Refusal | undefined {
    const room = this.#room;
    const application = this.#applicationOf(guest, hello);
    if (application === undefined) return DENIALS.join;
    const { key } = application;
    const member = room.roster.returning(hello);
    if (member !== undefined) return this.#people.of(member).key === key ? hello : WRONG_TOKEN;
    const kick = this.#kicks.find(({ token, clientId }) => token === hello.token || clientId === hello.clientId);
    if (kick !== undefined) return kick.refusal;
    if (hello.token !== "") return WRONG_TOKEN;
    // `authenticate` or `joinAs` may have let it in only because it said that it would watch.
    if ((guest.arrival?.spectator || application.spectator) && !hello.spectator) return DENIALS.spectator;
    const own =
      key && this.#people.find((other) => other.key === key && (other.member.seat === null) === hello.spectator);
    if (own) return { ...hello, token: own.member.token, resuming: false };
    if (room.phase === "ended") return room.isRematchDue ? undefined : hello;
    application.retry = retry;
    return this.#refusalFor(guest, hello) ?? this.#decide(guest, application, hello);
  }

  #applicationOf(guest: RoomGuest, { spectator }: Hello): Application | undefined {
    try {
      const application = this.#applications.get(guest) ?? {
        spectator,
        key: keyOf(this.#context.options, guest.identity),
      };
      this.#applications.set(guest, application);
      return application;
    } catch (error) {
      this.#context.reporter.report(error, { room: this.#room });
      return undefined;
    }
  }

  #refusalFor(guest: RoomGuest, { spectator }: Hello): Refusal | undefined {
    const { seating, isDraining, phase } = this.#room;
    if (phase === "closed") return DENIALS.closed;
    if (isDraining) return DENIALS.draining;
    if (this.locked) return DENIALS.locked;
    return spectator || seating.promised.has(guest) || seating.free > 0 ? undefined : DENIALS.full;
  }

  #decide(guest: RoomGuest, application: Application, hello: Hello): Hello | Refusal | undefined {
    const { spectator, join } = hello;
    if (application.verdict === undefined) {
      const verdict = decideJoin(this.#context, this.#room, { identity: guest.identity, join, spectator });
      application.verdict = verdict instanceof Promise ? "pending" : verdict;
      if (verdict instanceof Promise) {
        void verdict.then((late) => {
          application.verdict = late;
          application.retry?.(this.#context.clock.now());
        });
      }
    }
    const { verdict } = application;
    if (verdict === "pending") return undefined;
    if ("reason" in verdict) return verdict;
    // The hook may have closed the room.
    if (this.#room.phase === "closed") return DENIALS.closed;
    if (!spectator) this.#room.seating.makeSpace();
    return { ...hello, join: verdict.join };
  }
}
