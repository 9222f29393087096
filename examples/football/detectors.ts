import type { Detectors } from "tickproof/lab";
import { CAR } from "./pitch.js";
import type { Football } from "./schemas.js";

/** How the lab tells a car that is stuck from one that waits for a kick-off or keeps goal. Lengths are in metres. */
export const detectors: Detectors<Football> = {
  position: (car) => car,
  rests: ({ throttle }, { world }) => world.phase !== "play" || throttle === 0,
  asksToMove: ({ throttle }) => throttle !== 0,
  thresholds: { spotRadius: CAR.halfWidth / 2, oscillationRadius: 2 * CAR.halfLength },
};
