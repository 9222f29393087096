import { cos, sin } from "tickproof";
import { fill } from "../dig.js";
import {
  type Box,
  cellAt,
  HEIGHT,
  hasFlag,
  isSolid,
  isWithin,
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
export class Chart {
  readonly level: Level;
  readonly tiles: Uint8Array;
  readonly seen = new Uint8Array(WIDTH * HEIGHT);
  readonly torches: Lamp[] = [];
  /** One for each player. */
  lanterns: Lamp[] = [];
  readonly #surveyed = new Set<number>();

  constructor(level: Level) {
    this.level = level;
    this.tiles = new Uint8Array(level.tiles);
    this.#conceal(0);
    for (const { left, right, top } of level.rooms) {
      for (const x of [left + 1.5, right - 1.5]) {
        const onRock = isSolid(level.tiles, x, top - 1) && noise(cellAt(x, top)) < 0.8;
        if (onRock) this.torches.push(this.#lampAt({ x, y: top + 0.05 }, TORCH_RANGE));
      }
    }
  }

  /** Takes in one frame's state. */
  update({ world, players }: SeenState): void {
    this.#conceal(world.found);
    for (const [index, room] of this.level.rooms.entries())
      if (hasFlag(world.explored, index)) fill(this.seen, room, 1);
    this.lanterns = players.map((hero) => this.#lampAt(hero, SIGHT));
    for (const lantern of this.lanterns) this.#survey(lantern);
  }

  /** Whether any player sees a place now. */
  isInSight(place: Point): boolean {
    return this.lanterns.some((lantern) => sees(this.tiles, lantern, place, SIGHT));
  }

  /** Whether any player has ever seen a place. */
  isKnown({ x, y }: Point): boolean {
    return this.seen[cellAt(x, y)] === 1;
  }

  #conceal(found: number): void {
    for (const [index, { door, closet }] of this.level.secrets.entries()) {
      for (const part of [door, closet] satisfies Box[])
        fill(this.tiles, part, hasFlag(found, index) ? TILE.floor : TILE.wall);
    }
  }

  /** Adds what is seen from a place to the map, once for each tile that is stood on. */
  #survey(from: Point): void {
    const here = cellAt(from.x, from.y);
    if (this.#surveyed.has(here)) return;
    this.#surveyed.add(here);
    const { seen, tiles } = this;
    const { x, y } = from;
    for (let cell = 0; cell < seen.length; cell++) {
      if (seen[cell] === 1 || tiles[cell] === TILE.wall || !isWithin(middleX(cell) - x, middleY(cell) - y, SIGHT))
        continue;
      if (sees(tiles, from, { x: middleX(cell), y: middleY(cell) }, SIGHT)) seen[cell] = 1;
    }
  }

  #lampAt({ x, y }: Point, range: number): Lamp {
    const lamp = { x, y, outline: [] as number[] };
    const { outline } = lamp;
    const { tiles } = this;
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
}

/** Whether an outline's last two points both have this x (2 from their end) or this y (1 from it). */
function isLevelWith(outline: readonly number[], back: number, value: number): boolean {
  const last = outline.length - back;
  return last >= 2 && ((outline[last] as number) - value) ** 2 + ((outline[last - 2] as number) - value) ** 2 < 1e-9;
}
