import type { Renderer } from "tickproof";
import { ARENA } from "./arena.js";
import { drawBackdrop } from "./draw/backdrop.js";
import { drawFighter, drawGhost } from "./draw/fighter.js";
import { drawBanner, drawScores, drawTag } from "./draw/hud.js";
import { Sparks } from "./draw/sparks.js";
import { drawShadow, drawStage } from "./draw/stage.js";
import type { Duel } from "./schemas.js";

/** What must be in sight, in the arena's pixels. The scenery fills whatever else the canvas has room for. */
export const SCENE = { width: ARENA.width + 40, aboveFloor: 500, belowFloor: 60 };
/** On an upright canvas the arena is small, and the scores grow into the spare sky by up to this factor. */
const MAX_SCORES_ZOOM = 2.2;

/** Fits the arena to the canvas, whatever its size. Drawing has its origin at the left end of the floor, with y down. */
export const renderer: Renderer<Duel> = (canvas) => {
  const pen = canvas.getContext("2d");
  if (pen === null) throw new Error("The duel needs a canvas that has a 2D context.");
  const sparks = new Sparks();

  return (view) => {
    const { state, self, ghost, timeMs } = view;
    const { width, height } = canvas;
    const scale = Math.min(width / SCENE.width, height / (SCENE.aboveFloor + SCENE.belowFloor));
    sparks.follow(view);
    if (scale === 0) return;
    const left = (ARENA.width - width / scale) / 2;
    const spare = height / scale - SCENE.aboveFloor - SCENE.belowFloor;
    const top = -SCENE.aboveFloor - spare * 0.7;
    const sight = { left, top, width: width / scale, height: height / scale };

    pen.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);
    pen.lineCap = "round";
    pen.lineJoin = "round";
    drawBackdrop(pen, sight, (self?.x ?? ARENA.width / 2) - ARENA.width / 2, timeMs);

    pen.save();
    pen.translate(...sparks.shake(timeMs));
    drawStage(pen, sight, timeMs);
    for (const fighter of state.players) drawShadow(pen, fighter);
    for (const fighter of state.players) if (fighter.seat !== self?.seat) drawFighter(pen, fighter, timeMs);
    if (self !== undefined) drawFighter(pen, self, timeMs);
    if (ghost !== undefined) drawGhost(pen, ghost, timeMs);
    for (const fighter of state.players) drawTag(pen, fighter, fighter.seat === self?.seat, timeMs);
    sparks.draw(pen, timeMs);
    pen.restore();

    drawScores(pen, view, top, Math.min(MAX_SCORES_ZOOM, Math.max(1, spare / 250)));
    drawBanner(pen, view, sight);
  };
};
