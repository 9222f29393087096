import { clear } from "../game/state.js";
import type { CallObserver } from "../simulate/call.js";
import { Journal } from "../simulate/journal.js";
import { Simulator } from "../simulate/simulator.js";
import type { Command, MatchSetup, Tick } from "../simulate/tick.js";
import { adoptTick } from "./peers/baseline.js";
import { Sequencer, type SequencerOptions } from "./peers/sequencer.js";
import type { Authority, SeatFeed } from "./session/authority.js";
import type { Connection } from "./session/connection.js";
import type { Misprediction } from "./session/prediction.js";
import { type Member, Roster } from "./session/roster.js";
import { ServerCommands } from "./session/server-commands.js";
import { SnapshotAuthority } from "./snapshots/snapshot-authority.js";
import type { Hello, Refusal } from "./wire/handshake.js";
import type { Phase } from "./wire/protocol.js";
import { outcomeMessage } from "./wire/write-messages.js";

/** How to run one match. */
export interface MatchOptions extends SequencerOptions {
  readonly match: MatchSetup;
  /** Makes the secret with which a player returns to a seat. */
  readonly newToken: () => string;
  /** The match starts once this many seats are taken. Default: the game's fewest. */
  readonly startWith?: number;
  readonly maxSpectators?: number;
  /** How many ticks the journal keeps. Default: the two that a match needs. */
  readonly journalTicks?: number | undefined;
  readonly observer?: CallObserver;
  /** If set, clients report each misprediction. The report comes from the client, so it may be false. */
  readonly onMisprediction?: ((member: Member, claim: Misprediction) => void) | undefined;
  /**
   * Asked about each hello, and returns the one to seat, or a refusal. With neither, the hello waits until its client
   * repeats it or `retry` is called.
   */
  readonly screen?: (
    connection: Connection,
    hello: Hello,
    retry: (nowMs: number) => void,
  ) => Hello | Refusal | undefined;
  /** Asked on each tick on which enough seats are taken for the match to start. */
  readonly mayStart?: () => boolean;
  /** For a rematch: the last match's members, and the commands that were sent for this one. */
  readonly members?: readonly Member[];
  readonly serverCommands?: ServerCommands;
  /** Told of each member who has lost its place. */
  readonly onLeft?: (member: Member) => void;
  /** Told how each connection's hello was answered. */
  readonly onGreeted?: (connection: Connection, answer: Member | Refusal) => void;
  /** Told of each finished tick, from tick 0. */
  readonly onTick?: (tick: Tick) => void;
}

/** The authority's match: its roster, its seats' inputs and its ticks. It never handles packets. */
export class ServerMatch {
  readonly journal: Journal;
  readonly roster: Roster;
  readonly simulator: Simulator;
  readonly authority: Authority;
  phase: Phase = "waiting";
  /** The newest finished tick. Undefined while waiting. */
  current: Tick | undefined;
  /** Commands for the next tick. */
  readonly commands: Command[] = [];
  readonly serverCommands: ServerCommands;
  readonly #options: MatchOptions;
  /** By seat. An entry stays after its player leaves, since a seat's input numbers are never used twice. */
  readonly #inputs: (SeatFeed | undefined)[] = [];
  #outcome: Uint8Array | undefined;

  constructor(options: MatchOptions) {
    const { model } = options;
    this.#options = options;
    this.journal = new Journal(model, options.journalTicks);
    this.roster = new Roster(model, options.newToken, options.maxSpectators ?? 0, options.onLeft);
    this.roster.adopt(options.members ?? []);
    this.serverCommands = options.serverCommands ?? new ServerCommands(model);
    this.simulator = new Simulator(model, options.match, options.observer, this.journal);
    // An explanation starts from a tick that a peer had confirmed, a round trip and a rollback ago.
    if (this.simulator.opaque)
      this.simulator.opaque.keptTicks = Math.max(
        3 * model.netcode.maxRollbackTicks,
        options.observer?.rerunsTicks ?? 0,
      );
    this.authority = model.hasPeers ? new Sequencer(options, this) : new SnapshotAuthority(model, this);
    if (options.inheritance === undefined) return;
    const { tick, log } = options.inheritance;
    this.current = adoptTick(model, this.journal.begin(tick.number), tick);
    this.phase = "playing";
    for (const { seat } of tick.state.players) this.#inherit(seat, log.seats.get(seat)?.identity ?? "");
    if (tick.ended) this.end(tick.outcome);
  }

