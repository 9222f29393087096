import { createRandom, derived } from "tickproof";
import { box, digRooms, digSecret, fill, isAll, middleOf, type Roll, type Secret } from "./dig.js";
import { type Box, cellAt, distance, HEIGHT, isInside, type Point, TILE, type Tiles, WIDTH } from "./grid.js";
import { type Reach, reachOfBoxes, reachOfPoints } from "./nearby.js";
import { type Field, flood, routeLength, stepsAt } from "./routes.js";
import { type EnemyKind, type LootKind, MAX, MINE, PICKUP_RANGE, USE, WAKE_RANGE } from "./tuning.js";

/** An enemy that has not yet seen anyone. */
export interface Sleeper extends Point {
  readonly kind: EnemyKind;
  readonly elite: boolean;
}

/** Loot that a level begins with. `secret` is the index of the closet that it is in, or -1. */
export interface Cache extends Point {
  readonly kind: LootKind;
  readonly secret: number;
}

/** All that never changes in a level. The state has a flag for each of its rooms, sleepers, loot, mines and secrets. */
export interface Level {
  readonly seed: number;
  readonly depth: number;
  readonly tiles: Tiles;
  readonly rooms: readonly Box[];
  readonly start: Point;
  readonly exit: Point;
  /** The first is the warden, whose death opens the exit. The easier difficulties leave out the last. */
  readonly sleepers: readonly Sleeper[];
  readonly loot: readonly Cache[];
  readonly mines: readonly Point[];
  readonly secrets: readonly Secret[];
  /** Where a player may be near enough to each thing to meet it. */
  readonly reach: Readonly<Record<"rooms" | "sleepers" | "loot" | "mines" | "secrets", Reach>>;
  readonly floorTiles: number;
  /** The shortest walk from the start to the exit. */
  readonly routeTiles: number;
}

const MAX_TRIES = 40;
const QUIET_RANGE = 9;
const KINDS: readonly EnemyKind[] = ["ghoul", "ghoul", "ghoul", "hound", "hound", "warlock", "warlock"];
const SUPPLIES: readonly LootKind[] = ["bullets", "shells", "medkit", "bullets", "cells", "gold", "bullets", "medkit"];
const HOARD: readonly LootKind[] = ["medkit", "gold", "cells", "shells"];

/** The level at a depth, from 1. */
export const levelAt: (seed: number, depth: number) => Level = derived(build, { keep: 16 });

/** The way to a cell of a level. Only an enemy that cannot walk straight at its target asks, and bots do. */
export const fieldTo: (seed: number, depth: number, goal: number, wary: boolean) => Field = derived(
  (seed: number, depth: number, goal: number, wary: boolean) => flood(levelAt(seed, depth).tiles, goal, wary),
  { keep: 96 },
);

function build(seed: number, depth: number): Level {
  const random = createRandom(seed * (MAX.depth + 1) + depth);
  const roll: Roll = (min, max) => min + Math.floor(random() * (max - min + 1));
  const pick = <Item>(items: readonly Item[]): Item => items[roll(0, items.length - 1)] as Item;
  const tiles = new Uint8Array(WIDTH * HEIGHT);
  const rooms = digRooms(tiles, roll);

  const first = pick(rooms);
  const start = middleOf(first);
  const fromStart = flood(tiles, cellAt(start.x, start.y), false);
  const stepsTo = (room: Box): number => stepsAt(fromStart, cellAt(middleOf(room).x, middleOf(room).y));
  const last = rooms.reduce((far, room) => (stepsTo(room) > stepsTo(far) ? room : far));
  const exit = middleOf(last);
  const others = rooms.filter((room) => room !== first);

  const secrets: Secret[] = [];
  for (let tries = 0; tries < MAX_TRIES && secrets.length < MAX.secrets; tries++) {
    const secret = digSecret(tiles, pick(rooms), roll);
    if (secret !== undefined) secrets.push(secret);
  }

  // An obstacle has plain floor all round it, so it never cuts a way off.
  for (const room of others) {
    for (const tile of [TILE.spikes, TILE.wall, TILE.wall, TILE.spikes, TILE.wall]) {
      const size = tile === TILE.spikes ? 2 : 1;
      const around = box(
        roll(room.left, room.right - size - 2),
        roll(room.top, room.bottom - size - 2),
        size + 2,
        size + 2,
      );
      if (isInside(middleOf(room), around) || !isAll(tiles, around, TILE.floor)) continue;
      fill(tiles, box(around.left + 1, around.top + 1, size, size), tile);
    }
  }

  const taken = new Set(rooms.map((room) => cellAt(middleOf(room).x, middleOf(room).y)));
  /** Adds a thing on a free tile of a room, if it finds one that is `clear` of the start. */
  function place<Thing>(list: (Thing & Point)[], room: Box, clear: number, thing: Thing): void {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const at = { x: roll(room.left + 1, room.right - 2) + 0.5, y: roll(room.top + 1, room.bottom - 2) + 0.5 };
      const cell = cellAt(at.x, at.y);
      if (tiles[cell] !== TILE.floor || taken.has(cell) || distance(at, start) < clear) continue;
      taken.add(cell);
      list.push(Object.assign(at, thing));
      return;
    }
  }
  const roomFor = (index: number): Box => others[index % others.length] as Box;

  const sleepers: Sleeper[] = [{ x: exit.x, y: exit.y, kind: depth % 2 === 1 ? "ghoul" : "warlock", elite: true }];
  for (let index = 1; index < Math.min(MAX.sleepers, 22 + 2 * depth); index++) {
    place(sleepers, roomFor(index), QUIET_RANGE, { kind: pick(KINDS), elite: random() < 0.04 * depth });
  }
  const mines: Point[] = [];
  for (let index = 0; index < Math.min(MAX.mines, 5 + depth); index++) place(mines, pick(others), QUIET_RANGE, {});
  const loot: Cache[] = [];
  const offset = roll(0, others.length);
  for (const [index, kind] of SUPPLIES.entries()) place(loot, roomFor(index + offset), 0, { kind, secret: -1 });
  for (const [secret, { closet }] of secrets.entries()) {
    const y = closet.top + 0.5;
    for (const [index, kind] of HOARD.entries()) loot.push({ x: closet.left + index + 0.5, y, kind, secret });
  }

  let floorTiles = 0;
  for (let cell = 0; cell < tiles.length; cell++) if (tiles[cell] !== TILE.wall) floorTiles++;
  const routeTiles = Math.round(routeLength(flood(tiles, cellAt(exit.x, exit.y), false), start.x, start.y));
  const reach = {
    rooms: reachOfBoxes(rooms),
    sleepers: reachOfPoints(sleepers, WAKE_RANGE),
    loot: reachOfPoints(loot, PICKUP_RANGE),
    mines: reachOfPoints(mines, Math.max(MINE.trigger, USE.disarm.range)),
    secrets: reachOfBoxes(secrets.map(({ door }) => door)),
  };
  return { seed, depth, tiles, rooms, start, exit, sleepers, loot, mines, secrets, reach, floorTiles, routeTiles };
}
