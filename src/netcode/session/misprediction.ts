import type { Model } from "../../game/model.js";
import { MAX_PENDING_INPUTS } from "../../game/modes.js";
import { type BitReader, MalformedError } from "../../schema/bits.js";
import type { Misprediction } from "./prediction.js";

export { mispredictionMessage, writeMisprediction } from "./write-misprediction.js";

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
