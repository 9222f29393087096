import { cellAt, isWithin, middleX, middleY, type Point } from "../grid.js";
import { fieldTo, type Level } from "../level.js";
import { firstFlag, flagsAt } from "../nearby.js";
import { type Field, nextCell } from "../routes.js";
import type { Input, SeenState } from "../schemas.js";
import { createForesight, type Foresight } from "./foresight.js";
import type { Skill } from "./skills.js";

/** Near enough to the middle of a tile to clear the walls beside it, even if an input is repeated or skipped. */
const SLACK = 0.08;

/** What the parts of one bot share: its skill, its input, where it is about to be, and what it has noticed. */
export interface Mind {
  readonly input: Input;
  readonly foresight: Foresight;
  readonly skill: Skill;
  readonly random: () => number;
  /** Flags for the level's secrets that it can tell from walls. */
  secrets(): number;
  /** Forgets the last level, and decides what it will notice in this one. */
  enter(level: Level): void;
  /** Whether it knows of an armed mine within `range` of a place, which is at most the range of disarming. */
  fearsMine(state: SeenState, level: Level, place: Point, range: number): boolean;
  /** Holds the keys that lead to a place. */
  goTo(level: Level, place: Point): void;
}

/** A mind that has yet to enter a level. */
export function createMind(skill: Skill, random: () => number): Mind {
  const input: Input = { dx: 0, dy: 0, aim: 0, fire: false, stab: false, use: false, draw: null };
  const foresight = createForesight();
  const { me } = foresight;
  let secrets = 0;
  let mines = 0;
  let goal = -1;
  let field: Field = [];

  function enter(level: Level): void {
    const notice = (things: readonly unknown[], chance: number): number =>
      things.reduce((flags: number, _, index) => (random() < chance ? flags | (1 << index) : flags), 0);
    secrets = notice(level.secrets, skill.secretChance);
    mines = notice(level.mines, skill.mineChance);
    goal = -1;
  }

  function fearsMine({ world }: SeenState, level: Level, { x, y }: Point, range: number): boolean {
    for (let flags = world.armed & mines & flagsAt(level.reach.mines, x, y); flags !== 0; flags &= flags - 1) {
      const mine = level.mines[firstFlag(flags)] as Point;
      if (isWithin(mine.x - x, mine.y - y, range)) return true;
    }
    return false;
  }

  function goTo({ seed, depth }: Level, place: Point): void {
    const there = cellAt(place.x, place.y);
    if (there !== goal) field = fieldTo(seed, depth, there, skill.wary);
    goal = there;
    const here = cellAt(me.x, me.y);
    const next = nextCell(field, here);
    input.dx = keyFor((here === goal ? place.x : middleX(next)) - me.x);
    input.dy = keyFor((here === goal ? place.y : middleY(next)) - me.y);
  }

  return { input, foresight, skill, random, secrets: () => secrets, enter, fearsMine, goTo };
}

const keyFor = (gap: number): number => (gap > SLACK ? 1 : gap < -SLACK ? -1 : 0);
