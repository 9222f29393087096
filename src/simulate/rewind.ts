// Lag compensation. With each input a client says which two ticks it was drawing between, and how far along. The
// authority holds that to its bounds and journals it, so `ctx.seenBy` gives the same in every replay.

import type { Model } from "../game/model.js";
import { MAX_BEYOND_MS, MAX_GAP_MS, SEEN_STEPS, type Seen } from "../game/seen.js";
import type { State } from "../game/state.js";
import type { Journal } from "./journal.js";
import { placeAsIn } from "./place-as-in.js";

function tickOf({ from, gap, steps }: Seen): number {
  return gap === 0 ? from : from + steps / SEEN_STEPS;
}

/**
 * What the authority grants of a claim, for a move of tick `number`. It is never older than `maxRewindMs`, never
 * earlier than the seat's `last`, and never of a tick that is not over. What fails that becomes the nearest that holds.
 */
export function grantSeen(model: Model, claim: Seen, last: Seen | null, number: number): Seen {
  const { from, gap, steps } = claim;
  const newest = number - 1;
  const oldest = Math.max(0, newest - model.ticksIn(model.netcode.maxRewindMs), last === null ? 0 : tickOf(last));
  const tick = tickOf(claim);
  const isBlend = gap * model.tickMs <= MAX_GAP_MS && (tick - from - gap) * model.tickMs <= MAX_BEYOND_MS;
  if (isBlend && tick >= oldest && tick <= newest && from + gap <= newest) return { from, gap, steps };
  return { from: Math.min(newest, Math.max(Math.ceil(oldest), Math.round(tick))), gap: 0, steps: 0 };
}

/** The state as it was drawn, copied over `into`. The journal must reach back `model.historyTicks`. */
export function stateAsSeen(
  model: Model,
  journal: Pick<Journal, "at">,
  seen: Seen,
  into: State = model.state.create(),
): State | undefined {
  const [from, to] = [journal.at(seen.from), journal.at(seen.from + seen.gap)];
  if (from === undefined || to === undefined) return undefined;
  if (from === to) return model.state.copy(into, from.state);
  const state = model.state.lerp(into, from.state, to.state, seen.steps / SEEN_STEPS / seen.gap);
  // Latest first, so that of two jumps the earlier decides, as on a client.
  for (let number = to.number; number > from.number; number--) {
    for (const teleport of journal.at(number)?.teleports ?? [])
      placeAsIn(model, state, tickOf(seen) < number ? from.state : to.state, teleport);
  }
  return state;
}
