import type { Clock } from "../../kit/clock.js";
import { type Fingerprint, HOLD_MS, type Signal } from "../../transport/signalling.js";
import type { SignalLimits } from "../limits.js";
import { randomToken } from "../secrets.js";
import { HeldRequests, type Requester } from "./held-requests.js";
import { Mailbox } from "./mailbox.js";
import { SignalMember, SignalMembers } from "./members.js";
import { REFUSED, type Refused } from "./refusals.js";

/** Short, because a browser has six connections to a server for all its tabs, and the host's tab needs one. */
const GUEST_HOLD_MS = 2000;
/** A host whose poll was cut off asks again at once, if it is still there. */
const HANG_UP_MS = 1500;
/** How long a room waits for a new host: twice the time that a guest takes to notice that the host has gone. */
const ELECTION_MS = 10_000;

/** What a server's rooms share. */
export interface Registry {
  readonly clock: Clock;
  readonly limits: SignalLimits;
  readonly rooms: Map<string, SignalRoom>;
  /** Members' tokens and hosts' tokens. */
  readonly tokens: Map<string, { readonly room: SignalRoom; readonly member: SignalMember }>;
}

/** What a room's maker says of it. */
export interface RoomSetup {
  readonly game: Fingerprint;
  readonly seats: number;
  readonly listed: boolean;
}

/** One room: its members, which of them is the host, and the signals between them. */
export class SignalRoom {
  readonly members = new SignalMembers();
  host: SignalMember;
  isOpen = true;
  readonly #registry: Registry;
  readonly #held: HeldRequests;
  #inbox: Mailbox;
  #term = 0;
  /** When the host counts as gone, unless a poll of its is being held. */
  #goneAtMs = 0;
  #hasResigned = false;
  /** The last host that polled. One that was elected and never did has no part in the match. */
  #formerHost = "";

  constructor(
    registry: Registry,
    readonly code: string,
    readonly setup: RoomSetup,
    isPlayer: boolean,
  ) {
    this.#registry = registry;
    this.#held = new HeldRequests(
      registry.clock,
      () => this.#nextChangeMs(),
      () => (!this.hasHost && this.#nowMs >= this.#nextChangeMs() ? this.close(REFUSED.hostless) : this.#held.review()),
    );
    this.#inbox = new Mailbox(registry.limits.bodyBytes);
    this.host = this.#add(isPlayer);
    registry.rooms.set(code, this);
    this.#elect(this.host);
    this.#held.review();
  }

  get hasHost(): boolean {
    return this.#hostlessMs < 0;
  }

  /** Lets a newcomer in, if need be in the place of one who is long gone. */
  admit(isPlayer: boolean): SignalMember | Refused {
    if (isPlayer && this.members.players >= this.setup.seats) return REFUSED.full;
    if (isPlayer && !this.isOpen) return REFUSED.ended;
    if (this.members.byIdentity.size >= this.#registry.limits.membersPerRoom) {
      const stalest = this.members.stalest(this.host, this.#nowMs);
      if (stalest === undefined) return REFUSED.crowded;
      this.#forget(stalest);
    }
    return this.#add(isPlayer);
  }

  /** Whether a host token of this room still counts. */
  honours(hostToken: string): boolean {
    return hostToken === this.host.hostToken && !this.#hasResigned;
  }

  find(member: SignalMember, canHost: boolean, caller: Requester): void {
    this.#held.hold(member.token, caller, GUEST_HOLD_MS, (isLast) => {
      if (this.hasHost) return { term: this.#term };
      if (canHost) return { formerHost: this.#formerHost, hostToken: this.#elect(member) };
      // A host that is only silent may be back. One that has resigned, or that asks for the host itself, will not.
      const isAbandoned = (this.#hasResigned || member === this.host) && !this.members.hasLinkedBesides(member);
      if (isAbandoned || this.#hostlessMs >= ELECTION_MS) return REFUSED.hostless;
      return isLast ? { term: null } : undefined;
    });
    this.#held.review();
    // The first review may have elected a host, which earlier requests are waiting to hear of.
    this.#held.review();
  }

  /** A signal for a host that has been replaced is dropped. Its sender's poll says so. */
  sendToHost(member: SignalMember, term: number, signal: Signal): object {
    if (term !== this.#term) return {};
    if (signal.type === "offer") member.mailbox.clear();
    return this.#post(this.#inbox, member, signal);
  }

  sendToGuest(identity: string, signal: Signal): object {
    const guest = this.members.byIdentity.get(identity);
    return guest === undefined ? {} : this.#post(guest.mailbox, this.host, signal);
  }

  pollAsGuest(member: SignalMember, term: number, after: number, caller: Requester): void {
    this.#held.hold(member.token, caller, GUEST_HOLD_MS, (isLast) => {
      const letters = member.mailbox.after(after);
      const hostHasGone = term !== this.#term || !this.hasHost;
      return isLast || hostHasGone || letters.length > 0 ? { letters, hostHasGone } : undefined;
    });
    this.#held.review();
  }

  pollAsHost(hostToken: string, after: number, caller: Requester): void {
    const { hostSilenceMs } = this.#registry.limits;
    const attempt = (isLast: boolean): object | undefined => {
      if (!this.honours(hostToken)) return REFUSED.deposed;
      const letters = this.#inbox.after(after);
      this.#goneAtMs = Math.max(this.#goneAtMs, this.#nowMs + hostSilenceMs);
      return isLast || letters.length > 0 ? { letters } : undefined;
    };
    this.#formerHost = this.host.identity;
    this.#held.hold(hostToken, caller, HOLD_MS, attempt, () => {
      this.#goneAtMs = this.#nowMs + Math.min(HANG_UP_MS, hostSilenceMs);
    });
    this.#held.review();
  }

