import type { Controls } from "tickproof";
import type { Duel } from "./schemas.js";

/** One hand moves, on WASD or the arrows, and the other fights, on JKL or ZXC. */
export const controls: Controls<Duel> = (keys) => ({
  dx: keys.axis(["KeyA", "ArrowLeft"], ["KeyD", "ArrowRight"]),
  jump: keys.pressed("KeyW", "ArrowUp", "Space"),
  down: keys.held("KeyS", "ArrowDown"),
  light: keys.pressed("KeyJ", "KeyZ"),
  heavy: keys.pressed("KeyK", "KeyX"),
  guard: keys.held("KeyL", "KeyC"),
});
