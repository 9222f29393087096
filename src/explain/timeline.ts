import type { Model } from "../game/model.js";
import type { Player, State } from "../game/state.js";
import { FILL, playerAt } from "../game/state.js";
import type { Misprediction } from "../netcode/session/prediction.js";
import { type Change, diff } from "../schema/diff.js";
import type { Journal } from "../simulate/journal.js";
import { LentView } from "../simulate/lent-view.js";
import type { Drop, GameEvent, Move, Tick } from "../simulate/tick.js";
import type { Cause } from "./explanation.js";

/** Something that the client could not know. A replay runs with any choice of them. */
export interface Addition {
  readonly cause: Cause;
  readonly tick: number;
  readonly entry: TimelineEntry;
  on: boolean;
}

/** One step in the life of a player between two snapshots, as either side may have run it. */
export type TimelineEntry =
  /** The player's own fields that the client is never sent. */
  | { readonly kind: "hidden"; readonly player: Player; known?: Addition }
  /** Both sides ran this input. They may differ in the state that it saw, and in a press that the server carried over. */
  | {
      readonly kind: "move";
      readonly tick: number;
      readonly move: Move;
      readonly view: State;
      readonly input: unknown;
      saw?: Addition;
      carried?: Addition;
    }
  /** Only the authority ran this, on a substitute. */
  | { readonly kind: "fill"; readonly tick: number; readonly move: Move; readonly view: State; known?: Addition }
  /** Only the client ran this. */
  | { readonly kind: "dropped"; readonly number: number; readonly input: unknown; known?: Addition }
  /**
   * Platforms carried the player: on the client after input `number`, and on the authority from `view`. The client
   * does so once for each input and the authority once for each tick, so either may be alone.
   */
  | {
      readonly kind: "ride";
      readonly tick: number;
      readonly number: number;
      readonly view: State;
      readonly by: "both" | "client" | "authority";
      saw?: Addition;
    }
  /** One field that a rule other than `move` changed. */
  | {
      readonly kind: "write";
      readonly rule: "step" | "a join or leave";
      readonly change: Change;
      readonly events: readonly GameEvent[];
      known?: Addition;
    };

/** Returns a copy of a player as the authority's platforms carry it for one tick. */
export type Carrier = (player: Player, view: State, tick: number) => Player;

/** The client's calls and the authority's, merged in order. */
export class Timeline {
  readonly entries: TimelineEntry[] = [];
  readonly additions: Addition[] = [];
  /** Set if the two sides' accounts cannot be merged. */
  conflict: string | undefined;
  readonly #model: Model;
  readonly #claim: Misprediction;
  readonly #fates = new Map<number, { fate: Drop; tick: number }>();
  readonly #carrier: Carrier | undefined;
  #nextNumber: number;

  /** The journal must hold every tick of the misprediction, and `start` is its player at the first. */
  constructor(
    model: Model,
    journal: Journal,
    claim: Misprediction,
    start: Player,
    visibleStart: Player,
    carrier?: Carrier,
  ) {
    this.#carrier = carrier;
    this.#model = model;
    this.#claim = claim;
    this.#nextNumber = claim.firstNumber;
    if (!model.player.equal(start, visibleStart)) {
      const entry: TimelineEntry = { kind: "hidden", player: start };
      entry.known = this.#add("stale-view", claim.fromTick, entry);
      this.entries.push(entry);
    }
    this.#readLedger(journal);
    let previous = (journal.at(claim.fromTick) as Tick).state;
    for (let number = claim.fromTick + 1; number <= claim.toTick && this.conflict === undefined; number++) {
      const tick = journal.at(number) as Tick;
      this.#readTick(tick, previous);
      previous = tick.state;
    }
    this.#dropUpTo(claim.firstNumber + claim.inputs.length);
  }

  /** Reads on to the newest tick, since an input that was skipped as lost may have turned up since. */
  #readLedger(journal: Journal): void {
    for (let tick = this.#claim.fromTick + 1; tick <= journal.newest; tick++) {
      for (const { seat, number, fate } of (journal.at(tick) as Tick).drops) {
        if (seat === this.#claim.seat) this.#fates.set(number, { fate, tick: this.#fates.get(number)?.tick ?? tick });
      }
    }
  }

