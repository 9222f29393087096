import type { Model } from "../../game/model.js";
import type { State } from "../../game/state.js";
import { type BitReader, type BitWriter, MalformedError } from "../../schema/bits.js";
import type { Move, Tick } from "../../simulate/tick.js";
import { readCommand } from "../wire/messages.js";
import { writeCommand } from "../wire/write-messages.js";

export const MAX_IDENTITY_LENGTH = 64;
/** The width of a state's hash in a bundle. It misses one mismatch in 65,536, which then shows in the next tick. */
const HASH_BITS = 16;
/** The most commands in a bundle: enough for eight seats and the server, each of which sends the most that a tick takes. */
const MAX_COMMANDS = 256;

/** What a bundle says beside a tick's inputs. */
export interface BundleNotes {
  /** One bit for each seat whose input the sequencer did not have in time. */
  heldSeats: number;
  /** The hash of the sequencer's state after the tick. */
  hash: number;
  /** For each of the tick's joins, who that is to the signalling server, or "". */
  identities: string[];
}

/** What a bundle carries of a state, to tell whether two are the same. */
export function hashOf(model: Model, state: State, whole = model.state.hash(state, 0)): number {
  return whole >>> (32 - HASH_BITS);
}

/** A seat's input in a tick. */
export function inputOf(tick: Tick, seat: number): unknown {
  for (let index = 0; index < tick.moveCount; index++) {
    const move = tick.moves[index] as Move;
    if (move.seat === seat) return move.input;
  }
  return undefined;
}

/** Codes all that goes into one tick. Every player of the tick before, who does not leave, has exactly one move. */
export class BundleCodec {
  readonly #model: Model;
  readonly #blank: unknown;

  constructor(model: Model) {
    this.#model = model;
    this.#blank = model.input.create();
  }

  write(w: BitWriter, tick: Tick, previous: Tick, notes: BundleNotes): void {
    const model = this.#model;
    const { leaves, joins, commands } = tick;
    const eventful = isEventful(tick);
    w.bits(notes.hash, HASH_BITS);
    w.bool(eventful);
    if (eventful) {
      for (const list of [leaves, joins, commands]) w.varint(list.length);
      for (const seat of leaves) w.varint(seat);
      for (const [index, { seat, data }] of joins.entries()) {
        w.varint(seat);
        w.string(notes.identities[index] ?? "");
        model.join.encode(w, data, model.join.create());
      }
      for (const command of commands) {
        if (model.serverCommands.all.length > 0) w.bool(command.seat === null);
        if (command.seat !== null) w.varint(command.seat);
        writeCommand(w, model, command);
      }
    }
    for (let index = 0; index < tick.moveCount; index++) {
      const { seat, input } = tick.moves[index] as Move;
      w.bool((notes.heldSeats & (1 << seat)) !== 0);
      model.input.encode(w, input, inputOf(previous, seat) ?? this.#blank);
    }
  }

  /** Fills `tick` as the one after `previous`, and `notes`. Throws a `MalformedError`. */
  read(r: BitReader, tick: Tick, previous: Tick, notes: BundleNotes): void {
    tick.begin(previous.number + 1);
    notes.hash = r.bits(HASH_BITS);
    notes.heldSeats = 0;
    if (r.bool()) this.#readLists(r, tick, previous.state, notes);
    for (const { seat } of previous.state.players) {
      if (tick.leaves.length > 0 && tick.leaves.includes(seat)) continue;
      if (r.bool()) notes.heldSeats |= 1 << seat;
      const move = tick.nextMove(seat, tick.number);
      move.input = this.#model.input.decode(r, move.input, inputOf(previous, seat) ?? this.#blank);
    }
  }

  #readLists(r: BitReader, tick: Tick, before: State, notes: BundleNotes): void {
    const model = this.#model;
    const seated = new Set(before.players.map(({ seat }) => seat));
    const [leaves, joins, commands] = [r.varint(), r.varint(), r.varint()];
    if (commands > MAX_COMMANDS) throw new MalformedError("a bundle has too many commands");
    const seatThat = (isTaken: boolean): number => {
      const seat = r.varint();
      if (seat >= model.maxSeats || seated.has(seat) !== isTaken)
        throw new MalformedError("a bundle does not fit the roster");
      return seat;
    };
    for (let left = leaves; left > 0; left--) {
      const seat = seatThat(true);
      seated.delete(seat);
      tick.leaves.push(seat);
    }
    notes.identities = [];
    for (let left = joins; left > 0; left--) {
      const seat = seatThat(false);
      seated.add(seat);
      notes.identities.push(r.string(MAX_IDENTITY_LENGTH));
      tick.joins.push({ seat, data: model.join.decode(r, model.join.create(), model.join.create()) });
    }
    for (let left = commands; left > 0; left--) {
      const isServers = model.serverCommands.all.length > 0 && r.bool();
      tick.commands.push(readCommand(r, model, isServers ? null : seatThat(true)));
    }
  }
}

/** Whether a tick has more to it than inputs. */
export function isEventful({ leaves, joins, commands }: Tick): boolean {
  return leaves.length + joins.length + commands.length > 0;
}
