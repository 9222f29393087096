import type { ServerEnd } from "../../netcode/server-end.js";
import type { Connection } from "../../netcode/session/connection.js";
import type { Member } from "../../netcode/session/roster.js";
import type { ServerContext } from "./context.js";
import { RoomBot } from "./room-bot.js";

/** Shares out a room's seats: first to people who have one, then to those who were promised one, then to bots. */
export class Seating {
  /** Clients that were sent here for a free seat, and whose hello is still on its way. */
  readonly promised = new Set<object>();
  readonly #context: ServerContext;
  #end: ServerEnd;
  readonly #bots = new Map<Connection | null, RoomBot>();

  constructor(context: ServerContext, end: ServerEnd) {
    this.#context = context;
    this.#end = end;
  }

  /** Players and spectators, also those who are away. */
  get people(): number {
    return this.#end.match.roster.members.length - this.#bots.size;
  }

  /** How many more people can be given a seat. A bot's counts as free. */
  get free(): number {
    return this.#empty + this.#bots.size - this.promised.size;
  }

  get #empty(): number {
    return this.#context.model.maxSeats - this.#end.match.roster.seated;
  }

  isBot(connection: Connection | null): boolean {
    return this.#bots.has(connection);
  }

  /** Has a bot give up its seat, if there is no other for a person who is about to sit down. */
  makeSpace(): void {
    const bot = this.#empty > 0 ? undefined : [...this.#bots.values()].at(-1);
    if (bot !== undefined) this.dismiss(bot.connection.member as Member);
  }

  /** Frees a bot's seat at once. */
  dismiss(member: Member): void {
    const bot = this.#bots.get(member.connection) as RoomBot;
    this.#bots.delete(bot.connection);
    bot.release();
    this.#end.close(bot.connection, true);
    this.#end.match.roster.remove(member);
  }

  /** Goes on with a rematch, in which each bot has the seat that it had. */
  moveTo(end: ServerEnd, nowMs: number): void {
    const bots = [...this.#bots.values()];
    this.#end = end;
    this.#bots.clear();
    for (const bot of bots) {
      const { seat, token } = bot.connection.member as Member;
      bot.release();
      this.#sit(new RoomBot(this.#context, end, seat as number, token), nowMs);
    }
  }

  #sit(bot: RoomBot, nowMs: number): void {
    this.#bots.set(bot.connection, bot);
    bot.sit(nowMs);
  }

  /** Seats the bots that are missing, and lets each play. */
  tick(nowMs: number): void {
    const { phase, roster } = this.#end.match;
    const count = phase === "ended" || this.people === 0 ? 0 : (this.#context.options.bots?.count ?? 0);
    for (let missing = Math.min(count - this.#bots.size, this.#empty - this.promised.size); missing > 0; missing--) {
      let seat = 0;
      while (roster.members[seat]?.seat === seat) seat++;
      this.#sit(new RoomBot(this.#context, this.#end, seat), nowMs);
    }
    for (const bot of this.#bots.values()) bot.tick(nowMs);
  }
}
