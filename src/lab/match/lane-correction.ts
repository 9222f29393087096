import {
  describeExplanation,
  describeReasons,
  describeSeen,
  groupReasons,
  mispredicted,
} from "../../explain/describe.js";
import type { Explanation, Reason } from "../../explain/explanation.js";
import { seenInReplay } from "../../explain/seen-changes.js";
import type { Model } from "../../game/model.js";
import type { Player } from "../../game/state.js";
import type { Misprediction } from "../../netcode/session/prediction.js";
import { describeChanges, describeValue } from "../../schema/describe-changes.js";
import { applyChange, type Change, diff } from "../../schema/diff.js";
import type { Culprit, FieldRow, InspectedCorrection } from "../results/inspection.js";
import { logged, type Patch, patchOf } from "../results/patch.js";

const MAX_ROWS = 40;
const MAX_CALLS = 12;

function rowsOf(changes: readonly Change[]): FieldRow[] {
  const rows = changes
    .slice(0, MAX_ROWS)
    .map(({ path, before, after }): FieldRow => [path, describeValue(before), describeValue(after)]);
  return changes.length > MAX_ROWS ? [...rows, [`and ${changes.length - MAX_ROWS} more`, "", ""]] : rows;
}

function culpritOf(reasons: readonly Reason[]): Culprit {
  const { cause, tick, write, read, guessed } = reasons[0] as Reason;
  const plain: Culprit = {
    cause,
    tick,
    rule: "input",
    text: describeReasons(reasons),
    did: null,
    fields: [],
    events: [],
  };
  if (write !== undefined) {
    const fields = rowsOf(reasons.flatMap((reason) => reason.write?.change ?? []));
    return { ...plain, rule: write.rule, did: "wrote", fields, events: [...write.events] };
  }
  if (read !== undefined) return { ...plain, rule: "move", did: "read", fields: rowsOf(read) };
  if (guessed !== undefined) return { ...plain, did: "guessed", fields: rowsOf(guessed) };
  if (cause === "authority") return { ...plain, rule: "step" };
  if (cause === "roster") return { ...plain, rule: "a join or leave" };
  return cause === "resync" ? { ...plain, rule: "resync" } : plain;
}

export function inspectedCorrection(explanation: Explanation, { fromTick }: Misprediction): InspectedCorrection {
  const { seat, tick, cause, reasons } = explanation;
  const calls = cause === "unexplained" ? [] : groupReasons(reasons).slice(0, MAX_CALLS).map(culpritOf);
  const text = describeExplanation(explanation);
  const changes = rowsOf(mispredicted(explanation));
  return { seat, tick, fromTick, atMs: null, cause, text, changes, seen: rowsOf(explanation.seen), calls };
}

/** What the recording itself says of a correction, where no cause can be proven. */
export function bareCorrection(model: Model, claim: Misprediction, actual: Player | undefined): InspectedCorrection {
  const { seat, toTick: tick, fromTick, predicted } = claim;
  const changes = actual ? diff(model.playerSchema, predicted, actual, { predictedOnly: true }) : [];
  const seen = claim.shown === undefined ? [] : rowsOf(seenInReplay(model, claim.shown, changes));
  const ofWorld = claim.worldHash === undefined ? "" : "the world was mispredicted";
  const parts = [describeChanges(changes, "predicted", "was"), ofWorld, describeSeen(seen)];
  const text = parts.filter(Boolean).join("; ") || "The prediction was replaced";
  return { seat, tick, fromTick, atMs: null, cause: null, text, changes: rowsOf(changes), seen, calls: [] };
}

/** From the authority's player to the prediction, in the fields that a client predicts. */
export function predictionPatch(model: Model, actual: Player, predicted: Player): Patch | undefined {
  if (model.player.equalPredicted(actual, predicted)) return undefined;
  let player = model.player.clone(actual);
  for (const change of diff(model.playerSchema, actual, predicted, { predictedOnly: true }))
    player = applyChange(model.playerSchema, player, change);
  return patchOf(logged(actual), logged(player));
}
