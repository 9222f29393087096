// Lengths are in pixels, with y up from the floor, and speeds are in pixels a tick. Every speed is a multiple of
// GRAIN, the step of the position and speed schemas, so rounding never takes anything away and friction reaches zero.

/** The smallest difference in a position or a speed. */
export const GRAIN = 0.25;

/** The walls are at 0 and `width`. The floor is at 0 and the ceiling at `height`. */
export const ARENA = { width: 960, height: 540 } as const;

/** A ledge that holds a fighter from above and lets one through from below. */
export interface Platform {
  readonly left: number;
  readonly right: number;
  readonly y: number;
}

/** Each is one jump above the floor or above another that it overlaps. */
export const PLATFORMS: readonly Platform[] = [
  { left: 140, right: 380, y: 110 },
  { left: 580, right: 820, y: 110 },
  { left: 320, right: 640, y: 220 },
];

/** A fighter's size. `x` is its middle and `y` its feet. */
export const BODY = { halfWidth: 14, height: 56 } as const;

/** How fighters move. A jump rises 123.75 pixels. */
export const MOTION = {
  runSpeed: 4.5,
  groundAcceleration: 0.5,
  airAcceleration: 0.25,
  jumpSpeed: 14,
  gravity: 0.75,
  maxSpeed: 16,
} as const;

/** The nearest value to `value` from `min` to `max`. */
export function clamp(value: number, min: number, max: number): number {
  return Math.min(max, Math.max(min, value));
}
