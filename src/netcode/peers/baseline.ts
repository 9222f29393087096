import type { Model } from "../../game/model.js";
import type { State } from "../../game/state.js";
import { BitReader, BitWriter, MalformedError } from "../../schema/bits.js";
import { Tick } from "../../simulate/tick.js";
import { message, Topic } from "../wire/messages.js";
import { MAX_INPUT_NUMBER } from "../wire/protocol.js";
import { inputOf, MAX_IDENTITY_LENGTH } from "./bundle.js";
import { LINEAGE_BITS, type LogStart, type SeatRecord } from "./bundle-log.js";

const PIECE_BYTES = 4096;
/** The largest baseline. It is half of what a reliable channel queues, so the channel never drops part of one. */
const MAX_BASELINE_BYTES = 512 * 1024;

/** A tick from which a peer can follow the bundles. */
export interface Baseline extends LogStart {
  /** The tick, with its state and with the inputs that the next bundle is coded against. */
  readonly tick: Tick;
  /** For a repair: the sequencer's state at the tick that the peer got wrong, if it still had it. */
  readonly repair: { readonly evidence: State | undefined } | undefined;
}

/** A baseline as reliable messages. Throws if the state is too large. */
export function baselineMessages(model: Model, { tick, lineage, seats, repair }: Baseline): Uint8Array[] {
  const w = new BitWriter();
  w.varint(tick.number);
  w.bits(lineage, LINEAGE_BITS);
  model.state.encode(w, tick.state, model.state.create());
  for (const { seat } of tick.state.players) {
    const { identity, joinTick, commands } = seats.get(seat) as SeatRecord;
    w.string(identity);
    w.varint(joinTick);
    w.varint(commands);
    model.input.encode(w, inputOf(tick, seat) ?? model.input.create(), model.input.create());
  }
  w.bool(repair !== undefined);
  w.bool(repair?.evidence !== undefined);
  if (repair?.evidence !== undefined) model.state.encode(w, repair.evidence, tick.state);
  const bytes = w.finish();
  if (bytes.length > MAX_BASELINE_BYTES) {
    throw new RangeError(
      `The state takes ${bytes.length} bytes, and the limit between peers is ${MAX_BASELINE_BYTES}. ` +
        "Keep a seed in the state and declare the large data as derived.",
    );
  }
  return Array.from({ length: Math.ceil(bytes.length / PIECE_BYTES) }, (_, index) =>
    message(Topic.baseline, "A piece of a state", (piece) => {
      piece.varint(bytes.length);
      piece.varint(index);
      piece.bytes(bytes.subarray(index * PIECE_BYTES, (index + 1) * PIECE_BYTES));
    }),
  );
}

/** Puts baselines together from their messages. */
export class BaselineReader {
  readonly #model: Model;
  #pieces: Uint8Array[] = [];

  constructor(model: Model) {
    this.#model = model;
  }

  /** Reads one message, after its topic. Returns the baseline if that completes it. Throws a `MalformedError`. */
  read(r: BitReader): Baseline | undefined {
    const [size, index] = [r.varint(), r.varint()];
    if (index === 0) this.#pieces = [];
    if (size > MAX_BASELINE_BYTES || index !== this.#pieces.length || index * PIECE_BYTES >= size) {
      throw new MalformedError("a piece of a state is out of place");
    }
    this.#pieces.push(new Uint8Array(r.bytes(Math.min(PIECE_BYTES, size - index * PIECE_BYTES))));
    if (this.#pieces.length * PIECE_BYTES < size) return undefined;
    const whole = new Uint8Array(size);
    for (const [at, piece] of this.#pieces.splice(0).entries()) whole.set(piece, at * PIECE_BYTES);
    return this.#decode(whole);
  }

  #decode(bytes: Uint8Array): Baseline {
    const { state, input, maxSeats } = this.#model;
    const r = new BitReader();
    r.reset(bytes);
    const tick = new Tick(this.#model).begin(r.varint());
    if (tick.number >= MAX_INPUT_NUMBER) throw new MalformedError("a state's tick is out of range");
    const lineage = r.bits(LINEAGE_BITS);
    tick.state = state.decode(r, tick.state, state.create());
    const seats = new Map<number, SeatRecord>();
    for (const { seat } of tick.state.players) {
      if (seat >= maxSeats) throw new MalformedError("a state has an impossible seat");
      seats.set(seat, { identity: r.string(MAX_IDENTITY_LENGTH), joinTick: r.varint(), commands: r.varint() });
      tick.addMove(seat, tick.number, input.decode(r, input.create(), input.create()));
    }
    const [isRepair, hasEvidence] = [r.bool(), r.bool()];
    const evidence = hasEvidence ? state.decode(r, state.create(), tick.state) : undefined;
    return { tick, lineage, seats, repair: isRepair ? { evidence } : undefined };
  }
}

/** Makes one tick a copy of another, as far as a peer needs that to carry on from it. */
export function adoptTick(model: Model, into: Tick, from: Tick): Tick {
  into.repeat(from);
  into.state = model.state.copy(into.state, from.state);
  into.events.length = into.teleports.length = into.moveEventsFrom = into.stepEventsFrom = 0;
  into.rostered = null;
  into.ended = from.ended;
  into.outcome = from.outcome;
  return into;
}
