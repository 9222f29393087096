import type { Renderer } from "tickproof";
import { cameraOn, Overview } from "./draw/camera.js";
import { drawGhost, drawPlayer, drawRocket, drawTag } from "./draw/figures.js";
import { Flashes } from "./draw/flashes.js";
import { drawFloor, drawFog, drawWalls } from "./draw/ground.js";
import { drawHud, SCORES } from "./draw/hud.js";
import { COLOURS, colourOf, lens, nameOf } from "./draw/paint.js";
import type { Arena } from "./schemas.js";
import { wallsOf } from "./walls.js";

/** The least room that the HUD is laid out in. */
const HUD = { width: 420, height: 560 };
/** For a spectator, a tile of a figure or a tag takes at least this many of the HUD's units, however small the map is. */
const LEAST_UNITS = { figure: 11, tag: 22 };
/** With more players than this, their names would cover a spectator's map. */
const MAX_NAMED = 16;

/** Follows this seat's player. With no player of its own, it shows the whole fight. */
export const renderer: Renderer<Arena> = (canvas) => {
  const pen = canvas.getContext("2d");
  if (pen === null) throw new Error("The arena needs a canvas that has a 2D context.");
  const flashes = new Flashes();
  const overview = new Overview();

  return (view) => {
    const { state, self, ghost } = view;
    const { width, height } = canvas;
    flashes.follow(view);
    if (width === 0 || height === 0) return;
    lens.aspect = width / height;
    const walls = wallsOf(state.world.seed);
    const unit = Math.min(width / HUD.width, height / HUD.height);
    const [left, top] = [SCORES.right * unit, SCORES.bottom * unit];
    const besideScores = { x: left, y: 0, width: width - left, height };
    const belowScores = { x: 0, y: top, width, height: height - top };
    const { x, y, scale } = self ? cameraOn(self, width, height) : overview.follow(view, [besideScores, belowScores]);
    const zoom = (leastUnits: number): number => (self === undefined ? Math.max(1, (leastUnits * unit) / scale) : 1);
    const figureZoom = zoom(LEAST_UNITS.figure);

    pen.setTransform(1, 0, 0, 1, 0, 0);
    pen.textBaseline = "middle";
    pen.fillStyle = COLOURS.night;
    pen.fillRect(0, 0, width, height);
    pen.setTransform(scale, 0, 0, scale, x, y);
    drawFloor(pen);
    if (self !== undefined) drawFog(pen, walls, self);
    drawWalls(pen, walls);
    for (const rocket of state.world.rockets) drawRocket(pen, rocket, figureZoom);
    for (const player of state.players) drawPlayer(pen, player, colourOf(player.seat, self?.seat), figureZoom);
    if (ghost !== undefined) drawGhost(pen, ghost);
    flashes.draw(pen, view, figureZoom);
    const isNamed = self !== undefined || state.players.length <= MAX_NAMED;
    for (const player of state.players) {
      if (player.hp === 0 || player.seat === self?.seat) continue;
      const name = isNamed ? nameOf(state, player.seat) : "";
      drawTag(pen, player, name, colourOf(player.seat, self?.seat), isNamed ? zoom(LEAST_UNITS.tag) : figureZoom);
    }

    pen.setTransform(unit, 0, 0, unit, 0, 0);
    drawHud(pen, view, flashes.kills, width / unit, height / unit);
  };
};