  /** The inputs of whoever has, or last had, a seat. */
  feedOf(seat: number): SeatFeed | undefined {
    return this.#inputs[seat];
  }

  /** Gives a member's new connection its own input numbers. */
  attach(member: Member, connection: Connection, fresh: boolean): void {
    member.connection = connection;
    member.hasLeft = false;
    connection.member = member;
    if (fresh && this.#outcome !== undefined) member.channel.send(this.#outcome);
    if (member.seat === null) return;
    connection.inputs = this.authority.feedFor(member.seat, this.#inputs[member.seat]);
    this.#inputs[member.seat] = connection.inputs;
  }

  /** Runs one tick, once enough players are there and until the match ends. Throws a `RuleError`. */
  tick(): void {
    const { model, mayStart, startWith = model.game.seats.min } = this.#options;
    if (this.phase !== "playing") this.roster.update(null);
    if (this.phase === "waiting" && this.roster.seated >= startWith && mayStart?.() !== false) {
      const first = this.journal.begin(0);
      this.simulator.setup(first);
      this.phase = "playing";
      this.#finish(first);
    }
    if (this.phase !== "playing" || this.current === undefined || this.authority.isHolding) return;

    const tick = this.journal.begin(this.current.number + 1);
    this.roster.update(tick);
    for (const { seat } of this.roster.members) {
      if (seat === null) continue;
      // A player who has been away since before a rematch has no feed yet, and every player needs a move.
      this.#inputs[seat] ??= this.authority.feedFor(seat, undefined);
      this.#inputs[seat].contribute(tick);
    }
    for (const command of this.commands) {
      if (!tick.leaves.includes(command.seat) && this.roster.at(command.seat) !== undefined)
        tick.commands.push(command);
    }
    clear(this.commands);
    this.serverCommands.contribute(tick);
    this.authority.prepare(tick);
    this.#run(this.current, tick);
  }

  /** Runs the next tick as an earlier host made it. `fill` puts it together, and returns who its joins are. */
  replay(fill: (tick: Tick, previous: Tick) => readonly string[]): void {
    const previous = this.current as Tick;
    const tick = this.journal.begin(previous.number + 1);
    const identities = fill(tick, previous);
    for (const seat of tick.leaves) {
      // This member reconnected to a seat that it had already lost. It will dial again and join as a newcomer.
      const connection = this.roster.at(seat)?.connection;
      if (connection == null) continue;
      connection.member = connection.inputs = null;
      connection.wire.close();
    }
    this.roster.members = this.roster.members.filter(({ seat }) => seat === null || !tick.leaves.includes(seat));
    for (const [index, { seat }] of tick.joins.entries()) this.#inherit(seat, identities[index] ?? "");
    this.#run(previous, tick);
  }

  /** Ends the match as it stands, and tells everyone. */
  end(outcome?: unknown): void {
    if (this.phase === "ended") return;
    this.phase = "ended";
    this.#outcome = outcomeMessage(this.#options.model, outcome);
    this.broadcast(this.#outcome);
  }

  /** Sends a message to every member, also to those who are away. */
  broadcast(message: Uint8Array): void {
    for (const member of this.roster.members) member.channel.send(message);
  }

  #inherit(seat: number, identity: string): void {
    this.roster.inherit(seat, identity);
    this.#inputs[seat] = this.authority.feedFor(seat, undefined);
  }

  #run(previous: Tick, tick: Tick): void {
    this.simulator.advance(previous.state, tick);
    this.#finish(tick);
    if (tick.ended) this.end(tick.outcome);
  }

  #finish(tick: Tick): void {
    this.current = tick;
    this.authority.publish(tick);
    this.#options.onTick?.(tick);
  }
}
