import type { Controls } from "tickproof";
import type { Football } from "./schemas.js";

/** Drive with WASD or the arrows, and boost with Space or Shift. */
export const controls: Controls<Football> = (keys) => ({
  throttle: keys.axis(["KeyS", "ArrowDown"], ["KeyW", "ArrowUp"]),
  steer: keys.axis(["KeyA", "ArrowLeft"], ["KeyD", "ArrowRight"]),
  boost: keys.held("Space", "ShiftLeft", "ShiftRight"),
});
