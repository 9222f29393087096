import type { Model } from "../../game/model.js";
import type { State } from "../../game/state.js";
import { type BitReader, BitWriter, MalformedError } from "../../schema/bits.js";
import { Tick } from "../../simulate/tick.js";
import { Kind, MAX_INPUT_NUMBER, MAX_STATE_BYTES, startPacket } from "../wire/protocol.js";
import { checkStateBytes } from "../wire/transfer.js";
import { inputOf, MAX_IDENTITY_LENGTH } from "./bundle.js";
import { LINEAGE_BITS, type LogStart, type SeatRecord } from "./bundle-log.js";

/** A tick from which a peer can follow the bundles. */
export interface Baseline extends LogStart {
  /** The tick, with its state and with the inputs that the next bundle is coded against. */
  readonly tick: Tick;
  /** For a repair: the sequencer's state at the tick that the peer got wrong, if it still had it. */
  readonly repair: { readonly evidence: State | undefined } | undefined;
}

/** A baseline as a packet. Throws if the state is too large. */
export function baselinePacket(model: Model, session: number, { tick, lineage, seats, repair }: Baseline): Uint8Array {
  const w = startPacket(new BitWriter(), Kind.state, session);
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
  checkStateBytes(w.byteLength);
  w.bool(repair !== undefined);
  const mark = w.bitLength;
  w.bool(repair?.evidence !== undefined);
  if (repair?.evidence !== undefined) model.state.encode(w, repair.evidence, tick.state);
  if (w.byteLength > MAX_STATE_BYTES) {
    w.truncate(mark);
    w.bool(false);
  }
  return w.finish();
}

/** Reads one, after its packet's header. Throws a `MalformedError`. */
export function readBaseline(r: BitReader, model: Model): Baseline {
  const { state, input, maxSeats } = model;
  const tick = new Tick(model).begin(r.varint());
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
