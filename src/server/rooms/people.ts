import { REPLACED } from "../../netcode/server-end.js";
import type { Member } from "../../netcode/session/roster.js";
import type { LeaveReason, RoomPerson } from "../types.js";
import type { ServerContext } from "./context.js";
import type { LiveRoom } from "./room.js";
import type { RoomGuest } from "./room-guest.js";

/** A player, a spectator or a bot, across its connections and the room's matches. */
export class Person {
  /** What `authenticate` returned, and what `identityKey` made of that. */
  identity: unknown;
  key: string | undefined;
  ready = false;
  /** Its newest socket, until that closes. */
  guest: RoomGuest | undefined;
  /** When its last socket closed. */
  partedAtMs = Number.NEGATIVE_INFINITY;
  /** Set from a rematch until its client has said hello to the new match. */
  isCarried = false;
  /** Why it has left, or is about to. */
  leaveReason: LeaveReason | undefined;
  isGone = false;

  constructor(
    readonly id: number,
    readonly member: Member,
    readonly bot: boolean,
  ) {}

  get isConnected(): boolean {
    return !this.isGone && (this.isCarried || this.member.connection !== null);
  }
}

/** Knows who each member of a room's roster is, and tells the host who comes and goes. */
export class People {
  readonly #context: ServerContext;
  readonly #room: LiveRoom;
  readonly #byMember = new Map<Member, Person>();
  readonly #byGuest = new Map<RoomGuest, Person>();
  /** Calls of `onJoin` and `onLeave`. They wait for `announce`, since a hook may kick, and the netcode may be at work. */
  readonly #news: (() => unknown)[] = [];
  #lastId = 0;

  constructor(context: ServerContext, room: LiveRoom) {
    this.#context = context;
    this.#room = room;
  }

  /** In the order in which they came. */
  get all(): Iterable<Person> {
    return this.#byMember.values();
  }

  of(member: Member): Person {
    return this.#byMember.get(member) as Person;
  }

  /** Who is on a socket, if it has been welcomed and not replaced. */
  on(guest: RoomGuest): Person | undefined {
    return this.#byGuest.get(guest);
  }

  find(matches: (person: Person) => boolean): Person | undefined {
    for (const person of this.all) if (matches(person)) return person;
    return undefined;
  }

  /** A copy for the host. */
  describe({ id, member, bot, isConnected, identity, ready }: Person): RoomPerson {
    const join = this.#context.model.join.clone(member.join) as RoomPerson["join"];
    return { id, seat: member.seat, bot, connected: isConnected, identity, join, ready: ready || bot };
  }

  /** A hello has been answered with a welcome. A bot has no guest. */
  welcomed(member: Member, guest: RoomGuest | undefined, key: string | undefined): Person {
    const known = this.#byMember.get(member);
    const person = known ?? new Person(++this.#lastId, member, guest === undefined);
    this.#byMember.set(member, person);
    if (guest === undefined) return person;
    // One socket is one person, whichever token it shows after a rematch.
    if (this.on(guest) !== person) this.parted(guest);
    const replaced = person.guest === guest ? undefined : person.guest;
    if (replaced !== undefined) this.#byGuest.delete(replaced);
    this.#byGuest.set(guest, person);
    Object.assign(person, { guest, key, identity: guest.identity, isCarried: false, leaveReason: undefined });
    replaced?.sendAway(REPLACED);
    if (known === undefined) this.#news.push(() => this.#context.options.onJoin?.(this.#room, this.describe(person)));
    return person;
  }

  /** A socket has closed. With a reason, its person will not be back. */
  parted(guest: RoomGuest, reason?: LeaveReason): void {
    const person = this.on(guest);
    if (person === undefined) return;
    this.#byGuest.delete(guest);
    if (person.isCarried) this.#room.roster.startGrace(person.member, reason !== undefined);
    person.guest = undefined;
    person.partedAtMs = this.#context.clock.now();
    person.isCarried = false;
    person.leaveReason ??= reason;
  }

  /** The roster has lost a member. */
  left(member: Member): void {
    const person = this.of(member);
    this.#byMember.delete(member);
    if (person.guest !== undefined) this.#byGuest.delete(person.guest);
    person.guest = undefined;
    person.isGone = true;
    person.leaveReason ??= member.hasLeft ? "left" : "timeout";
    this.#noteLeave(person, person.leaveReason);
  }

  /** Keeps each connected person's place for as long as its socket stays open, whatever the game's `graceMs`. */
  carryOver(): void {
    for (const person of this.all) {
      person.isCarried = person.guest !== undefined && person.isConnected;
      if (person.isCarried) person.member.graceTicks = Number.POSITIVE_INFINITY;
    }
  }

  /** The room is closing. Its people stay listed. */
  closed(): void {
    for (const person of this.all) this.#noteLeave(person, person.member.hasLeft ? "left" : "closed");
  }

  /** Calls the hooks that are due. */
  announce(): void {
    for (let call = this.#news.shift(); call !== undefined; call = this.#news.shift())
      this.#context.reporter.hook(this.#room, call);
  }

  #noteLeave(person: Person, reason: LeaveReason): void {
    if (!person.bot) this.#news.push(() => this.#context.options.onLeave?.(this.#room, this.describe(person), reason));
  }
}
