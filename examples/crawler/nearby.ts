import { type Box, HEIGHT, type Point, WIDTH } from "./grid.js";

/** For each column of a level and then each row, one flag for each thing of a kind that reaches into it. */
export type Reach = ArrayLike<number>;

/** The reach of things that fill boxes. */
export function reachOfBoxes(boxes: readonly Box[]): Reach {
  const reach = new Int32Array(WIDTH + HEIGHT);
  const mark = (first: number, last: number, flag: number): void => {
    for (let line = first; line <= last; line++) reach[line] = (reach[line] as number) | flag;
  };
  for (const [index, { left, top, right, bottom }] of boxes.entries()) {
    mark(Math.max(0, left), Math.min(WIDTH, right) - 1, 1 << index);
    mark(WIDTH + Math.max(0, top), WIDTH + Math.min(HEIGHT, bottom) - 1, 1 << index);
  }
  return reach;
}

/** The reach of things that act up to `range` away. */
export function reachOfPoints(points: readonly Point[], range: number): Reach {
  return reachOfBoxes(
    points.map(({ x, y }) => ({
      left: Math.floor(x - range),
      top: Math.floor(y - range),
      right: Math.floor(x + range) + 1,
      bottom: Math.floor(y + range) + 1,
    })),
  );
}

/** The flags of the things that reach the tile at a place. On most tiles there are none, and so nothing to measure. */
export function flagsAt(reach: Reach, x: number, y: number): number {
  return (reach[Math.floor(x)] ?? 0) & (reach[WIDTH + Math.floor(y)] ?? 0);
}

/** The number of the lowest flag that is set. `flags &= flags - 1` unsets it. */
export const firstFlag = (flags: number): number => 31 - Math.clz32(flags & -flags);