  /** The host was told to wait this long, so its silence until then means nothing. */
  excuseHost(waitMs: number): void {
    this.#goneAtMs = Math.max(this.#goneAtMs, this.#nowMs + waitMs + this.#registry.limits.hostSilenceMs);
    this.#held.review();
  }

  resign(): void {
    this.#hasResigned = true;
    this.#formerHost = this.host.identity;
    this.#goneAtMs = this.host.seenAtMs = this.#nowMs;
    this.#held.review();
  }

  close(refusal: Refused): void {
    this.#held.close(refusal);
    for (const member of this.members.byIdentity.values()) this.#forget(member);
    this.#registry.rooms.delete(this.code);
  }

  get #nowMs(): number {
    return this.#registry.clock.now();
  }

  /** Below zero while there is a host. */
  get #hostlessMs(): number {
    const isPolling = !this.#hasResigned && this.#held.has(this.host.hostToken as string);
    return isPolling ? Number.NEGATIVE_INFINITY : this.#nowMs - this.#goneAtMs;
  }

  #nextChangeMs(): number {
    const hostlessMs = this.#hostlessMs;
    if (hostlessMs === Number.NEGATIVE_INFINITY) return Number.POSITIVE_INFINITY;
    return this.#goneAtMs + (hostlessMs < 0 ? 0 : this.#registry.limits.hostlessRoomMs);
  }

  #elect(member: SignalMember): string {
    const { tokens, limits } = this.#registry;
    const hostToken = randomToken();
    tokens.delete(member.hostToken ?? "");
    tokens.set(hostToken, { room: this, member });
    member.hostToken = hostToken;
    this.host = member;
    this.#term++;
    this.#hasResigned = false;
    this.#goneAtMs = this.#nowMs + limits.hostSilenceMs;
    this.#inbox = new Mailbox(limits.bodyBytes);
    for (const each of this.members.byIdentity.values()) each.mailbox.clear();
    return hostToken;
  }

  #post(mailbox: Mailbox, from: SignalMember, signal: Signal): object {
    if (!mailbox.put(from.identity, signal)) return REFUSED.mailbox;
    this.#held.review();
    return {};
  }

  #add(isPlayer: boolean): SignalMember {
    const member = new SignalMember(this.#nowMs, this.#registry.limits.bodyBytes);
    this.members.add(member, isPlayer);
    this.#registry.tokens.set(member.token, { room: this, member });
    return member;
  }

  #forget({ identity, token, hostToken = "" }: SignalMember): void {
    this.members.byIdentity.delete(identity);
    this.#inbox.forget(identity);
    this.#registry.tokens.delete(token);
    this.#registry.tokens.delete(hostToken);
  }
}
