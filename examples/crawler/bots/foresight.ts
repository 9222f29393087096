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
export class Foresight {
  x = 0;
  y = 0;
  /** How many inputs are still under way. */
  delayTicks = 0;
  readonly #body = { x: 0.5, y: 0.5 };
  readonly #dx = new Int8Array(MEMORY_TICKS);
  readonly #dy = new Int8Array(MEMORY_TICKS);
  readonly #aims = new Int16Array(MEMORY_TICKS);
  #given = MEMORY_TICKS;

  /** Brings `x`, `y` and `delayTicks` up to date. */
  look(tiles: Tiles, self: SeenHero): void {
    // Many inputs have the same aim, so of the delays that fit, the one nearest to the last is taken.
    const seen = notchOf(self.aim);
    for (let change = 0; change < MEMORY_TICKS; change++) {
      if (this.#adopt(this.delayTicks + change, seen) || this.#adopt(this.delayTicks - change, seen)) break;
    }
    const [body, dx, dy, given] = [this.#body, this.#dx, this.#dy, this.#given];
    body.x = self.x;
    body.y = self.y;
    for (let input = given - this.delayTicks; input < given; input++) {
      walk(tiles, body, dx[input % MEMORY_TICKS] ?? 0, dy[input % MEMORY_TICKS] ?? 0);
    }
    this.x = body.x;
    this.y = body.y;
  }

  /** Notes an input that is about to be given, and rounds its aim as the schema would. */
  remember(input: Input): void {
    const slot = this.#given++ % MEMORY_TICKS;
    input.aim = Math.round(input.aim / NOTCH) * NOTCH;
    this.#dx[slot] = input.dx;
    this.#dy[slot] = input.dy;
    this.#aims[slot] = notchOf(input.aim);
  }

  #adopt(delayTicks: number, seen: number): boolean {
    if (delayTicks < 0 || delayTicks >= MEMORY_TICKS) return false;
    if (this.#aims[(this.#given - 1 - delayTicks) % MEMORY_TICKS] !== seen) return false;
    this.delayTicks = delayTicks;
    return true;
  }
}
