import { BitReader, MalformedError } from "../../schema/bits.js";
import type { LobbyRequest } from "../../transport/admission.js";
import { DECLINES, type Denial } from "../refusals.js";
import { MINUTE_MS, TokenBucket } from "../token-bucket.js";
import type { ServerContext } from "./context.js";
import { decideJoin, type JoinVerdict } from "./join-hooks.js";
import type { People, Person } from "./people.js";
import type { LiveRoom } from "./room.js";
import type { RoomGuest } from "./room-guest.js";

/** How long a player who is away and not ready holds up the start: enough to reload a page. */
const AWAY_HOLD_MS = 5000;

/** What one person may still ask for. It outlasts a reconnect. */
interface Allowance {
  readonly chats: TokenBucket;
  readonly choices: TokenBucket;
}

/** Answers what people ask of a room outside the game: to be ready, to change their join data, and to chat. */
export class RoomLobby {
  readonly #context: ServerContext;
  readonly #room: LiveRoom;
  readonly #people: People;
  readonly #allowances = new WeakMap<Person, Allowance>();
  readonly #roomChats: TokenBucket;
  /** Those for whom `joinAs` is at work, each with the newest choice that it has made since. */
  readonly #choosing = new Map<Person, { join: unknown } | undefined>();

  constructor(context: ServerContext, room: LiveRoom, people: People) {
    this.#context = context;
    this.#room = room;
    this.#people = people;
    this.#roomChats = new TokenBucket(context.limits.roomChatsPerMin, MINUTE_MS);
  }

  /** Whether there is a connected player, and each who is here or has only just gone is ready and has had its last choice answered. */
  get isEveryoneReady(): boolean {
    const nowMs = this.#context.clock.now();
    let isAnyoneThere = false;
    for (const person of this.#people.all) {
      if (person.bot || person.member.seat === null) continue;
      if (person.guest === undefined && nowMs - person.partedAtMs >= AWAY_HOLD_MS) continue;
      if (!person.ready || this.#choosing.has(person)) return false;
      isAnyoneThere ||= person.isConnected;
    }
    return isAnyoneThere;
  }

  /** Carries out a request, or declines it. Returns false if no allowance of its sender's has paid for it. */
  hear(guest: RoomGuest, request: LobbyRequest): boolean {
    const person = this.#people.on(guest);
    const denial = person === undefined ? DECLINES.unseated : this.#pay(person, request);
    if (denial !== undefined) this.#decline(guest, request.type, denial);
    if (person === undefined || denial !== undefined) return false;
    const failure = this.#carryOut(person, request);
    if (failure !== undefined) this.#decline(guest, request.type, failure);
    return true;
  }

  #pay(person: Person, { type }: LobbyRequest): Denial | undefined {
    const { clock, limits } = this.#context;
    const allowance = this.#allowances.get(person) ?? {
      chats: new TokenBucket(limits.chatsPerMin, MINUTE_MS),
      choices: new TokenBucket(limits.choicesPerMin, MINUTE_MS),
    };
    this.#allowances.set(person, allowance);
    if (type !== "chat") return allowance.choices.take(clock.now()) ? undefined : DECLINES.choicesPerMin;
    if (limits.chatsPerMin === 0) return DECLINES.noChat;
    return allowance.chats.take(clock.now()) ? undefined : DECLINES.chatsPerMin;
  }

  #carryOut(person: Person, request: LobbyRequest): Denial | undefined {
    if (request.type === "chat") return this.#chat(person, request.text);
    if (this.#isPlaying(person)) return DECLINES.playing;
    if (request.type === "choose") return this.#read(person, request.join);
    person.ready = request.ready;
    return undefined;
  }

  #isPlaying({ member }: Person): boolean {
    return member.seat !== null && this.#room.phase === "playing";
  }

  #chat({ id, member }: Person, text: string): Denial | undefined {
    const { clock, limits } = this.#context;
    if (text.trim() === "" || text.length > limits.chatLength) {
      const message = `A chat message must have from 1 to ${limits.chatLength} characters.`;
      return { reason: "length", message, ...(text.length > limits.chatLength && { limit: "chatLength" }) };
    }
    if (!this.#roomChats.take(clock.now())) return DECLINES.roomChatsPerMin;
    // A newcomer's first words must not arrive before its name does.
    this.#room.publishPeople();
    for (const { guest } of this.#people.all) guest?.link.say({ type: "chat", id, seat: member.seat, text });
    return undefined;
  }

  #read(person: Person, base64: string): Denial | undefined {
    const { join: ops } = this.#context.model;
    const reader = new BitReader();
    reader.reset(new Uint8Array(Buffer.from(base64, "base64")));
    let join: unknown;
    try {
      join = ops.decode(reader, ops.create(), ops.create());
    } catch (error) {
      if (!(error instanceof MalformedError)) this.#context.reporter.report(error, { room: this.#room });
      return DECLINES.malformed;
    }
    if (this.#choosing.has(person)) this.#choosing.set(person, { join });
    else this.#choose(person, join);
    return undefined;
  }

  /** `joinAs` runs for one choice of a person at a time, so that a slow answer cannot undo a later one. */
  #choose(person: Person, join: unknown): void {
    const { identity, member } = person;
    const apply = (verdict: JoinVerdict): void => {
      const next = this.#choosing.get(person);
      this.#choosing.delete(person);
      if (person.isGone || this.#room.phase === "closed") return;
      if (this.#isPlaying(person)) this.#decline(person.guest, "choose", DECLINES.playing);
      else {
        if ("reason" in verdict) this.#decline(person.guest, "choose", verdict);
        else member.join = verdict.join;
        if (next !== undefined) this.#choose(person, next.join);
      }
    };
    this.#choosing.set(person, undefined);
    const verdict = decideJoin(this.#context, this.#room, { identity, join, spectator: member.seat === null });
    if (verdict instanceof Promise) void verdict.then(apply);
    else apply(verdict);
  }

  #decline(guest: RoomGuest | undefined, request: LobbyRequest["type"], { reason, message, limit }: Denial): void {
    if (limit !== undefined) this.#context.metrics.limitHits.inc({ limit });
    guest?.link.say({ type: "declined", request, reason, message });
  }
}
