import type { Detectors } from "tickproof/lab";
import type { Crawler } from "./schemas.js";

/** How the lab tells a hero that is stuck from one that is busy. Its default lengths suit a world of tiles. */
export const detectors: Detectors<Crawler> = {
  position: (hero) => hero,
  heading: (hero) => hero.aim,
  health: (hero) => hero.hp,
  rests: (hero) => hero.hp === 0 || hero.useTicks > 0,
  fights: (hero) => hero.cooldownTicks > 0,
  asksToMove: ({ dx, dy }) => dx !== 0 || dy !== 0,
  asksToTurn: ({ aim }, hero) => Math.min(Math.abs(aim - hero.aim), 2 * Math.PI - Math.abs(aim - hero.aim)),
};
