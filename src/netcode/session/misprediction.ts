import type { Model } from "../../game/model.js";
import { MAX_PENDING_INPUTS } from "../../game/modes.js";
import { type BitReader, type BitWriter, MalformedError } from "../../schema/bits.js";
import { message, Topic } from "../wire/messages.js";
import type { Misprediction } from "./prediction.js";

/** Writes a client's account of a wrong prediction. It depends on nothing written before it. */
export function writeMisprediction(
  w: BitWriter,
  { input, player, state, isSelective }: Model,
  claim: Misprediction,
): void {
  player.encode(w, claim.predicted, player.create());
  w.varint(claim.seat);
  w.varint(claim.toTick);
  w.signedVarint(claim.toTick - claim.fromTick);
  w.varint(claim.firstNumber);
  w.varint(claim.inputs.length);
  let base = input.create();
  for (const next of claim.inputs) {
    input.encode(w, next, base);
    base = next;
  }
  if (isSelective) w.bool(claim.view !== undefined);
  if (isSelective && claim.view !== undefined) state.encode(w, claim.view, state.create());
  const { shown, worldHash } = claim;
  w.bool(shown !== undefined);
  if (shown !== undefined) {
    player.encode(w, shown.seen, claim.predicted);
    player.encode(w, shown.settled, shown.seen);
  }
  w.bool(worldHash !== undefined);
  if (worldHash !== undefined) w.bits(worldHash, 32);
}

/** Reads what `writeMisprediction` wrote, or throws `MalformedError`. */
export function readMisprediction(r: BitReader, model: Model): Misprediction {
  const { player } = model;
  const claim = readPrediction(r, model);
  const seen = r.bool() ? player.decode(r, player.create(), claim.predicted) : undefined;
  const shown = seen && { seen, settled: player.decode(r, player.create(), seen) };
  return { ...claim, shown, worldHash: r.bool() ? r.bits(32) : undefined };
}

/** Reads an account up to its `view`, which is all that a recording of format 1 holds of one. */
export function readPrediction(r: BitReader, { input, player, game, state, isSelective }: Model): Misprediction {
  const predicted = player.decode(r, player.create(), player.create());
  const seat = r.varint();
  const toTick = r.varint();
  const fromTick = toTick - r.signedVarint();
  const firstNumber = r.varint();
  const count = r.varint();
  if (seat >= game.seats.max) throw new MalformedError("A correction names an impossible seat.");
  if (count > MAX_PENDING_INPUTS) throw new MalformedError("A correction has more inputs than a client keeps.");
  if (fromTick < 0 || !Number.isSafeInteger(fromTick) || !Number.isSafeInteger(firstNumber + count)) {
    throw new MalformedError("A correction names an impossible tick or input.");
  }
  const inputs: unknown[] = [];
  let base = input.create();
  while (inputs.length < count) {
    base = input.decode(r, input.create(), base);
    inputs.push(base);
  }
  const view = isSelective && r.bool() ? state.decode(r, state.create(), state.create()) : undefined;
  return { seat, fromTick, toTick, firstNumber, inputs, predicted, view };
}

/** A client's account as a reliable message, unless it is too large for one even without what was shown. */
export function mispredictionMessage(model: Model, claim: Misprediction): Uint8Array | undefined {
  try {
    return message(Topic.misprediction, "A correction", (w) => writeMisprediction(w, model, claim));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return claim.shown && mispredictionMessage(model, { ...claim, shown: undefined });
  }
}
