import type { Model } from "../game/model.js";
import { hashString, mix } from "../schema/hash.js";
import type { Move, Tick } from "../simulate/tick.js";

export const TICK_HASH_BITS = 32;

/**
 * A hash of all that came out of a tick. `stateHash` is `model.state.hash(tick.state, 0)`, for a caller that has it.
 * Recordings store the result, so this function and the schemas' hashes are part of their format.
 */
export function hashOfTick(model: Model, tick: Tick, stateHash = model.state.hash(tick.state, 0)): number {
  let h = tick.rostered === null ? stateHash : model.state.hash(tick.rostered, stateHash);
  for (let index = 0; index < tick.moveCount; index++) h = model.player.hash((tick.moves[index] as Move).after, h);
  for (const { name, data, seat } of tick.events)
    h = model.events.of(name).ops.hash(data, mix(hashString(name, h), seat ?? -1));
  if (model.historyTicks > 0) for (const { by, key } of tick.teleports) h = mix(hashString(by, h), key);
  return tick.ended ? model.outcome.hash(tick.outcome, mix(h, 1)) : h;
}
