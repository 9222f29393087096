import { cos, sin } from "tickproof";
import { fill } from "../dig.js";
import {
  type Box,
  cellAt,
  HEIGHT,
  hasFlag,
  isSolid,
  middleX,
  middleY,
  type Point,
  rayLength,
  sees,
  TILE,
  WIDTH,
} from "../grid.js";
import type { Level } from "../level.js";
import type { SeenState } from "../schemas.js";
import { noise, TURN } from "./ink.js";

/** How far a player sees. */
export const SIGHT = 12;
/** How far a torch shines. */
export const TORCH_RANGE = 5.5;
const RAYS = 240;
const FAN = Array.from({ length: RAYS }, (_, ray) => ({ ux: cos((TURN * ray) / RAYS), uy: sin((TURN * ray) / RAYS) }));

/** A light, and the outline of what it reaches as x, y, x, y and so on. */
export interface Lamp extends Point {
  readonly outline: readonly number[];
}

/** A level as the party knows it: unfound secrets are rock, and the map shows only what someone has seen. */
export interface Chart {
  readonly level: Level;
  readonly tiles: Uint8Array;
  readonly seen: Uint8Array;
  readonly torches: Lamp[];
  /** One for each player. */
  lanterns: Lamp[];
  /** The cells that have been stood on. */
  readonly surveyed: Set<number>;
}

/** The chart of a level that nobody has entered. */
export function createChart(level: Level): Chart {
  const tiles = new Uint8Array(level.tiles);
  const seen = new Uint8Array(WIDTH * HEIGHT);
  const chart: Chart = { level, tiles, seen, torches: [], lanterns: [], surveyed: new Set() };
  conceal(chart, 0);
  for (const { left, right, top } of level.rooms) {
    for (const x of [left + 1.5, right - 1.5]) {
      const onRock = isSolid(level.tiles, x, top - 1) && noise(cellAt(x, top)) < 0.8;
      if (onRock) chart.torches.push(lampAt(tiles, x, top + 0.05, TORCH_RANGE));
    }
  }
  return chart;
}

/** Takes in one frame's state. */
export function updateChart(chart: Chart, { world, players }: SeenState): void {
  conceal(chart, world.found);
  for (const [index, room] of chart.level.rooms.entries())
    if (hasFlag(world.explored, index)) fill(chart.seen, room, 1);
  chart.lanterns = players.map(({ x, y }) => lampAt(chart.tiles, x, y, SIGHT));
  for (const lantern of chart.lanterns) survey(chart, lantern);
}

/** Whether any player sees a place now. */
export function isInSight({ tiles, lanterns }: Chart, place: Point): boolean {
  return lanterns.some((lantern) => sees(tiles, lantern, place, SIGHT));
}

/** Whether any player has ever seen a place. */
export function isKnown({ seen }: Chart, { x, y }: Point): boolean {
  return seen[cellAt(x, y)] === 1;
}

function conceal({ level, tiles }: Chart, found: number): void {
  for (const [index, { door, closet }] of level.secrets.entries()) {
    for (const part of [door, closet] satisfies Box[])
      fill(tiles, part, hasFlag(found, index) ? TILE.floor : TILE.wall);
  }
}

/** Adds what is seen from a place to the map, once for each tile that is stood on. */
function survey({ tiles, seen, surveyed }: Chart, from: Point): void {
  const { x, y } = from;
  const here = cellAt(x, y);
  if (surveyed.has(here)) return;
  surveyed.add(here);
  for (let row = Math.max(0, Math.floor(y - SIGHT)); row < Math.min(HEIGHT, y + SIGHT); row++) {
    for (let column = Math.max(0, Math.floor(x - SIGHT)); column < Math.min(WIDTH, x + SIGHT); column++) {
      const cell = cellAt(column, row);
      if (seen[cell] === 1 || tiles[cell] === TILE.wall) continue;
      if (sees(tiles, from, { x: middleX(cell), y: middleY(cell) }, SIGHT)) seen[cell] = 1;
    }
  }
}

function lampAt(tiles: Uint8Array, x: number, y: number, range: number): Lamp {
  const lamp = { x, y, outline: [] as number[] };
  const { outline } = lamp;
  for (const { ux, uy } of FAN) {
    const gone = rayLength(tiles, lamp, ux, uy, range);
    const endX = x + ux * gone;
    const endY = y + uy * gone;
    // Along a straight wall, only the two ends are kept.
    if (isLevelWith(outline, 2, endX) || isLevelWith(outline, 1, endY)) {
      outline[outline.length - 2] = endX;
      outline[outline.length - 1] = endY;
    } else outline.push(endX, endY);
  }
  return lamp;
}

/** Whether an outline's last two points both have this x (2 from their end) or this y (1 from it). */
function isLevelWith(outline: readonly number[], back: number, value: number): boolean {
  const last = outline.length - back;
  return last >= 2 && ((outline[last] as number) - value) ** 2 + ((outline[last - 2] as number) - value) ** 2 < 1e-9;
}
