import { cellAt, hasFlag, isWithin, middleX, middleY, type Point } from "../grid.js";
import { fieldTo, type Level } from "../level.js";
import { type Field, nextCell } from "../routes.js";
import type { Input, SeenState } from "../schemas.js";
import { Foresight } from "./foresight.js";
import type { Skill } from "./skills.js";

/** Near enough to the middle of a tile to clear the walls beside it, even if an input is repeated or skipped. */
const SLACK = 0.08;

/** What the parts of one bot share: its skill, its input, where it is about to be, and what it has noticed. */
export class Mind {
  readonly input: Input = { dx: 0, dy: 0, aim: 0, fire: false, stab: false, use: false, draw: null };
  readonly me = new Foresight();
  readonly skill: Skill;
  readonly random: () => number;
  /** Flags for the level's secrets that it can tell from walls. */
  secrets = 0;
  #mines = 0;
  #goal = -1;
  #field: Field = [];

  constructor(skill: Skill, random: () => number) {
    this.skill = skill;
    this.random = random;
  }

  /** Forgets the last level, and decides what it will notice in this one. */
  enter(level: Level): void {
    const notice = (things: readonly unknown[], chance: number): number =>
      things.reduce((flags: number, _, index) => (this.random() < chance ? flags | (1 << index) : flags), 0);
    this.secrets = notice(level.secrets, this.skill.secretChance);
    this.#mines = notice(level.mines, this.skill.mineChance);
    this.#goal = -1;
  }

  /** Whether it knows of an armed mine within `range` of a place. */
  fearsMine({ world }: SeenState, level: Level, place: Point, range: number): boolean {
    const feared = world.armed & this.#mines;
    const { x, y } = place;
    for (let index = 0; index < level.mines.length; index++) {
      const mine = level.mines[index] as Point;
      if (hasFlag(feared, index) && isWithin(mine.x - x, mine.y - y, range)) return true;
    }
    return false;
  }

  /** Holds the keys that lead to a place. */
  goTo({ seed, depth }: Level, place: Point): void {
    const { me, input } = this;
    const goal = cellAt(place.x, place.y);
    if (goal !== this.#goal) this.#field = fieldTo(seed, depth, goal, this.skill.wary);
    this.#goal = goal;
    const here = cellAt(me.x, me.y);
    const next = nextCell(this.#field, here);
    input.dx = keyFor((here === goal ? place.x : middleX(next)) - me.x);
    input.dy = keyFor((here === goal ? place.y : middleY(next)) - me.y);
  }
}

const keyFor = (gap: number): number => (Math.abs(gap) > SLACK ? Math.sign(gap) : 0);
