import type { Model } from "../game/model.js";
import type { Player, State } from "../game/state.js";
import { clear, playerAt } from "../game/state.js";
import { readEvent } from "../netcode/wire/messages.js";
import { writeEvent } from "../netcode/wire/write-messages.js";
import { type BitReader, type BitWriter, MalformedError } from "../schema/bits.js";
import type { Move, Tick } from "../simulate/tick.js";
import { MAX_LIST_LENGTH } from "./input-side.js";

/** Codes what came out of ticks. Each call's result is a delta against what that call started from. */
export class OutputSide {
  readonly #model: Model;
  readonly #blankPlayer: Player;
  /** The state after the moves. It only points at values that the tick and the one before own. */
  readonly #moved: State = { world: undefined, players: [] };

  constructor(model: Model) {
    this.#model = model;
    this.#blankPlayer = model.player.create();
  }

  /** For a keyframe, `previous` is the schema's default state. */
  write(w: BitWriter, tick: Tick, previous: State): void {
    const { state, player, outcome } = this.#model;
    w.bool(tick.rostered !== null);
    if (tick.rostered !== null) state.encode(w, tick.rostered, previous);
    const start = tick.rostered ?? previous;
    for (let index = 0; index < tick.moveCount; index++) {
      player.encode(w, (tick.moves[index] as Move).after, this.#before(tick, index, start));
    }
    state.encode(w, tick.state, this.#afterMoves(tick, start));
    w.bool(tick.events.length > 0);
    if (tick.events.length > 0) this.#writeEvents(w, tick);
    if (this.#model.historyTicks > 0) writeTeleports(w, tick);
    w.bool(tick.ended);
    if (tick.ended) outcome.encode(w, tick.outcome, outcome.create());
  }

  /** Completes a tick whose inputs have been read, or throws `MalformedError`. */
  read(r: BitReader, tick: Tick, previous: State): void {
    const { state, player, outcome } = this.#model;
    tick.rostered = r.bool() ? state.decode(r, state.create(), previous) : null;
    const start = tick.rostered ?? previous;
    for (let index = 0; index < tick.moveCount; index++) {
      const move = tick.moves[index] as Move;
      move.after = player.decode(r, move.after, this.#before(tick, index, start));
      if (move.after.seat !== move.seat) throw new MalformedError("A move changes its seat.");
    }
    tick.state = state.decode(r, tick.state, this.#afterMoves(tick, start));
    this.#readEvents(r, tick);
    if (this.#model.historyTicks > 0) readTeleports(r, tick);
    tick.ended = r.bool();
    tick.outcome = tick.ended ? outcome.decode(r, outcome.create(), outcome.create()) : null;
  }

  #before({ moves }: Tick, index: number, start: State): Player {
    const { seat } = moves[index] as Move;
    const earlier = index > 0 ? moves[index - 1] : undefined;
    return earlier?.seat === seat ? earlier.after : (playerAt(start, seat) ?? this.#blankPlayer);
  }

  #afterMoves({ moves, moveCount }: Tick, start: State): State {
    const moved = this.#moved;
    moved.world = start.world;
    if (moved.players.length !== start.players.length) moved.players = start.players.slice();
    for (let index = 0, next = 0; index < start.players.length; index++) {
      let player = start.players[index] as Player;
      for (; next < moveCount && (moves[next] as Move).seat === player.seat; next++) {
        player = (moves[next] as Move).after;
      }
      moved.players[index] = player;
    }
    return moved;
  }

  /** Writes a tick's events in groups: those of the joins and leaves, those of each move, and those of `step`. */
  #writeEvents(w: BitWriter, { events, moves, moveCount, moveEventsFrom, stepEventsFrom }: Tick): void {
    const run = (from: number, to: number): void => {
      for (const event of events.slice(from, to)) {
        w.bool(true);
        writeEvent(w, this.#model, event);
      }
      w.bool(false);
    };
    run(0, moveEventsFrom);
    for (const move of moves.slice(0, moveCount)) run(move.eventsFrom, move.eventsTo);
    run(stepEventsFrom, events.length);
  }

  #readEvents(r: BitReader, tick: Tick): void {
    const { events } = tick;
    const any = r.bool();
    const run = (): number => {
      while (any && r.bool()) {
        if (events.length >= MAX_LIST_LENGTH) throw new MalformedError("A tick has too many events.");
        events.push(readEvent(r, this.#model, tick.number));
      }
      return events.length;
    };
    clear(events);
    tick.moveEventsFrom = run();
    for (let index = 0; index < tick.moveCount; index++) {
      const move = tick.moves[index] as Move;
      move.eventsFrom = events.length;
      move.eventsTo = run();
    }
    tick.stepEventsFrom = events.length;
    run();
  }
}

/** Writes a tick's teleports, which lag compensation needs to tell where something was drawn. */
function writeTeleports(w: BitWriter, { teleports }: Tick): void {
  for (const { by, key } of teleports) {
    w.bool(true);
    w.bool(by === "seat");
    w.varint(key);
  }
  w.bool(false);
}

function readTeleports(r: BitReader, { teleports }: Tick): void {
  clear(teleports);
  while (r.bool()) {
    if (teleports.length >= MAX_LIST_LENGTH) throw new MalformedError("A tick has too many teleports.");
    teleports.push({ by: r.bool() ? "seat" : "id", key: r.varint() });
  }
}
