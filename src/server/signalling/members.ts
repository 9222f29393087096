import { randomBytes } from "node:crypto";
import { randomToken } from "../secrets.js";
import { Mailbox } from "./mailbox.js";

/** A member that was seen this lately may be on its way in, or back, and keeps its place. */
const KEPT_MS = 30_000;
/** Time enough to connect. Until then a newcomer counts as seated, so that a rush is spread over several rooms. */
const EXPECTED_MS = 10_000;
const IDENTITY_BYTES = 9;

/** One peer that has been let into a room. */
export class SignalMember {
  readonly identity = randomBytes(IDENTITY_BYTES).toString("base64url");
  readonly token = randomToken();
  /** The token from its last time as host. It is kept after that, so that its holder can be told it was replaced. */
  hostToken: string | undefined;
  /** Whether the host last said that it has a link to this member. */
  isLinked = false;
  seenAtMs: number;
  readonly mailbox: Mailbox;

  constructor(nowMs: number, mailBytes: number) {
    this.seenAtMs = nowMs;
    this.mailbox = new Mailbox(mailBytes);
  }
}

/** Who belongs to a room. A guest that is playing says nothing to the server, so its host speaks for it. */
export class SignalMembers {
  readonly byIdentity = new Map<string, SignalMember>();
  #players = 0;
  /** When each player came that the host has not yet counted. */
  #expected: number[] = [];

  /** How many seats the host says are taken. */
  get players(): number {
    return this.#players;
  }

  /** How many seats are taken, counting players who are still connecting. */
  taken(nowMs: number): number {
    this.#expected = this.#expected.filter((atMs) => nowMs - atMs < EXPECTED_MS);
    return this.#players + this.#expected.length;
  }

  add(member: SignalMember, isPlayer: boolean): void {
    this.byIdentity.set(member.identity, member);
    this.taken(member.seenAtMs);
    if (isPlayer) this.#expected.push(member.seenAtMs);
  }

  /** Records the player count and the linked guests that the host reports. */
  describe(players: number, guests: readonly string[], nowMs: number): void {
    this.#expected.splice(0, Math.max(0, players - this.#players));
    this.#players = players;
    for (const member of this.byIdentity.values()) {
      if (member.isLinked) member.seenAtMs = nowMs;
      member.isLinked = guests.includes(member.identity);
    }
  }

  /** The member that has been away longest, if any has been away long enough to be forgotten. */
  stalest(host: SignalMember, nowMs: number): SignalMember | undefined {
    return [...this.byIdentity.values()]
      .filter((member) => member !== host && !member.isLinked && nowMs - member.seenAtMs >= KEPT_MS)
      .sort((a, b) => a.seenAtMs - b.seenAtMs)[0];
  }

  /** Whether another member was linked to the host, and so may have the match's state. */
  hasLinkedBesides(asking: SignalMember): boolean {
    return [...this.byIdentity.values()].some((member) => member !== asking && member.isLinked);
  }
}
