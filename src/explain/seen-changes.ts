// What a player saw change, beyond the first fields that an explanation names as mispredicted.
import type { Model } from "../game/model.js";
import type { Player } from "../game/state.js";
import type { Replayed } from "../netcode/session/prediction.js";
import { compile } from "../schema/compile.js";
import { MAX_LISTED } from "../schema/describe-changes.js";
import { type Change, diff } from "../schema/diff.js";
import { nodeOf, type Schema, type SchemaNode, schemaOf } from "../schema/t.js";
import { childrenAt, unwrapped } from "../schema/walk.js";
import type { SeenChange } from "./explanation.js";

/** Two shifts of a number are the same one if they differ by no more than this share, which is rounding. */
const SHIFT_TOLERANCE = 1e-6;
const FRACTIONAL_KINDS: readonly SchemaNode["kind"][] = ["fixed", "f32", "f64", "angle"];

/**
 * In `server` mode: what the replay of the inputs not yet acknowledged changed in the newest prediction. `changes`
 * are the differences at the acknowledged input, and one that merely lasted until the newest is not told twice.
 */
export function seenInReplay(
  { player, playerSchema }: Model,
  shown: Replayed<Player>,
  changes: readonly Change[],
): SeenChange[] {
  // A change may quote a whole list, and a client's guess at a server-only field inside it may well be right.
  const visible = (value: Player): Player =>
    player.copyVisible === player.copy ? value : player.copyVisible(player.create(), value);
  const named = changes.slice(0, MAX_LISTED);
  const namedAs = ({ path }: Change): Change | undefined => named.find((change) => change.path === path);
  const rank = (change: SeenChange): number => (change.isDiscrete ? 0 : 2) + (namedAs(change) ? 1 : 0);
  return diff(playerSchema, visible(shown.seen), visible(shown.settled), { predictedOnly: true })
    .filter((change) => !repeats(playerSchema, change, namedAs(change)))
    .map((change) => classified(playerSchema, change))
    .sort((a, b) => rank(a) - rank(b));
}

/**
 * Under rollback the tick that was mispredicted is the one that was on show, so the player saw all of its changes.
 * These are the discrete ones among those that a sentence would only count.
 */
export function seenInRollback(
  { playerSchema, stateSchema }: Model,
  changes: readonly Change[],
  worldChanges: readonly Change[],
): SeenChange[] {
  return [
    ...changes.map((change) => classified(playerSchema, change)),
    ...worldChanges.map((change) => classified(stateSchema, change)),
  ]
    .slice(MAX_LISTED)
    .filter(({ isDiscrete }) => isDiscrete);
}

/** Whether a change says no more than an earlier one of its field: it has the same values, or is the same shift. */
function repeats(schema: Schema, change: Change, earlier: Change | undefined): boolean {
  if (earlier === undefined) return false;
  const [shift, earlierShift] = [shiftOf(change), shiftOf(earlier)];
  if (shift !== undefined && earlierShift !== undefined)
    return Math.abs(shift - earlierShift) <= SHIFT_TOLERANCE * Math.abs(shift);
  const values = [change.before, change.after, earlier.before, earlier.after];
  if (values.every((value) => typeof value !== "object")) return values[0] === values[2] && values[1] === values[3];
  // Server-only parts are not compared, or a client could test its guesses at them by what it is told.
  const node = soleNodeAt(schema, change);
  const isSame = (a: unknown, b: unknown): boolean =>
    a === undefined || b === undefined || node === undefined ? a === b : compile(schemaOf(node)).equalPredicted(a, b);
  return isSame(change.before, earlier.before) && isSame(change.after, earlier.after);
}

function shiftOf({ before, after }: Change): number | undefined {
  return typeof before === "number" && typeof after === "number" ? after - before : undefined;
}

function classified(schema: Schema, change: Change): SeenChange {
  const isFractional = nodesAt(schema, change.keys).some((node) => FRACTIONAL_KINDS.includes(unwrapped(node).kind));
  return { ...change, isDiscrete: !isFractional || shiftOf(change) === undefined };
}

/** The nodes that a path may lead to. It does not say which variant of a union it passes through. */
export function nodesAt(schema: Schema, keys: Change["keys"]): SchemaNode[] {
  let nodes = [nodeOf(schema)];
  for (const key of keys)
    nodes =
      nodes.length === 1 ? childrenAt(nodes[0] as SchemaNode, key) : nodes.flatMap((node) => childrenAt(node, key));
  return nodes;
}

/** The node of a change, or undefined if variants of a union have different ones at its path. */
export function soleNodeAt(schema: Schema, { keys }: Change): SchemaNode | undefined {
  const [first, ...others] = nodesAt(schema, keys);
  const signatureOf = (node: SchemaNode): string => compile(schemaOf(node)).signature;
  return first && others.every((node) => signatureOf(node) === signatureOf(first)) ? first : undefined;
}
