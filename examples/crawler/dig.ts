import { type Box, cellAt, HEIGHT, type Point, TILE, WIDTH } from "./grid.js";

/** Draws a whole number from `min` to `max`, both included. */
export type Roll = (min: number, max: number) => number;

/** A closet behind a false wall. */
export interface Secret {
  readonly door: Box;
  readonly closet: Box;
}

/** The level is three slots by three, with a room in each. */
const SLOTS = 3;
const SLOT = { width: WIDTH / SLOTS, height: HEIGHT / SLOTS };
const EXTRA_CORRIDORS = 2;

/** A box by its corner and size. */
export function box(left: number, top: number, width: number, height: number): Box {
  return { left, top, right: left + width, bottom: top + height };
}

/** The middle of a box's middle tile. */
export function middleOf({ left, top, right, bottom }: Box): Point {
  return { x: ((left + right) >> 1) + 0.5, y: ((top + bottom) >> 1) + 0.5 };
}

/** Makes every tile of a box the same. */
export function fill(tiles: Uint8Array, { left, top, right, bottom }: Box, tile: number): void {
  for (let y = top; y < bottom; y++) tiles.fill(tile, cellAt(left, y), cellAt(right, y));
}

/** Whether a box is within the level, and all of one tile. */
export function isAll(tiles: Uint8Array, { left, top, right, bottom }: Box, tile: number): boolean {
  if (left < 0 || top < 0 || right > WIDTH || bottom > HEIGHT) return false;
  for (let y = top; y < bottom; y++) for (let x = left; x < right; x++) if (tiles[cellAt(x, y)] !== tile) return false;
  return true;
}

/** Digs the rooms, and corridors that join them all with a loop or two. */
export function digRooms(tiles: Uint8Array, roll: Roll): Box[] {
  const rooms = Array.from({ length: SLOTS * SLOTS }, (_, slot) => {
    const width = roll(8, 13);
    const height = roll(7, 9);
    const left = (slot % SLOTS) * SLOT.width + roll(1, SLOT.width - width - 1);
    return box(left, Math.floor(slot / SLOTS) * SLOT.height + roll(1, SLOT.height - height - 1), width, height);
  });
  for (const room of rooms) fill(tiles, room, TILE.floor);

  const pairs: [number, number][] = [];
  for (let slot = 0; slot < rooms.length; slot++) {
    if (slot % SLOTS > 0) pairs.splice(roll(0, pairs.length), 0, [slot - 1, slot]);
    if (slot >= SLOTS) pairs.splice(roll(0, pairs.length), 0, [slot - SLOTS, slot]);
  }
  let groups = rooms.map((_, slot) => slot);
  let extras = roll(1, EXTRA_CORRIDORS);
  for (const [a, b] of pairs) {
    const [kept, merged] = [groups[a] as number, groups[b] as number];
    if (kept === merged && extras-- <= 0) continue;
    groups = groups.map((group) => (group === merged ? kept : group));
    digCorridor(tiles, middleOf(rooms[a] as Box), middleOf(rooms[b] as Box));
  }
  return rooms;
}

/** Two tiles wide, across and then up or down. */
function digCorridor(tiles: Uint8Array, from: Point, to: Point): void {
  fill(tiles, box(Math.min(from.x, to.x) - 1.5, from.y - 1.5, Math.abs(from.x - to.x) + 2, 2), TILE.floor);
  fill(tiles, box(to.x - 1.5, Math.min(from.y, to.y) - 1.5, 2, Math.abs(from.y - to.y) + 2), TILE.floor);
}

/** Digs a closet above or below a room, if there is solid rock where it tries. */
export function digSecret(tiles: Uint8Array, room: Box, roll: Roll): Secret | undefined {
  const left = roll(room.left + 1, room.right - 3);
  const above = roll(0, 1) === 0;
  if (!isAll(tiles, box(left - 2, above ? room.top - 4 : room.bottom, 6, 4), TILE.wall)) return undefined;
  const door = box(left, above ? room.top - 1 : room.bottom, 2, 1);
  const closet = box(left - 1, above ? room.top - 3 : room.bottom + 1, 4, 2);
  fill(tiles, door, TILE.falseWall);
  fill(tiles, closet, TILE.floor);
  return { door, closet };
}
