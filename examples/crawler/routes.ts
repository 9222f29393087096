import { cellAt, HEIGHT, length, middleX, middleY, TILE, type Tiles, WIDTH } from "./grid.js";

/** For each cell, how many steps it is from a goal. */
export type Field = ArrayLike<number>;

/** A field's value where there is no way. */
export const UNREACHED = 0xffff;

const scratch = { queue: new Uint16Array(WIDTH * HEIGHT), tiles: new Uint8Array(WIDTH * HEIGHT) };

/** Measures the way to `goal` from everywhere. A `wary` way keeps off spikes. */
export function flood(tiles: Tiles, goal: number, wary: boolean): Field {
  const field = new Uint16Array(WIDTH * HEIGHT).fill(UNREACHED);
  const { queue, tiles: left } = scratch;
  const passable = (1 << TILE.floor) | (1 << TILE.falseWall) | (wary ? 0 : 1 << TILE.spikes);
  const { wall } = TILE;
  const row = WIDTH;
  // A neighbour stays in the queue only if it is passable, and is then walled up in the copy of the tiles.
  // A test in place of the sum would be a branch that the processor cannot foresee.
  const offer = (cell: number, tail: number): number => {
    const isPassable = (passable >> (left[cell] ?? wall)) & 1;
    queue[tail] = cell;
    left[cell] = wall;
    return tail + isPassable;
  };
  left.set(tiles);
  left[goal] = wall;
  queue[0] = goal;
  for (let steps = 0, head = 0, tail = 1; head < tail; steps++) {
    for (const end = tail; head < end; head++) {
      const cell = queue[head] as number;
      field[cell] = steps;
      tail = offer(cell + 1, tail);
      tail = offer(cell - 1, tail);
      tail = offer(cell + row, tail);
      tail = offer(cell - row, tail);
    }
  }
  return field;
}

/** A field's value in a cell. */
export const stepsAt = (field: Field, cell: number): number => field[cell] ?? UNREACHED;

/** The neighbour that is nearest the goal, without cutting a corner. At the goal, the cell itself. */
export function nextCell(field: Field, cell: number): number {
  let best = cell;
  for (let row = -WIDTH; row <= WIDTH; row += WIDTH) {
    for (let column = -1; column <= 1; column++) {
      if (stepsAt(field, cell + row + column) >= stepsAt(field, best)) continue;
      const diagonal = row !== 0 && column !== 0;
      if (diagonal && Math.max(stepsAt(field, cell + row), stepsAt(field, cell + column)) === UNREACHED) continue;
      best = cell + row + column;
    }
  }
  return best;
}

/** How many tiles it is to walk from a place to a field's goal. */
export function routeLength(field: Field, x: number, y: number): number {
  let total = 0;
  let cell = cellAt(x, y);
  for (let next = nextCell(field, cell); next !== cell; next = nextCell(field, cell)) {
    total += length(middleX(next) - middleX(cell), middleY(next) - middleY(cell));
    cell = next;
  }
  return total;
}
