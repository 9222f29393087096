import type { Controls } from "tickproof";
import { lens } from "./draw/paint.js";
import type { Arena } from "./schemas.js";

/** WASD or the arrows walk. The player is drawn in the middle of the canvas, so the aim is from there to the pointer. */
export const controls: Controls<Arena> = ({ axis, held, pointer }) => ({
  dx: axis(["KeyA", "ArrowLeft"], ["KeyD", "ArrowRight"]),
  dy: axis(["KeyW", "ArrowUp"], ["KeyS", "ArrowDown"]),
  aim: Math.atan2(pointer.y - 0.5, (pointer.x - 0.5) * lens.aspect),
  fire: held("Mouse0"),
  launch: held("Mouse2", "Space"),
});
