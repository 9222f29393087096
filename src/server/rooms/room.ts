import { resolveJsonSettings } from "../../game/json-settings.js";
import type { Connection } from "../../netcode/session/connection.js";
import { Member, type Roster } from "../../netcode/session/roster.js";
import { ServerCommands } from "../../netcode/session/server-commands.js";
import type { Refusal } from "../../netcode/wire/handshake.js";
import type { MatchSetup } from "../../simulate/tick.js";
import { describe } from "../../text/describe.js";
import { requireKnownOptions } from "../../text/known-options.js";
import type { Tags } from "../../transport/admission.js";
import type { ServerDriver } from "../../transport/server-driver.js";
import { asHost, owner, RoomGuard } from "../guard/room-guard.js";
import { DENIALS } from "../refusals.js";
import { randomSeed } from "../secrets.js";
import type { LeaveReason, Room, RoomMetrics, RoomParticipant, RoomPerson, RoomPlayer } from "../types.js";
import type { ServerContext } from "./context.js";
import type { RoomInternals } from "./internals.js";
import { RoomLobby } from "./lobby.js";
import { People } from "./people.js";
import { PeopleFeed } from "./people-feed.js";
import { Reception } from "./reception.js";
import type { RoomGuest } from "./room-guest.js";
import { type MatchVenue, RoomMatch } from "./room-match.js";
import { Seating } from "./seating.js";

export type { RoomGuest };

const SAMPLE_MS = 1000;
/** How long a draining room waits for its clients to acknowledge the end. */
const END_ACK_MS = 1000;
/** How long a rematch waits for its clients to acknowledge the end, and then again for them to say hello. */
const REMATCH_WAIT_MS = 2000;

/** What a room is made from. */
export interface RoomPlan extends RoomInternals {
  readonly code: string;
  readonly settings: unknown;
  readonly isListed: boolean;
  readonly tags?: Tags | undefined;
  readonly onClosed: () => void;
  /** Called after every tick, also while the match waits or is over. */
  readonly afterTick?: () => void;
}

/** A room on a server, from when it is made until it closes. It holds one match at a time, and its people outlast each. */
export class LiveRoom implements Room {
  readonly code: string;
  readonly isListed: boolean;
  readonly tags: Tags;
  readonly seating: Seating;
  readonly lobby: RoomLobby;
  /** Everyone with a socket to this room, seated or not. */
  readonly guests = new Set<RoomGuest>();
  readonly #context: ServerContext;
  readonly #plan: RoomPlan;
  readonly #venue: MatchVenue;
  readonly #people: People;
  readonly #feed: PeopleFeed;
  readonly #reception: Reception;
  #present: RoomMatch;
  /** What `rematch` asked for, until that match is made. */
  #next: { readonly settings: unknown; readonly serverCommands: ServerCommands } | undefined;
  /** The last match to end, until its `onEnd` has settled. */
  #concluding: RoomMatch | undefined;
  /** The match that each running call of `onEnd` is about, since a slow one may outlast the next match. */
  readonly #subjects = new WeakMap<object, RoomMatch>();
  #failures = 0;
  #sampledAtMs = 0;
  #visitedAtMs: number;
  #rematchedAtMs = Number.NEGATIVE_INFINITY;
  #drainByMs: number | undefined;
  #closed = false;

  constructor(context: ServerContext, plan: RoomPlan) {
    this.code = plan.code;
    this.isListed = plan.isListed;
    this.tags = Object.freeze({ ...plan.tags });
    this.#context = context;
    this.#plan = plan;
    this.#visitedAtMs = context.clock.now();
    const people = new People(context, this);
    this.#people = people;
    const { lobby, joinAs } = context.options;
    this.#feed = new PeopleFeed(context.model, people, lobby === true || joinAs !== undefined);
    this.#reception = new Reception(context, this, people);
    this.lobby = new RoomLobby(context, this, people);
    const guard = new RoomGuard(
      context.limits.ruleMs,
      (error) => this.#fail(error),
      (error) => context.reporter.report(error, { room: this }),
    );
    const callbacks: MatchVenue["callbacks"] = {
      screen: (connection, hello, retry) => {
        const guest = this.#guestOn(connection);
        return guest === undefined ? hello : this.#reception.screen(guest, hello, retry);
      },
      onGreeted: (connection, answer) => this.#greeted(connection, answer),
      onLeft: (member) => people.left(member),
      mayStart: () => this.#mayStart(),
      beforeTicks: () => {
        for (const guest of this.guests) guest.readHeld();
        people.announce();
      },
      afterTick: (startedAtMs) => this.#afterTick(startedAtMs),
      onError: (error) => this.#fail(error),
    };
    this.#venue = { context, room: this, plan, guard, people, callbacks };
    this.#present = new RoomMatch(this.#venue, 1, plan.match ?? newSetup(plan.settings));
    this.seating = new Seating(context, this.driver.end);
  }

  /** The present match's. */
  get driver(): ServerDriver {
    return this.#present.driver;
  }

  get roster(): Roster {
    return this.#present.state.roster;
  }

  get match(): number {
    return this.#present.number;
  }

