import type { Controls } from "tickproof";
import { lens } from "./draw/lens.js";
import type { Crawler } from "./schemas.js";
import { GUNS } from "./tuning.js";

/** WASD or the arrows walk. The player is drawn in the middle of the canvas, so the aim is from there to the pointer. */
export const controls: Controls<Crawler> = ({ axis, held, pressed, pointer }) => ({
  dx: axis(["KeyA", "ArrowLeft"], ["KeyD", "ArrowRight"]),
  dy: axis(["KeyW", "ArrowUp"], ["KeyS", "ArrowDown"]),
  aim: Math.atan2(pointer.y - 0.5, (pointer.x - 0.5) * lens.aspect),
  fire: held("Mouse0"),
  stab: held("Mouse2", "KeyQ"),
  use: held("KeyE", "Space"),
  draw: GUNS.find((_, index) => pressed(`Digit${index + 1}`)) ?? null,
});
