// The writing half of misprediction.ts. A page needs only this half, and a bundler splits code by whole files.

import type { Model } from "../../game/model.js";
import type { BitWriter } from "../../schema/bits.js";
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

/** A client's account as a reliable message, unless it is too large for one even without what was shown. */
export function mispredictionMessage(model: Model, claim: Misprediction): Uint8Array | undefined {
  try {
    return message(Topic.misprediction, "A correction", (w) => writeMisprediction(w, model, claim));
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return claim.shown && mispredictionMessage(model, { ...claim, shown: undefined });
  }
}
