import type { Model } from "../../game/model.js";
import type { Tick } from "../../simulate/tick.js";
import type { Hello, Refusal } from "../wire/handshake.js";
import { TIMEOUT_MS } from "../wire/protocol.js";
import { ReliableChannel } from "../wire/reliable.js";
import type { Connection } from "./connection.js";

/** A player or a spectator, across all of its connections. */
export class Member {
  /** Null for a spectator. */
  readonly seat: number | null;
  readonly token: string;
  /** What `spawn` reads. A lobby may replace it between matches. */
  join: unknown;
  /** Who this is to a signalling server, or "". Every peer is told, so that a new host knows whose seat is whose. */
  identity = "";
  /** −1 for a player whom this host has inherited, and not yet met. */
  clientId: number;
  /** That client's newest session. */
  session = 0;
  /** Whether it has shown that it got a welcome, and with it the token. */
  hasToken = false;
  channel = new ReliableChannel();
  connection: Connection | null = null;
  /** Whether `spawn` has run. */
  spawned = false;
  /** Ticks until a disconnected member loses the seat. */
  graceTicks = 0;
  /** Whether its last connection ended for good, so that it is not waited for. */
  hasLeft = false;

  constructor(seat: number | null, token: string, hello: Pick<Hello, "join" | "clientId">) {
    this.seat = seat;
    this.token = token;
    this.join = hello.join;
    this.clientId = hello.clientId;
  }
}

/** Who is in a room, and in which seat. */
export class Roster {
  /** Players in seat order, then spectators. */
  members: readonly Member[] = [];
  readonly #model: Model;
  readonly #newToken: () => string;
  readonly #maxSpectators: number;
  /** Seats whose players were removed since the last tick. */
  readonly #vacated: number[] = [];
  readonly #onLeft: ((member: Member) => void) | undefined;

  constructor(model: Model, newToken: () => string, maxSpectators: number, onLeft?: (member: Member) => void) {
    this.#onLeft = onLeft;
    this.#model = model;
    this.#newToken = newToken;
    this.#maxSpectators = maxSpectators;
  }

  /** How many seats are taken, also by players who are away. */
  get seated(): number {
    let count = 0;
    for (const member of this.members) if (member.seat !== null) count++;
    return count;
  }

  /** The player in a seat. */
  at(seat: number): Member | undefined {
    return this.members.find((member) => member.seat === seat);
  }

  /** Seats a player who is in the match already, under an earlier host, and has yet to connect to this one. */
  inherit(seat: number, identity: string): void {
    const member = this.#add(new Member(seat, this.#newToken(), { join: undefined, clientId: -1 }));
    member.identity = identity;
    member.spawned = true;
    this.startGrace(member, false);
  }

  /** Takes over the members of a match that has ended. Each keeps its seat and token, and has to say hello again. */
  adopt(members: readonly Member[]): void {
    this.members = members;
    for (const member of members) {
      if (member.connection !== null) member.connection.closed = true;
      member.connection = null;
      member.spawned = false;
      member.channel = new ReliableChannel();
    }
  }

  /** Starts the time for which a member who has no connection keeps its place: none, if it has gone `forGood`. */
  startGrace(member: Member, forGood: boolean): void {
    const graceMs = member.seat === null ? TIMEOUT_MS : this.#model.netcode.graceMs;
    member.graceTicks = forGood ? 0 : Math.round(graceMs / this.#model.tickMs);
    member.hasLeft = forGood;
  }

  /** The member that a hello returns as, if any. */
  returning({ token, clientId }: Hello, identity = ""): Member | undefined {
    if (identity !== "") return this.members.find((member) => member.identity === identity);
    // A client whose welcome was lost has no token yet, and must not be given a second seat.
    return this.members.find((member) =>
      token === "" ? member.clientId === clientId : sameSecret(member.token, token),
    );
  }

  /** Seats a newcomer, in `wanted` if that is free. */
  admit(hello: Hello, wanted: number | undefined): Member | Refusal {
    const max = this.#model.maxSeats;
    let seat: number | null = null;
    if (hello.spectator) {
      if (this.members.length - this.seated >= this.#maxSpectators) {
        return { reason: "full", message: `The room has its ${this.#maxSpectators} spectators. Try again later.` };
      }
    } else {
      const taken = new Set(this.members.map((member) => member.seat));
      seat = wanted !== undefined && !taken.has(wanted) ? wanted : 0;
      while (taken.has(seat)) seat++;
      if (seat >= max) return { reason: "full", message: `All ${max} seats are taken. Join another room, or watch.` };
    }
    return this.#add(new Member(seat, this.#newToken(), hello));
  }

  #add(member: Member): Member {
    const last = this.#model.maxSeats;
    this.members = [...this.members, member].sort((a, b) => (a.seat ?? last) - (b.seat ?? last));
    return member;
  }

  /** Frees a seat at once, so that a newcomer can have it on the very tick on which its player leaves. */
  remove(member: Member): void {
    if (!this.members.includes(member)) return;
    this.members = this.members.filter((other) => other !== member);
    if (member.spawned) this.#vacated.push(member.seat as number);
    this.#onLeft?.(member);
  }

  /** Counts one tick of grace, and frees the seats that have none left. A running match is told through `tick`. */
  update(tick: Tick | null): void {
    for (const member of this.members) {
      if (member.connection === null && member.graceTicks-- <= 0) this.remove(member);
      else if (tick !== null && !member.spawned && member.seat !== null) {
        member.spawned = true;
        tick.joins.push({ seat: member.seat, data: member.join });
      }
    }
    if (this.#vacated.length > 0) for (const seat of this.#vacated.splice(0)) tick?.leaves.push(seat);
  }
}

/** Compares two secrets in constant time, so that timing does not reveal how much of a guess is right. */
function sameSecret(a: string, b: string): boolean {
  let difference = a.length ^ b.length;
  for (let index = 0; index < a.length; index++) difference |= a.charCodeAt(index) ^ b.charCodeAt(index);
  return difference === 0;
}
