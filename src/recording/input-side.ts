import type { Model } from "../game/model.js";
import { MAX_PENDING_INPUTS } from "../game/modes.js";
import type { Seen } from "../game/seen.js";
import { FILL } from "../game/state.js";
import { readCommand } from "../netcode/wire/messages.js";
import { writeCommand } from "../netcode/wire/write-messages.js";
import { type BitReader, type BitWriter, bitsFor, MalformedError } from "../schema/bits.js";
import { DROPS, type Drop, type Move, type Tick } from "../simulate/tick.js";

/** A tick can run no more of a seat's inputs than a client keeps, and as many substitutes. */
const MAX_MOVES_PER_SEAT = 2 * MAX_PENDING_INPUTS;
const FATE_BITS = 2;

/** Codes what went into ticks. Each seat's input is a delta against its last, so one instance follows one stream. */
export class InputSide {
  readonly #model: Model;
  readonly #seatBits: number;
  readonly #last: { number: number; input: unknown }[] = [];

  constructor(model: Model) {
    this.#model = model;
    this.#seatBits = bitsFor(model.game.seats.max - 1);
    this.reset();
  }

  /** Forgets the ticks so far, as a keyframe does. */
  reset(): void {
    const { game, input } = this.#model;
    for (let seat = 0; seat < game.seats.max; seat++) this.#last[seat] = { number: 0, input: input.create() };
  }

  write(w: BitWriter, tick: Tick): void {
    const { input } = this.#model;
    const { leaves, joins, commands, drops, resyncs } = tick;
    const eventful = leaves.length + joins.length + commands.length + drops.length + resyncs.length > 0;
    w.bool(eventful);
    if (eventful) this.#writeLists(w, tick);
    for (let index = 0; index < tick.moveCount; index++) {
      const move = tick.moves[index] as Move;
      const last = this.#lastOf(move.seat);
      const usual = move.number === last.number + 1 && move.carried === null;
      w.bool(true);
      w.bits(move.seat, this.#seatBits);
      w.bool(usual);
      if (!usual) {
        w.varint(move.number);
        w.bool(move.carried !== null);
        if (move.carried !== null) writeFate(w, move.carried);
      }
      input.encode(w, move.input, last.input);
      last.input = input.copy(last.input, move.input);
      if (this.#model.historyTicks > 0) writeSeen(w, move.seen, tick.number);
      if (move.number !== FILL) last.number = move.number;
    }
    w.bool(false);
  }

  /** Fills a tick that has just begun, or throws `MalformedError`. */
  read(r: BitReader, tick: Tick): void {
    const { input } = this.#model;
    if (r.bool()) this.#readLists(r, tick);
    for (let previousSeat = 0, run = 0; r.bool(); ) {
      const seat = this.#readSeat(r);
      run = seat === previousSeat ? run + 1 : 1;
      if (seat < previousSeat) throw new MalformedError("A tick's moves are out of seat order.");
      if (run > MAX_MOVES_PER_SEAT) throw new MalformedError("A tick has too many moves.");
      previousSeat = seat;
      const last = this.#lastOf(seat);
      const usual = r.bool();
      const number = usual ? last.number + 1 : r.varint();
      const carried = !usual && r.bool() ? readFate(r) : null;
      last.input = input.decode(r, input.create(), last.input);
      tick.addMove(seat, number, last.input, carried).seen =
        this.#model.historyTicks > 0 ? readSeen(r, tick.number) : null;
      if (number !== FILL) last.number = number;
    }
  }

  #writeLists(w: BitWriter, tick: Tick): void {
    const model = this.#model;
    const list = <Item extends { seat: number }>(items: readonly Item[], writeRest: (item: Item) => void): void => {
      for (const item of items) {
        w.bool(true);
        w.bits(item.seat, this.#seatBits);
        writeRest(item);
      }
      w.bool(false);
    };
    list(
      tick.leaves.map((seat) => ({ seat })),
      () => undefined,
    );
    list(tick.joins, ({ data }) => model.join.encode(w, data, model.join.create()));
    for (const command of tick.commands) {
      w.bool(true);
      if (model.serverCommands.all.length > 0) w.bool(command.seat === null);
      if (command.seat !== null) w.bits(command.seat, this.#seatBits);
      writeCommand(w, model, command);
    }
    w.bool(false);
    list(tick.drops, ({ number, fate }) => {
      w.varint(number);
      writeFate(w, fate);
    });
    list(tick.resyncs, ({ firstNumber }) => w.varint(firstNumber));
  }

  #readLists(r: BitReader, tick: Tick): void {
    const model = this.#model;
    const { join } = model;
    const list = <Item>(into: Item[], most: number, read: () => Item): void => {
      while (r.bool()) {
        if (into.length >= most) throw new MalformedError("A tick holds too long a list.");
        into.push(read());
      }
    };
    const seats = model.game.seats.max;
    const seat = (): number => this.#readSeat(r);
    const sender = (): number | null => (model.serverCommands.all.length > 0 && r.bool() ? null : seat());
    list(tick.leaves, seats, seat);
    list(tick.joins, seats, () => ({ seat: seat(), data: join.decode(r, join.create(), join.create()) }));
    list(tick.commands, MAX_LIST_LENGTH, () => readCommand(r, model, sender()));
    list(tick.drops, MAX_LIST_LENGTH, () => ({ seat: seat(), number: r.varint(), fate: readFate(r) }));
    list(tick.resyncs, MAX_LIST_LENGTH, () => ({ seat: seat(), firstNumber: r.varint() }));
  }

  #readSeat(r: BitReader): number {
    const seat = r.bits(this.#seatBits);
    if (seat >= this.#model.game.seats.max) throw new MalformedError("A tick names an impossible seat.");
    return seat;
  }

  #lastOf(seat: number): { number: number; input: unknown } {
    return this.#last[seat] as { number: number; input: unknown };
  }
}

/** The most commands, drops, resyncs or events that one recorded tick may hold. */
export const MAX_LIST_LENGTH = 2 ** 17;

function writeSeen(w: BitWriter, seen: Seen | null, tick: number): void {
  w.varint(seen === null ? 0 : tick - seen.from);
  if (seen === null) return;
  w.varint(seen.gap);
  if (seen.gap > 0) w.varint(seen.steps);
}

function readSeen(r: BitReader, tick: number): Seen | null {
  const age = r.varint();
  if (age === 0) return null;
  const gap = r.varint();
  if (age > tick || gap >= age) throw new MalformedError("A move saw a tick that had not happened.");
  return { from: tick - age, gap, steps: gap > 0 ? r.varint() : 0 };
}

function writeFate(w: BitWriter, fate: Drop): void {
  w.bits(DROPS.indexOf(fate), FATE_BITS);
}

function readFate(r: BitReader): Drop {
  const fate = DROPS[r.bits(FATE_BITS)];
  if (fate === undefined) throw new MalformedError("An input has an unknown fate.");
  return fate;
}
