import { BODY, clamp, MOTION, PLATFORMS, type Platform } from "./arena.js";
import type { Input, SeenFighter } from "./schemas.js";

const JUMP_HEIGHT = (MOTION.jumpSpeed * (MOTION.jumpSpeed - MOTION.gravity)) / (2 * MOTION.gravity);

/** Returns a function that sets `input` to bring a bot to within `gap` of a place, by way of the platforms. */
export function createNavigator(input: Input): (self: SeenFighter, x: number, y: number, gap: number) => void {
  let climbing: Platform | undefined;

  return (self, x, y, gap) => {
    if (self.grounded) climbing = y > self.y ? nextPlatform(self, x) : undefined;
    if (climbing === undefined) {
      input.down = y < self.y;
      if (Math.abs(x - self.x) > gap || (x - self.x) * self.facing < 0) input.dx = x < self.x ? -1 : 1;
      return;
    }
    const takeOff = clamp(self.x, climbing.left + 2 * BODY.halfWidth, climbing.right - 2 * BODY.halfWidth);
    input.dx = Math.sign(takeOff - self.x);
    input.jump = self.grounded && takeOff === self.x;
  };
}

/** Of the platforms one jump up, the one nearest to `x`. */
function nextPlatform(self: SeenFighter, x: number): Platform | undefined {
  let best: Platform | undefined;
  let bestDistance = Number.POSITIVE_INFINITY;
  for (const platform of PLATFORMS) {
    if (platform.y <= self.y || platform.y > self.y + JUMP_HEIGHT) continue;
    const distance = Math.abs(clamp(x, platform.left, platform.right) - x);
    if (distance >= bestDistance) continue;
    best = platform;
    bestDistance = distance;
  }
  return best;
}
