// Lengths are in tiles, with y downwards, and speeds are in tiles a tick. A cell is one tile's index, row by row.

/** The size of every level. Its outermost tiles are walls. */
export const WIDTH = 48;
export const HEIGHT = 39;

/** The step of positions and speeds. Speeds are snapped to it, so rounding never takes anything away. */
export const GRAIN = 1 / 128;

/** Half the width of anyone who walks. */
export const RADIUS = 0.3;

/** What a tile can be. A false wall only looks solid, and hides a secret. */
export const TILE = { wall: 0, floor: 1, spikes: 2, falseWall: 3 } as const;

/** One `TILE` for each cell. */
export type Tiles = ArrayLike<number>;

/** A place in a level. */
export interface Point {
  readonly x: number;
  readonly y: number;
}

/** Whole tiles, from `left` and `top` up to but not including `right` and `bottom`. */
export interface Box {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

/** The cell that a place is in. */
export const cellAt = (x: number, y: number): number => Math.floor(y) * WIDTH + Math.floor(x);
/** The x of a cell's middle. */
export const middleX = (cell: number): number => (cell % WIDTH) + 0.5;
/** The y of a cell's middle. */
export const middleY = (cell: number): number => Math.floor(cell / WIDTH) + 0.5;
/** The nearest multiple of `GRAIN`. */
export const snap = (value: number): number => Math.round(value / GRAIN) * GRAIN;
/** The length of a vector. */
export const length = (x: number, y: number): number => Math.sqrt(x * x + y * y);
/** How far apart two places are, walls or not. */
export const distance = (a: Point, b: Point): number => length(a.x - b.x, a.y - b.y);

/** Whether a vector is no longer than `range`. Loops use it, since `distance` meets too many kinds of place to be quick. */
export const isWithin = (x: number, y: number, range: number): boolean => x * x + y * y <= range * range;

/** Whether a place is in a box. */
export function isInside({ x, y }: Point, box: Box): boolean {
  return x >= box.left && x < box.right && y >= box.top && y < box.bottom;
}

const isWall = (tiles: Tiles, cell: number): boolean => (tiles[cell] ?? TILE.wall) === TILE.wall;

/** Whether a place is in a wall, or off the level. */
export function isSolid(tiles: Tiles, x: number, y: number): boolean {
  return isWall(tiles, cellAt(x, y));
}

/** Whether someone can stand here. */
export function fits(tiles: Tiles, x: number, y: number): boolean {
  const left = Math.floor(x - RADIUS);
  const right = Math.floor(x + RADIUS);
  const top = Math.floor(y - RADIUS) * WIDTH;
  const bottom = Math.floor(y + RADIUS) * WIDTH;
  return !(
    isWall(tiles, top + left) ||
    isWall(tiles, top + right) ||
    isWall(tiles, bottom + left) ||
    isWall(tiles, bottom + right)
  );
}

/** Moves a body by less than a tile, one axis at a time, so that it slides along a wall. */
export function slide(tiles: Tiles, body: { x: number; y: number }, vx: number, vy: number): void {
  if (vx !== 0 && fits(tiles, body.x + vx, body.y)) body.x += vx;
  if (vy !== 0 && fits(tiles, body.x, body.y + vy)) body.y += vy;
}

/** How far a ray gets, up to `range`, along the unit vector `ux`, `uy`. */
export function rayLength(tiles: Tiles, from: Point, ux: number, uy: number, range: number): number {
  const perColumn = 1 / Math.abs(ux);
  const perRow = 1 / Math.abs(uy);
  const acrossTile = from.x - Math.trunc(from.x);
  const downTile = from.y - Math.trunc(from.y);
  let toColumn = ux === 0 ? range : (ux > 0 ? 1 - acrossTile : acrossTile) * perColumn;
  let toRow = uy === 0 ? range : (uy > 0 ? 1 - downTile : downTile) * perRow;
  let cell = cellAt(from.x, from.y);
  for (let gone = Math.min(toColumn, toRow); gone < range; gone = Math.min(toColumn, toRow)) {
    if (toColumn < toRow) {
      cell += ux > 0 ? 1 : -1;
      toColumn += perColumn;
    } else {
      cell += uy > 0 ? WIDTH : -WIDTH;
      toRow += perRow;
    }
    if (tiles[cell] === TILE.wall) return gone;
  }
  return range;
}

/** Whether two places are within `range`, with no wall between them. */
export function sees(tiles: Tiles, from: Point, to: Point, range: number): boolean {
  const apart = distance(from, to);
  if (apart > range) return false;
  return apart === 0 || rayLength(tiles, from, (to.x - from.x) / apart, (to.y - from.y) / apart, apart) === apart;
}

/** Whether flag number `index` is set. The state follows what is in a level with one such flag for each thing. */
export const hasFlag = (flags: number, index: number): boolean => (flags & (1 << index)) !== 0;
/** The first `count` flags, all set. */
export const allFlags = (count: number): number => (1 << count) - 1;
