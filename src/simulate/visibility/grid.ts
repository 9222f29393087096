import { clear } from "../../game/state.js";
import { sortFew } from "./sort-few.js";

/** The things of one list, in square cells, so that a search reads only the nine round a place. */
export class SpatialGrid {
  readonly #cellSize: number;
  /** By hash of the cell: the index of its last thing. `#earlier` chains from there to the others. */
  #last = new Int32Array(0);
  #earlier = new Int32Array(0);
  #xs = new Float64Array(0);
  #ys = new Float64Array(0);
  /** The slots that the running search has visited. */
  readonly #slots = new Int32Array(9);
  readonly #found: number[] = [];

  /** `range` is the radius of every search. */
  constructor(range: number) {
    this.#cellSize = range;
  }

  /** Starts again with these things. */
  fill<Thing>(things: readonly Thing[], placeOf: (thing: Thing) => GridPoint): void {
    if (things.length > this.#earlier.length) {
      const room = 2 ** Math.ceil(Math.log2(things.length));
      this.#last = new Int32Array(2 * room);
      this.#earlier = new Int32Array(room);
      this.#xs = new Float64Array(room);
      this.#ys = new Float64Array(room);
    }
    this.#last.fill(-1);
    for (let index = 0; index < things.length; index++) {
      const { x, y } = placeOf(things[index] as Thing);
      const slot = this.#slotOf(Math.floor(x / this.#cellSize), Math.floor(y / this.#cellSize));
      this.#xs[index] = x;
      this.#ys[index] = y;
      this.#earlier[index] = this.#last[slot] as number;
      this.#last[slot] = index;
    }
  }

  /** The indexes of the things within the range of a place, in rising order. The next search reuses the list. */
  near({ x, y }: GridPoint): number[] {
    const size = this.#cellSize;
    const found = this.#found;
    clear(found);
    const slots = this.#slots;
    if (this.#last.length === 0) return found;
    for (let cell = 0; cell < 9; cell++) {
      const slot = this.#slotOf(Math.floor(x / size) + (cell % 3) - 1, Math.floor(y / size) + Math.floor(cell / 3) - 1);
      // Two cells may share a slot.
      slots[cell] = slot;
      if (slots.indexOf(slot) < cell) continue;
      for (let index = this.#last[slot] as number; index >= 0; index = this.#earlier[index] as number) {
        if (!isWithin((this.#xs[index] as number) - x, (this.#ys[index] as number) - y, size)) continue;
        found.push(index);
      }
    }
    return sortFew(found, rising);
  }

  #slotOf(column: number, row: number): number {
    const mixed = Math.imul(column | 0, 0x9e3779b1) ^ Math.imul(row | 0, 0x7feb352d);
    return (mixed ^ (mixed >>> 15)) & (this.#last.length - 1);
  }
}

export interface GridPoint {
  readonly x: number;
  readonly y: number;
}

export function isWithin(dx: number, dy: number, range: number): boolean {
  return dx * dx + dy * dy <= range * range;
}

function rising(a: number, b: number): number {
  return a - b;
}