  get phase(): Room["phase"] {
    return this.#closed ? "closed" : this.#present.state.phase;
  }

  get locked(): boolean {
    return this.#reception.locked;
  }

  get isDraining(): boolean {
    return this.#drainByMs !== undefined;
  }

  get isRematchDue(): boolean {
    return this.#next !== undefined;
  }

  /** Whether quick match may send a stranger here, if there is a place. */
  get isOpen(): boolean {
    if (this.locked || this.isDraining) return false;
    return this.phase === "waiting" || (this.phase === "playing" && !this.#context.options.lobby);
  }

  get people(): RoomPerson[] {
    return this.roster.members.map((member) => this.#people.describe(this.#people.of(member)));
  }

  get players(): RoomPlayer[] {
    return this.roster.members.flatMap((member) => {
      const { seat, connection } = member;
      if (seat === null) return [];
      return {
        ...this.#people.describe(this.#people.of(member)),
        seat,
        limited: connection?.flow.isLimited ?? false,
        limitedPct: this.#present.health.limitedPctOf(member),
      };
    });
  }

  get spectators(): number {
    return this.roster.members.length - this.roster.seated;
  }

  get participants(): readonly RoomParticipant[] {
    return (this.#subject ?? this.#present).participants;
  }

  /** The match that has ended, to code that runs within its `onEnd`. */
  get #subject(): RoomMatch | undefined {
    const call = owner.getStore();
    return call && this.#subjects.get(call);
  }

  recording(): Uint8Array {
    return (this.#subject ?? this.#concluding ?? this.#present).recording();
  }

  metrics(): RoomMetrics {
    return (this.#subject ?? this.#concluding ?? this.#present).metrics();
  }

  lock(): void {
    this.#reception.locked = true;
  }

  unlock(): void {
    this.#reception.locked = false;
  }

  kick(whom: number | { readonly id: number }, reason: string = DENIALS.kicked.message): void {
    const isSeat = typeof whom === "number";
    if (!isSeat && typeof whom?.id !== "number")
      throw new TypeError(`kick takes a seat or one of room.people, not ${describe(whom)}.`);
    if (typeof reason !== "string") throw new TypeError(`A kick's reason must be a string, not ${describe(reason)}.`);
    const person = this.#people.find(({ id, member }) => (isSeat ? member.seat === whom : id === whom.id));
    if (person === undefined) {
      const cause = isSeat ? `seat ${whom}: it is empty` : `person ${whom.id}: that person has left`;
      throw new RangeError(`Cannot kick ${cause}. room.people lists who is in room ${this.code}.`);
    }
    if (this.#closed) return;
    const { member, guest } = person;
    const refusal = { reason: DENIALS.kicked.reason, message: reason };
    person.leaveReason = "kicked";
    this.#context.metrics.refusals.inc({ reason: refusal.reason });
    if (person.bot) this.seating.dismiss(member);
    else {
      this.#reception.rememberKick(member, refusal);
      asHost(() => guest?.sendAway(refusal));
      this.roster.remove(member);
    }
  }

  /** Why the holder of a token was kicked, if it was. */
  kickOf(token: string): Refusal | undefined {
    return this.#reception.kickOf(token);
  }

  send(name: string, data?: unknown): void {
    const isOver = this.phase === "ended" || this.phase === "closed";
    // With no match to run it, a command is checked and dropped: a timer of the host's cannot know when a match ends.
    const { serverCommands } = isOver
      ? (this.#next ?? { serverCommands: new ServerCommands(this.#context.model) })
      : this.#present.state;
    serverCommands.add(name, data);
  }

  rematch(options: { readonly settings?: unknown } = {}): boolean {
    const { model } = this.#context;
    requireKnownOptions("rematch", options, ["settings"]);
    if (this.phase === "waiting" || this.phase === "playing") {
      const cause = this.phase === "waiting" ? "has not started" : "is still being played";
      throw new Error(
        `Cannot rematch in room ${this.code}: match ${this.match} ${cause}. Call rematch from onEnd, or later.`,
      );
    }
    const settings = resolveJsonSettings(model, (this.#next ?? this.#present.setup).settings, options.settings);
    if (this.#closed || this.isDraining) return false;
    this.#next = { settings, serverCommands: this.#next?.serverCommands ?? new ServerCommands(model) };
    return true;
  }

  close(): void {
    this.#close("host", DENIALS.closed);
  }

  /** Takes no more newcomers, and closes once the match is over, which it is by `deadlineMs` at the latest. */
  drain(deadlineMs: number): void {
    this.#drainByMs = deadlineMs;
    this.#next = undefined;
  }

  /** Brings the metrics' counters up to date. */
  count(): void {
    this.#present.count();
  }

  /** Tells clients what has changed about the people. */
  publishPeople(): void {
    asHost(() => this.#feed.publish());
  }

  /** A guest's socket is closing. With a reason, its person will not be back. */
  part(guest: RoomGuest, reason?: LeaveReason): void {
    this.guests.delete(guest);
    this.seating.promised.delete(guest);
    this.#people.parted(guest, reason);
  }

  #guestOn(connection: Connection): RoomGuest | undefined {
    for (const guest of this.guests) if (guest.connection === connection) return guest;
    return undefined;
  }

  #greeted(connection: Connection, answer: Member | Refusal): void {
    const guest = this.#guestOn(connection);
    if (guest !== undefined) this.seating.promised.delete(guest);
    if (answer instanceof Member) {
      const before = guest && this.#people.on(guest);
      const person = this.#people.welcomed(answer, guest, guest && this.#reception.keyOf(guest));
      // The list goes ahead of the welcome, so that a client has it as soon as it is connected.
      if (guest !== undefined && person !== before) this.#feed.inform(person);
      guest?.seated(answer);
      if (guest !== undefined) this.#present.health.follow(connection, answer);
    } else if (guest !== undefined) this.#context.metrics.refusals.inc({ reason: answer.reason });
  }

  #mayStart(): boolean {
    const { clock, options } = this.#context;
    const isEarly = clock.now() - this.#rematchedAtMs < REMATCH_WAIT_MS;
    if (isEarly && this.#people.find(({ isCarried }) => isCarried)) return false;
    // Someone whom quick match has sent here must not land in a running match.
    return !options.lobby || (this.seating.promised.size === 0 && this.lobby.isEveryoneReady);
  }

  #afterTick(startedAtMs: number): void {
    if (this.#closed) return;
    this.seating.tick(startedAtMs);
    const nowMs = this.#context.clock.now();
    this.#context.metrics.tickSeconds.observe((nowMs - startedAtMs) / 1000);
    if (nowMs - this.#sampledAtMs >= SAMPLE_MS) {
      this.#sampledAtMs = nowMs;
      if (this.phase === "playing") this.#present.health.sample();
      this.count();
    }
    if (this.#drainByMs !== undefined && nowMs >= this.#drainByMs && this.phase === "playing")
      this.#present.state.end();
    this.#people.announce();
    if (this.phase === "ended") this.#noteEnd();
    this.#rematchIfDue(nowMs);
    this.publishPeople();
    if (this.#plan.afterTick) asHost(this.#plan.afterTick);
    this.#closeIfDue(nowMs);
  }

  #rematchIfDue(nowMs: number): void {
    const ended = this.#present;
    if (this.#next === undefined) return;
    if (!ended.isEndKnown && nowMs - (ended.endedAtMs ?? nowMs) < REMATCH_WAIT_MS) return;
    const { settings, serverCommands } = this.#next;
    const { members } = this.roster;
    this.#next = undefined;
    this.#rematchedAtMs = nowMs;
    ended.count();
    this.#people.carryOver();
    this.#present = new RoomMatch(this.#venue, ended.number + 1, newSetup(settings), { members, serverCommands });
    this.seating.moveTo(this.driver.end, nowMs);
    // It stops last, because a driver that has stopped reports no errors.
    ended.driver.stop();
    asHost(() => {
      for (const guest of this.guests) guest.startOver();
    });
  }

  #closeIfDue(nowMs: number): void {
    const { limits } = this.#context;
    const { people } = this.seating;
    const sinceEndMs = nowMs - (this.#present.endedAtMs ?? nowMs);
    if (people > 0 || this.guests.size > 0) this.#visitedAtMs = nowMs;
    if (this.isDraining) {
      if (people === 0 || this.phase === "waiting" || this.#present.isEndKnown || sinceEndMs >= END_ACK_MS)
        this.#close("drained", DENIALS.draining);
    } else if (sinceEndMs >= limits.endedRoomMs && !this.isRematchDue) this.#close("ended", DENIALS.closed);
    else if (nowMs - this.#visitedAtMs >= limits.emptyRoomMs) this.#close("empty", DENIALS.closed);
  }

  #noteEnd(): void {
    const { options, reporter } = this.#context;
    const match = this.#present;
    if (match.endedAtMs !== undefined || match.state.current === undefined) return;
    const outcome = match.conclude();
    for (const person of this.#people.all) person.ready = false;
    if (options.onEnd === undefined) return;
    reporter.hook(this, async () => {
      const call = owner.getStore() as object;
      this.#subjects.set(call, match);
      this.#concluding = match;
      try {
        await options.onEnd?.(this, outcome as never);
      } finally {
        this.#subjects.delete(call);
        if (this.#concluding === match) this.#concluding = undefined;
      }
    });
  }

  #fail(error: unknown): void {
    // The recording to save is that of the match that failed.
    this.#concluding = undefined;
    this.#close("error", DENIALS.error);
    this.#context.reporter.roomFailed(this, error, this.#failures++ === 0);
  }

  #close(reason: string, refusal: Refusal): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#next = undefined;
    this.driver.stop();
    this.count();
    this.#context.metrics.closedRooms.inc({ reason });
    this.#people.announce();
    this.#people.closed();
    asHost(() => {
      this.#plan.onClosed();
      for (const guest of this.guests) guest.sendAway(refusal);
    });
    this.#noteEnd();
    this.#people.announce();
  }
}

function newSetup(settings: unknown): MatchSetup {
  return { moveSeed: randomSeed(), stepSeed: randomSeed(), settings };
}
