import type { View } from "tickproof";
import type { Arena } from "../schemas.js";
import { SIGHT, SIZE } from "../tuning.js";
import type { Block, Point } from "../walls.js";

/** The tiles that are left around the outermost players. */
const BORDER = 4;
/** How fast a spectator's picture closes in, as a half-life. It opens up at once, so that nobody is ever outside it. */
const CLOSING_MS = 1500;

/** Where the arena's corner lies on the canvas, and the pixels of one tile. */
export interface Camera extends Point {
  readonly scale: number;
}

/** Has a player in the middle, with about as much around it as it can see. */
export function cameraOn({ x, y }: Point, width: number, height: number): Camera {
  const scale = Math.min(width, height) / (1.85 * SIGHT);
  return { x: width / 2 - x * scale, y: height / 2 - y * scale, scale };
}

/** A spectator's camera, which keeps every player in the picture. */
export class Overview {
  #across: Span = [0, SIZE];
  #down: Span = [0, SIZE];
  #atMs = Number.NEGATIVE_INFINITY;

  /** Call it once a frame. It uses whichever of these parts of the canvas shows the fight largest. */
  follow({ state: { players }, timeMs }: View<Arena>, places: readonly Block[]): Camera {
    const kept = 0.5 ** (Math.abs(timeMs - this.#atMs) / CLOSING_MS);
    this.#atMs = timeMs;
    this.#across = closeIn(this.#across, spanOf(players.map(({ x }) => x)), kept);
    this.#down = closeIn(this.#down, spanOf(players.map(({ y }) => y)), kept);
    const [[left, right], [top, bottom]] = [this.#across, this.#down];
    const side = ({ width, height }: Block): number => Math.min(width, height);
    const { x, y, width, height } = places.reduce((best, place) => (side(place) > side(best) ? place : best));
    const scale = Math.min(width / (right - left), height / (bottom - top), Math.min(width, height) / (2 * SIGHT));
    return { x: x + (width - (left + right) * scale) / 2, y: y + (height - (top + bottom) * scale) / 2, scale };
  }
}

type Span = readonly [from: number, to: number];

function spanOf(places: readonly number[]): Span {
  return places.length === 0 ? [-1, SIZE + 1] : [Math.min(...places) - BORDER, Math.max(...places) + BORDER];
}

function closeIn([from, to]: Span, [least, most]: Span, kept: number): Span {
  return [least - kept * Math.max(0, least - from), most + kept * Math.max(0, to - most)];
}
