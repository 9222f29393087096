import type { CallObserver } from "../game/call.js";
import { Journal } from "../game/journal.js";
import type { Model } from "../game/model.js";
import { Simulator } from "../game/simulator.js";
import { type Command, clear, type GameEvent, type MatchSetup, type Move, type Tick } from "../game/tick.js";
import type { Connection } from "./connection.js";
import type { Hello, Refusal } from "./handshake.js";
import { eventMessage, outcomeMessage, teleportMessage } from "./messages.js";
import type { Misprediction } from "./prediction.js";
import type { Phase } from "./protocol.js";
import { type Member, Roster } from "./roster.js";
import { SeatInputs } from "./seat-inputs.js";

/** How to run one match. */
export interface MatchOptions {
  readonly model: Model;
  readonly match: MatchSetup;
  /** Makes the secret with which a player returns to a seat. */
  readonly newToken: () => string;
  /** The match starts once this many seats are taken. Default: the game's fewest. */
  readonly startWith?: number;
  readonly maxSpectators?: number;
  /** How many ticks the journal keeps. Default: the two that a match needs. */
  readonly journalTicks?: number;
  readonly observer?: CallObserver;
  /** With this, clients send their account of each correction. It is theirs, so it may be false. */
  readonly onMisprediction?: (member: Member, claim: Misprediction) => void;
  /** Asked before a newcomer is seated, and not for one who returns. It may refuse, or free a seat. */
  readonly screen?: (connection: Connection, hello: Hello) => Refusal | undefined;
  /** Told how each connection's hello was answered. */
  readonly onGreeted?: (connection: Connection, answer: Member | Refusal) => void;
  /** Told of each finished tick, from tick 0. */
  readonly onTick?: (tick: Tick) => void;
}

/** The authority's match: its roster, its seats' inputs and its ticks. It knows no packet. */
export class ServerMatch {
  readonly journal: Journal;
  readonly roster: Roster;
  readonly simulator: Simulator;
  phase: Phase = "waiting";
  /** The newest finished tick. Undefined while waiting. */
  current: Tick | undefined;
  /** Commands for the next tick. */
  readonly commands: Command[] = [];
  readonly #options: MatchOptions;
  /** By seat. An entry stays after its player leaves, since a seat's input numbers are never used twice. */
  readonly #inputs: (SeatInputs | undefined)[] = [];
  #outcome: Uint8Array | undefined;

  constructor(options: MatchOptions) {
    const { model } = options;
    this.#options = options;
    this.journal = new Journal(model, options.journalTicks);
    this.roster = new Roster(model, options.newToken, options.maxSpectators ?? 0);
    this.simulator = new Simulator(model, options.match, options.observer);
  }

  /** Gives a member's new connection its own input numbers. */
  attach(member: Member, connection: Connection, fresh: boolean): void {
    member.connection = connection;
    connection.member = member;
    if (fresh && this.#outcome !== undefined) member.channel.send(this.#outcome);
    if (member.seat === null) return;
    const used = this.#inputs[member.seat]?.queue.acknowledged ?? 0;
    // Starting near the tick keeps the entities that moves create roughly in the order of their making.
    connection.inputs = new SeatInputs(this.simulator.rules, member.seat, Math.max(used, this.journal.newest) + 1);
    this.#inputs[member.seat] = connection.inputs;
  }

  /** Runs one tick, once enough players are there and until the match ends. Throws a `RuleError`. */
  tick(): void {
    const { model, startWith = model.game.seats.min } = this.#options;
    if (this.phase !== "playing") this.roster.update(null);
    if (this.phase === "waiting" && this.roster.seated >= startWith) {
      const first = this.journal.begin(0);
      this.simulator.setup(first);
      this.phase = "playing";
      this.#finish(first);
    }
    if (this.phase !== "playing" || this.current === undefined) return;

    const tick = this.journal.begin(this.current.number + 1);
    this.roster.update(tick);
    for (const { seat } of this.roster.members) if (seat !== null) this.#inputs[seat]?.contribute(tick);
    for (const command of this.commands) if (!tick.leaves.includes(command.seat)) tick.commands.push(command);
    clear(this.commands);
    this.simulator.advance(this.current.state, tick);
    this.#finish(tick);
    if (tick.ended) this.end(tick.outcome);
  }

  /** Ends the match as it stands, and tells everyone. */
  end(outcome?: unknown): void {
    if (this.phase === "ended") return;
    this.phase = "ended";
    this.#outcome = outcomeMessage(this.#options.model, outcome);
    this.#broadcast(this.#outcome);
  }

  #finish(tick: Tick): void {
    const { model } = this.#options;
    this.current = tick;
    for (const teleport of tick.teleports) this.#broadcast(teleportMessage(tick.number, teleport));
    // Whoever had the seat before may still be in a client's last snapshot.
    for (const { seat } of tick.joins) this.#broadcast(teleportMessage(tick.number, { by: "seat", key: seat }));
    let moveIndex = 0;
    for (let index = 0; index < tick.events.length; index++) {
      const event = tick.events[index] as GameEvent;
      if (model.events.of(event.name).serverOnly) continue;
      const fromMove = index >= tick.moveEventsFrom && index < tick.stepEventsFrom;
      while (fromMove && (tick.moves[moveIndex] as Move).eventsTo <= index) moveIndex++;
      this.#broadcast(eventMessage(model, event, fromMove ? (tick.moves[moveIndex] as Move).number : 0));
    }
    this.#options.onTick?.(tick);
  }

  #broadcast(message: Uint8Array): void {
    for (const member of this.roster.members) member.channel.send(message);
  }
}
