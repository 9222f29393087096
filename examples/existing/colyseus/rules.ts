// Painters colour the tiles that they cross, and race for a star. The server and the clients share this file.
import { type SchemaType, schema, t } from "@colyseus/schema";

export const TICK_RATE = 60;
/** The board is this many tiles wide and high. A tile is one unit wide. */
export const SIDE = 4;
export const BARE = 0;
const TILES_PER_SEC = 4;

/** The keys of one tick. `dx` and `dy` are -1, 0 or 1. */
export const Input = schema({ dx: t.int8(), dy: t.int8() }, "Input");
export type Input = SchemaType<typeof Input>;

export const Painter = schema({ x: t.float64(), y: t.float64(), colour: t.uint8(), stars: t.uint16() }, "Painter");
export type Painter = SchemaType<typeof Painter>;

/** `tiles` has the colour of each tile, row by row, and `star` is an index into it. */
export const Board = schema({ painters: t.map(Painter), tiles: t.array("uint8"), star: t.uint8() }, "Board");
export type Board = SchemaType<typeof Board>;

export interface Point {
  x: number;
  y: number;
}

const onBoard = (value: number): number => Math.max(0, Math.min(SIDE - 0.01, value));

/** Moves a painter by one tick, in place. */
export function step(painter: Point, input: Pick<Input, "dx" | "dy">): void {
  painter.x = onBoard(painter.x + (Math.sign(input.dx) * TILES_PER_SEC) / TICK_RATE);
  painter.y = onBoard(painter.y + (Math.sign(input.dy) * TILES_PER_SEC) / TICK_RATE);
}

export function tileUnder({ x, y }: Point): number {
  return Math.floor(y) * SIDE + Math.floor(x);
}

export function centreOf(tile: number): Point {
  return { x: (tile % SIDE) + 0.5, y: Math.floor(tile / SIDE) + 0.5 };
}
