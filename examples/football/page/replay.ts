import type { View } from "tickproof";
import { CELEBRATION_TICKS, MAX_REPLAY_SEC, TICK_RATE } from "../pitch.js";
import type { Football } from "../schemas.js";

/** A replay goes on for this long after the ball has crossed the line. */
const TAIL_TICKS = TICK_RATE / 2;

/** How much of the past the client has to keep for the longest replay. */
export const KEEP_SEC = CELEBRATION_TICKS / TICK_RATE + MAX_REPLAY_SEC;

/** The past tick to draw in place of the present, during the pause that follows a goal's celebration. */
export function replayedTick({ state: { world }, settings, tick }: View<Football>): number | undefined {
  const replayTicks = settings.replaySec * TICK_RATE;
  if (world.phase !== "goal" || world.waitTicks > replayTicks) return undefined;
  return tick - CELEBRATION_TICKS - replayTicks + TAIL_TICKS;
}
