import type { Detectors } from "tickproof/lab";
import { BODY } from "./arena.js";
import { attackOf } from "./frames.js";
import type { Duel } from "./schemas.js";

/** How the lab tells a fighter that is stuck from one that is busy. Lengths are in pixels. */
export const detectors: Detectors<Duel> = {
  position: (fighter) => fighter,
  heading: ({ facing }) => (facing < 0 ? Math.PI : 0),
  health: (fighter) => fighter.hp,
  // Every other action takes the controls away.
  rests: ({ action }) => action !== "free",
  fights: ({ action }) => action === "guard" || attackOf(action) !== undefined,
  asksToMove: ({ dx }) => dx !== 0,
  asksToTurn: ({ dx }, { facing }) => (dx * facing < 0 ? Math.PI : 0),
  thresholds: { spotRadius: BODY.halfWidth / 2, oscillationRadius: 4 * BODY.halfWidth },
};
