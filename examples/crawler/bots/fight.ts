import { cellAt, distance, fits, length, sees, TILE } from "../grid.js";
import type { Level } from "../level.js";
import { BEATS, type Enemy, heroAt, isOutOfAmmo, type SeenHero, type SeenState } from "../schemas.js";
import { AMMO_OF, ARMS, BESTIARY, GUNS, type Gun, HERO } from "../tuning.js";
import type { Mind } from "./mind.js";

const SIGHT = 9;
/** A sidestep or a retreat is kept up for this long, so that it gets somewhere. */
const STRIDE_TICKS = 14;
const BOLT_WATCH = { ticks: 36, width: 0.7 };

/** What a bot does while it sees an enemy. It looks once in each reaction time, and holds its keys in between. */
export interface Fight {
  /** Sets the keys for one tick, and returns whether there is a fight. */
  run(state: SeenState, level: Level, self: SeenHero, tick: number): boolean;
  /** Whether it is in the middle of a sidestep or a retreat. */
  isEvading(tick: number): boolean;
  /** Drops the foe, as when the level changes. */
  reset(): void;
}

/** The fighting part of a bot. */
export function createFight(mind: Mind): Fight {
  const { foresight, input, skill, random } = mind;
  const { me } = foresight;
  /** Where it expects its foe to be when a shot takes effect. */
  const mark = { x: 0, y: 0 };
  const stride = { dx: 0, dy: 0, untilTick: 0 };
  const probe = { x: 0, y: 0 };
  let foeId = -1;
  let range = 0;
  let lookAt = 0;
  let judgedBoltId = -1;

  function run(state: SeenState, level: Level, self: SeenHero, tick: number): boolean {
    if (tick >= lookAt) {
      lookAt = tick + skill.reactionTicks;
      look(state, level, self, tick);
    }
    const striding = isEvading(tick);
    if (foeId < 0 && !striding) return false;
    const inRange = foeId >= 0 && distance(me, mark) <= range;
    input.fire = inRange;
    if (striding && fits(level.tiles, me.x + stride.dx * HERO.speed, me.y + stride.dy * HERO.speed)) {
      input.dx = stride.dx;
      input.dy = stride.dy;
    } else if (foeId >= 0 && !inRange) mind.goTo(level, mark);
    return true;
  }

  function isEvading(tick: number): boolean {
    return tick < stride.untilTick;
  }

  function reset(): void {
    foeId = -1;
    stride.untilTick = 0;
  }

  function look(state: SeenState, level: Level, self: SeenHero, tick: number): void {
    // Under prediction its player is ahead of the world that it sees, and under an input delay its inputs are.
    const aheadTicks = (self.beat - (heroAt(state.players, self.seat) ?? self).beat + BEATS) % BEATS;
    const lagTicks = foresight.delayTicks() + aheadTicks;
    let foe: Readonly<Enemy> | undefined;
    for (const enemy of state.world.enemies) {
      if (sees(level.tiles, me, enemy, foe === undefined ? SIGHT : distance(me, foe))) foe = enemy;
    }
    foeId = foe?.id ?? -1;
    if (!isEvading(tick)) dodge(state, level, lagTicks, tick);
    if (foe === undefined) return;

    const breed = BESTIARY[foe.kind];
    const target = foe.target === self.seat ? me : (heroAt(state.players, foe.target) ?? me);
    const ticksToArrive = Math.max(0, distance(foe, target) - breed.reach) / breed.speed;
    const leadTicks = Math.min(lagTicks + skill.reactionTicks / 2, ticksToArrive);
    mark.x = foe.x + foe.vx * leadTicks;
    mark.y = foe.y + foe.vy * leadTicks;
    if (!sees(level.tiles, foe, mark, SIGHT) || !fits(level.tiles, mark.x, mark.y)) {
      mark.x = foe.x;
      mark.y = foe.y;
    }
    const apart = distance(me, mark);
    input.aim = Math.atan2(mark.y - me.y, mark.x - me.x) + (2 * random() - 1) * skill.aimError;
    const gun = chooseGun(self, foe, apart);
    if (gun !== self.gun) input.draw = gun;
    const unarmed = isOutOfAmmo(self);
    range = ARMS[unarmed ? "knife" : gun].range * (skill.thrifty || unarmed ? 0.8 : 1);
    if (!breed.ranged && !unarmed && apart < skill.keepAway && !isEvading(tick)) {
      stepAway(state, level, me.x - foe.x, me.y - foe.y, tick);
    }
  }

  function chooseGun(self: SeenHero, foe: Readonly<Enemy>, apart: number): Gun {
    const { thrifty } = skill;
    const isWorth = (gun: Gun, within: number): boolean =>
      self[AMMO_OF[gun]] > 0 && apart <= within && (!thrifty || foe.hp >= ARMS[gun].damage / 2);
    if (isWorth("shotgun", ARMS.shotgun.range * (thrifty ? 0.55 : 1))) return "shotgun";
    if (isWorth("rail", ARMS.rail.range)) return "rail";
    return GUNS.find((gun) => self[AMMO_OF[gun]] > 0) ?? self.gun;
  }

  /** Each bolt that is about to hit has one chance to be noticed. */
  function dodge(state: SeenState, level: Level, lagTicks: number, tick: number): void {
    for (const { id, x, y, vx, vy } of state.world.bolts) {
      const speed = length(vx, vy);
      const inTicks = ((me.x - x) * vx + (me.y - y) * vy) / (speed * speed) - lagTicks;
      const aside = ((me.y - y) * vx - (me.x - x) * vy) / speed;
      if (id <= judgedBoltId || inTicks < 0 || inTicks > BOLT_WATCH.ticks) continue;
      if (Math.abs(aside) > BOLT_WATCH.width) continue;
      judgedBoltId = id;
      // It keeps to the side that it last went to, and so circles its foe instead of swaying before it.
      const side = stride.dy * vx - stride.dx * vy < 0 ? -1 : 1;
      if (random() < skill.dodgeChance) stepAway(state, level, -vy * side, vx * side, tick);
      return;
    }
  }

  /** Begins a stride in the safe direction that is most like `x`, `y`. */
  function stepAway(state: SeenState, level: Level, x: number, y: number, tick: number): void {
    let best = -0.1 * length(x, y);
    for (let dy = -1; dy <= 1; dy++) {
      for (let dx = -1; dx <= 1; dx++) {
        if (dx === 0 && dy === 0) continue;
        const size = length(dx, dy);
        const likeness = (dx * x + dy * y) / size;
        if (likeness <= best || !isSafe(state, level, dx / size, dy / size)) continue;
        best = likeness;
        stride.dx = dx;
        stride.dy = dy;
        stride.untilTick = tick + STRIDE_TICKS;
      }
    }
  }

  function isSafe(state: SeenState, level: Level, ux: number, uy: number): boolean {
    for (let ticks = STRIDE_TICKS / 2; ticks <= STRIDE_TICKS; ticks += STRIDE_TICKS / 2) {
      probe.x = me.x + ux * ticks * HERO.speed;
      probe.y = me.y + uy * ticks * HERO.speed;
      if (!fits(level.tiles, probe.x, probe.y) || mind.fearsMine(state, level, probe, 1)) return false;
      if (skill.wary && level.tiles[cellAt(probe.x, probe.y)] === TILE.spikes) return false;
    }
    return true;
  }

  return { run, isEvading, reset };
}
