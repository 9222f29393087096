import type { Tiles } from "../grid.js";
import { walk } from "../move.js";
import { AIM_BITS, type Input, type SeenHero } from "../schemas.js";

/** The longest delay that can be measured. */
const MEMORY_TICKS = 64;
const DIRECTIONS = 2 ** AIM_BITS;
const NOTCH = (2 * Math.PI) / DIRECTIONS;
const notchOf = (aim: number): number => Math.round(aim / NOTCH) & (DIRECTIONS - 1);

/**
 * Where a bot will be once the inputs that it has given take effect. Under an input delay it sees its own player late,
 * and would overshoot every turn. A player's aim is that of the last input applied, which tells how many are to come.
 */
export interface Foresight {
  readonly me: { readonly x: number; readonly y: number };
  /** How many inputs are still under way. */
  delayTicks(): number;
  /** Brings `me` and the delay up to date. */
  look(tiles: Tiles, self: SeenHero): void;
  /** Notes an input that is about to be given, and rounds its aim as the schema would. */
  remember(input: Input): void;
}

/** A bot's foresight, before its first input. */
export function createForesight(): Foresight {
  const me = { x: 0.5, y: 0.5 };
  const dx = new Int8Array(MEMORY_TICKS);
  const dy = new Int8Array(MEMORY_TICKS);
  const aims = new Int16Array(MEMORY_TICKS);
  /** Where it expects to be before each input from `first` up to `last`, which is where `me` is. */
  const trail = { xs: new Float64Array(MEMORY_TICKS), ys: new Float64Array(MEMORY_TICKS), first: 0, last: 0 };
  let trailTiles: Tiles | undefined;
  let given = MEMORY_TICKS;
  let delayTicks = 0;

  function adopt(ticks: number, seen: number): boolean {
    if (ticks < 0 || ticks >= MEMORY_TICKS || aims[(given - 1 - ticks) % MEMORY_TICKS] !== seen) return false;
    delayTicks = ticks;
    return true;
  }

  function extendTrail(input: number): void {
    trail.last = input;
    trail.xs[input % MEMORY_TICKS] = me.x;
    trail.ys[input % MEMORY_TICKS] = me.y;
  }

  function look(tiles: Tiles, self: SeenHero): void {
    // Many inputs have the same aim, so of the delays that fit, the one nearest to the last is taken.
    const seen = notchOf(self.aim);
    for (let change = 0; change < MEMORY_TICKS; change++) {
      if (adopt(delayTicks + change, seen) || adopt(delayTicks - change, seen)) break;
    }
    // While its player is where it expected, the rest of the trail holds, and only the newest input is left to walk.
    const next = given - delayTicks;
    const isKept = tiles === trailTiles && next >= trail.first && next <= trail.last;
    if (!isKept || trail.xs[next % MEMORY_TICKS] !== self.x || trail.ys[next % MEMORY_TICKS] !== self.y) {
      trailTiles = tiles;
      me.x = self.x;
      me.y = self.y;
      extendTrail(next);
    }
    trail.first = next;
    for (let input = trail.last; input < given; input++) {
      walk(tiles, me, dx[input % MEMORY_TICKS] ?? 0, dy[input % MEMORY_TICKS] ?? 0);
      extendTrail(input + 1);
    }
  }

  function remember(input: Input): void {
    const slot = given++ % MEMORY_TICKS;
    input.aim = Math.round(input.aim / NOTCH) * NOTCH;
    dx[slot] = input.dx;
    dy[slot] = input.dy;
    aims[slot] = notchOf(input.aim);
  }

  return { me, delayTicks: () => delayTicks, look, remember };
}
