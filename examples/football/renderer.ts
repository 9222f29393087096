import type { Renderer } from "tickproof";
import { drawBall, drawCar, drawGhost } from "./draw/bodies.js";
import { Effects } from "./draw/effects.js";
import { drawBanner, drawScoreboard, drawTag } from "./draw/hud.js";
import { INK } from "./draw/paint.js";
import { drawPads, drawStadium } from "./draw/stadium.js";
import { GOAL, PITCH } from "./pitch.js";
import type { Football } from "./schemas.js";

/** What must be in sight, in metres. */
const SCENE = { width: 2 * (PITCH.halfLength + GOAL.depth + 2), height: 2 * (PITCH.halfWidth + 5.5) };

/** Draws the pitch from above, in the middle of a canvas of any size. It reads only plain fields, never Rapier. */
export const renderer: Renderer<Football> = (canvas) => {
  const pen = canvas.getContext("2d");
  if (pen === null) throw new Error("The football needs a canvas that has a 2D context.");
  const effects = new Effects();

  return (view) => {
    const { state, self, ghost, timeMs } = view;
    const { width, height } = canvas;
    const scale = Math.min(width / SCENE.width, height / SCENE.height);
    effects.follow(view);
    if (scale === 0) return;

    Object.assign(pen, { fillStyle: INK.night, lineCap: "round", lineJoin: "round" });
    pen.resetTransform();
    pen.fillRect(0, 0, width, height);
    pen.setTransform(scale, 0, 0, scale, width / 2, height / 2);
    drawStadium(pen);
    drawPads(pen, state.world.pads, timeMs);
    for (const car of state.players) drawCar(pen, car, timeMs);
    if (ghost !== undefined) drawGhost(pen, ghost);
    drawBall(pen, state.world.ball);
    effects.draw(pen, timeMs);
    for (const car of state.players) drawTag(pen, car, car.seat === self?.seat);
    drawScoreboard(pen, state);
    drawBanner(pen, view);
  };
};