  #readTick(tick: Tick, previous: State): void {
    const { seat } = this.#claim;
    // The rules that are replayed must not reach the journal's own state.
    const seen = new LentView(this.#model, previous).facade;
    let player = playerAt(previous, seat);
    if (tick.rostered !== null) player = this.#readWrites(player, tick.rostered, "a join or leave", tick);
    /** The input whose move has been read, and whose ride has not. */
    let number = FILL;
    for (let index = 0; index < tick.moveCount; index++) {
      const move = tick.moves[index] as Move;
      if (move.seat !== seat) continue;
      if (number !== FILL) this.#addRide("client", number, seen, tick.number);
      this.#readMove(move, tick.number, seen);
      player = move.after;
      number = move.number;
    }
    if (this.#carrier !== undefined && player !== undefined) {
      const view = new LentView(this.#model, afterMoves(tick, previous)).facade;
      if (number === FILL) this.#addRide("authority", this.#nextNumber, view, tick.number);
      else this.#addRide("both", number, view, tick.number);
      player = this.#carrier(player, view, tick.number);
    }
    this.#readWrites(player, tick.state, "step", tick);
  }

  #addRide(by: "both" | "client" | "authority", number: number, view: State, tick: number): void {
    if (this.#carrier === undefined) return;
    const entry: TimelineEntry = { kind: "ride", tick, number, view, by };
    entry.saw = this.#add("stale-view", tick, entry);
    this.entries.push(entry);
  }

  #readMove(move: Move, tick: number, view: State): void {
    if (move.number === FILL) {
      const entry: TimelineEntry = { kind: "fill", tick, move, view };
      entry.known = this.#add("input-filled", tick, entry);
      this.entries.push(entry);
      return;
    }
    this.#dropUpTo(move.number);
    const input = this.#claim.inputs[move.number - this.#claim.firstNumber];
    if (input === undefined || move.number !== this.#nextNumber++) {
      this.conflict ??= `the server applied input ${move.number}, which the client did not run there`;
      return;
    }
    const ops = this.#model.input;
    const entry: TimelineEntry = { kind: "move", tick, move, view, input };
    if (!ops.equal(input, move.input)) {
      if (move.carried !== null && ops.equal(ops.carryPresses(ops.clone(input), move.input), move.input)) {
        entry.carried = this.#add(`input-${move.carried}`, tick, entry);
      } else this.conflict ??= `the server's input ${move.number} is not the one that the client ran`;
    }
    entry.saw = this.#add("stale-view", tick, entry);
    this.entries.push(entry);
  }

  #dropUpTo(end: number): void {
    for (; this.#nextNumber < end && this.conflict === undefined; this.#nextNumber++) {
      const number = this.#nextNumber;
      const word = this.#fates.get(number);
      const input = this.#claim.inputs[number - this.#claim.firstNumber];
      if (word === undefined || input === undefined) {
        this.conflict = `the ledger has no word on input ${number}`;
        return;
      }
      const entry: TimelineEntry = { kind: "dropped", number, input };
      entry.known = this.#add(`input-${word.fate}`, word.tick, entry);
      this.entries.push(entry);
    }
  }

  #readWrites(
    before: Player | undefined,
    state: State,
    rule: "step" | "a join or leave",
    tick: Tick,
  ): Player | undefined {
    const after = playerAt(state, this.#claim.seat);
    if (before === undefined || after === undefined) this.conflict ??= `the seat was empty at tick ${tick.number}`;
    else if (!this.#model.player.equal(before, after)) {
      const events =
        rule === "step" ? tick.events.slice(tick.stepEventsFrom) : tick.events.slice(0, tick.moveEventsFrom);
      for (const change of diff(this.#model.playerSchema, before, after)) {
        const entry: TimelineEntry = { kind: "write", rule, change, events };
        entry.known = this.#add(rule === "step" ? "authority" : "roster", tick.number, entry);
        this.entries.push(entry);
      }
    }
    return after;
  }

  #add(cause: Cause, tick: number, entry: TimelineEntry): Addition {
    const addition = { cause, tick, entry, on: true };
    this.additions.push(addition);
    return addition;
  }
}

/** The state from which a tick's platforms flew, but for what its moves created. */
function afterMoves(tick: Tick, previous: State): State {
  const { world, players } = tick.rostered ?? previous;
  const moved = new Map(tick.moves.slice(0, tick.moveCount).map(({ seat, after }) => [seat, after]));
  return { world, players: players.map((player) => moved.get(player.seat) ?? player) };
}
