import { fill } from "../dig.js";
import { type Box, cellAt, HEIGHT, hasFlag, isSolid, type Point, rayLength, sees, TILE, WIDTH } from "../grid.js";
import type { Level } from "../level.js";
import type { SeenState } from "../schemas.js";
import { noise, TURN } from "./ink.js";

/** How far a player sees. */
export const SIGHT = 12;
/** How far a torch shines. */
export const TORCH_RANGE = 5.5;
const RAYS = 360;
/** Light goes this far into a wall, which is drawn over it, so that no corner is left dark. */
const SOAK = 0.25;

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

  constructor(level: Level) {
    this.level = level;
    this.tiles = Uint8Array.from(level.tiles);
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
    for (const lantern of this.lanterns) {
      for (let y = Math.max(0, Math.floor(lantern.y) - SIGHT); y < Math.min(HEIGHT, lantern.y + SIGHT); y++) {
        for (let x = Math.max(0, Math.floor(lantern.x) - SIGHT); x < Math.min(WIDTH, lantern.x + SIGHT); x++) {
          const cell = cellAt(x, y);
          if (this.seen[cell] === 1 || this.tiles[cell] === TILE.wall) continue;
          if (sees(this.tiles, lantern, { x: x + 0.5, y: y + 0.5 }, SIGHT)) this.seen[cell] = 1;
        }
      }
    }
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

  #lampAt(at: Point, range: number): Lamp {
    const outline: number[] = [];
    for (let ray = 0; ray < RAYS; ray++) {
      const [ux, uy] = [Math.cos((TURN * ray) / RAYS), Math.sin((TURN * ray) / RAYS)];
      const gone = rayLength(this.tiles, at, ux, uy, range);
      outline.push(at.x + ux * (gone + SOAK), at.y + uy * (gone + SOAK));
    }
    return { x: at.x, y: at.y, outline };
  }
}
