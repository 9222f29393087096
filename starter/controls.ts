import type { Controls } from "tickproof";
import type { game } from "./game.js";

export const controls: Controls<typeof game> = (keys) => ({
  dx: keys.axis(["KeyA", "ArrowLeft"], ["KeyD", "ArrowRight"]),
  dy: keys.axis(["KeyW", "ArrowUp"], ["KeyS", "ArrowDown"]),
  dash: keys.pressed("Space"),
});
