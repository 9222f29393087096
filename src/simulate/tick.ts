import type { Model } from "../game/model.js";
import type { Seen } from "../game/seen.js";
import type { Player, State } from "../game/state.js";
import { clear } from "../game/state.js";

/** An event of a game whose types are not known. */
export interface GameEvent {
  readonly name: string;
  readonly data: unknown;
  readonly seat: number | null;
  readonly tick: number;
}

/** A player's command, as `step` reads it. */
export interface Command<Seat = number> {
  readonly name: string;
  readonly data: unknown;
  readonly seat: Seat;
}

/** A player's command, or with a null seat one of the game's `serverCommands`. */
export type AnyCommand = Command<number | null>;

/** A jump of one player, by seat, or of one entity, by id. */
export interface Teleport {
  readonly by: "seat" | "id";
  readonly key: number;
}

/** What fixes a match, beside its inputs. */
export interface MatchSetup {
  /** Seeds `move`'s random numbers. Clients are told it. */
  readonly moveSeed: number;
  /** Seeds those of the other rules. In `server` mode it stays on the server. */
  readonly stepSeed: number;
  readonly settings: unknown;
  /** Set for a recording of format 1, whose clients predicted no platforms and drew them between snapshots. */
  readonly interpolatesPlatforms?: boolean;
}

/** The fates of an input that is never applied. */
export const DROPS = ["lost", "late", "evicted"] as const;
export type Drop = (typeof DROPS)[number];

/** One call of `move` on the authority. */
export interface Move {
  seat: number;
  number: number;
  input: unknown;
  /** The fate of the dropped input whose press this one carries. */
  carried: Drop | null;
  /** What the seat was drawing, as far as the authority grants it. Null where nothing is rewound. */
  seen: Seen | null;
  /** The player as the call left it, rounded. */
  after: Player;
  /** Its events are `events[eventsFrom]` up to, and without, `events[eventsTo]`. */
  eventsFrom: number;
  eventsTo: number;
}

/** One tick: what went into it, and, once a `Simulator` has run it, what came out. Made to be reused. */
export class Tick {
  number = -1;
  readonly leaves: number[] = [];
  readonly joins: { readonly seat: number; readonly data: unknown }[] = [];
  readonly commands: AnyCommand[] = [];
  /** Only the first `moveCount` belong to this tick. They are in seat order. */
  readonly moves: Move[] = [];
  moveCount = 0;
  /** The inputs that were dropped during this tick. A later entry for an input replaces an earlier one. */
  readonly drops: { readonly seat: number; readonly number: number; readonly fate: Drop }[] = [];
  /** The seats that began a new connection, with its first input number. */
  readonly resyncs: { readonly seat: number; readonly firstNumber: number }[] = [];

  /** The state after the joins and leaves, if there were any. */
  rostered: State | null = null;
  state: State;
  /** Set while someone else holds `state`. When the tick is reused it takes another from here. */
  replaceState: (() => State) | undefined;
  readonly events: GameEvent[] = [];
  /** The events of leaves end here. A recording does not keep it. */
  leaveEventsTo = 0;
  /** The events of joins and leaves come first, up to here; then those of moves. */
  moveEventsFrom = 0;
  stepEventsFrom = 0;
  readonly teleports: Teleport[] = [];
  ended = false;
  outcome: unknown = null;
  readonly #seens: Record<keyof Seen, number>[] = [];
  readonly #model: Model;

  /** One that is only to hold inputs needs no `state` of its own. */
  constructor(model: Model, state = model.state.create()) {
    this.#model = model;
    this.state = state;
  }

  /** Empties it, to be filled as tick `number`. */
  begin(number: number): this {
    if (this.replaceState !== undefined) this.state = this.replaceState();
    this.replaceState = undefined;
    this.number = number;
    this.moveCount = 0;
    clear(this.leaves);
    clear(this.joins);
    clear(this.commands);
    clear(this.drops);
    clear(this.resyncs);
    return this;
  }

  /** Adds a call of `move`, with a copy of the input. */
  addMove(seat: number, number: number, input: unknown, carried: Drop | null = null, seen: Seen | null = null): Move {
    const move = this.nextMove(seat, number, carried);
    if (seen !== null) move.seen = this.#keep(seen);
    move.input = this.#model.input.copy(move.input, input);
    return move;
  }

  /** Adds a call of `move`, whose input is left for the caller to fill in. */
  nextMove(seat: number, number: number, carried: Drop | null = null): Move {
    const model = this.#model;
    let move = this.moves[this.moveCount++];
    if (move === undefined) {
      const after = model.player.create();
      move = { seat, number, input: model.input.create(), carried, seen: null, after, eventsFrom: 0, eventsTo: 0 };
      this.moves.push(move);
    }
    move.seat = seat;
    move.number = number;
    move.carried = carried;
    move.seen = null;
    return move;
  }

  /** Takes what went into another tick, so as to run it again. */
  repeat(other: Tick): this {
    this.begin(other.number);
    if (other.leaves.length > 0) this.leaves.push(...other.leaves);
    if (other.joins.length > 0) this.joins.push(...other.joins);
    if (other.commands.length > 0) this.commands.push(...other.commands);
    for (let index = 0; index < other.moveCount; index++) {
      const move = other.moves[index] as Move;
      this.addMove(move.seat, move.number, move.input, move.carried, move.seen);
    }
    return this;
  }

  /** Copies what the last move saw. A new object for each would live as long as the journal, and slow every collection. */
  #keep({ from, gap, steps }: Seen): Seen {
    const kept = this.#seens[this.moveCount - 1] ?? { from, gap, steps };
    kept.from = from;
    kept.gap = gap;
    kept.steps = steps;
    this.#seens[this.moveCount - 1] = kept;
    return kept;
  }
}
