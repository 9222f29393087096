import { hasFlag, type Point } from "../grid.js";
import type { Sleeper } from "../level.js";
import { BEATS, type Enemy, heroAt, isOutOfAmmo, type SeenHero, type SeenState } from "../schemas.js";
import { AMMO_OF, ARMS, BESTIARY, type EnemyKind, HERO } from "../tuning.js";
import { type Chart, isInSight } from "./chart.js";
import {
  block,
  dot,
  gauge,
  halo,
  INK,
  LOOT_INK,
  label,
  labelOf,
  noise,
  type Pen,
  ring,
  seatInk,
  shape,
  TURN,
} from "./ink.js";

/** Each kind's colour. */
export const HIDE: Readonly<Record<EnemyKind, string>> = { ghoul: "#7fb069", hound: "#d0603f", warlock: "#8d5bd6" };
const BARREL = { pistol: [0.3, 0.1], shotgun: [0.46, 0.17], rail: [0.62, 0.11] } as const;
const RIM = 0.04;

/** Sleepers that are in sight, and all that are awake: those are heard, and so are drawn faintly behind a wall. */
export function drawEnemies(pen: Pen, chart: Chart, { world, players }: SeenState, timeMs: number): void {
  for (const [index, sleeper] of chart.level.sleepers.entries()) {
    if (!hasFlag(world.asleep, index) || !isInSight(chart, sleeper)) continue;
    drawBeast(pen, sleeper, TURN * noise(index), 0, "#1b1622");
    const drift = (timeMs / 1400 + noise(index)) % 1;
    label(pen, "z", sleeper.x + 0.3 + 0.2 * drift, sleeper.y - 0.4 - 0.4 * drift, 0.25 + 0.15 * drift, INK.dim);
  }
  for (const enemy of world.enemies) {
    pen.globalAlpha = isInSight(chart, enemy) ? 1 : 0.3;
    drawAwake(pen, enemy, heroAt(players, enemy.target) ?? enemy, timeMs);
  }
  pen.globalAlpha = 1;
}

function drawAwake(pen: Pen, enemy: Readonly<Enemy>, target: Point, timeMs: number): void {
  const { x, y, kind, phase } = enemy;
  if (phase === "windup") {
    const charge = 1 - enemy.waitTicks / BESTIARY[kind].windupTicks;
    halo(pen, `${BESTIARY[kind].ranged ? INK.magic : INK.blood}c0`, x, y, 0.6 + 0.6 * charge);
  }
  const gait = phase === "hunt" ? Math.sin(timeMs / 70 + enemy.wokeAt) : 0;
  drawBeast(pen, enemy, Math.atan2(target.y - y, target.x - x), gait, "#fff27a");
  const top = y - (enemy.elite ? 0.85 : 0.62);
  if (enemy.hp < enemy.maxHp) gauge(pen, INK.blood, x - 0.4, top, 0.8, 0.08, enemy.hp / enemy.maxHp);
  if (enemy.warden) label(pen, "WARDEN", x, top - 0.25, 0.3, INK.gold);
}

/** Runs `draw` with the origin at a body, and the x axis the way that it faces. */
function facing(pen: Pen, { x, y }: Point, angle: number, size: number, draw: () => void): void {
  dot(pen, "#00000055", x + 0.05, y + 0.12, 0.38 * size);
  pen.save();
  pen.transform(size, 0, 0, size, x, y);
  pen.rotate(angle);
  draw();
  pen.restore();
}

function drawBeast(pen: Pen, beast: Sleeper, angle: number, gait: number, eyes: string): void {
  const hide = HIDE[beast.kind];
  if (beast.elite) ring(pen, INK.gold, beast.x, beast.y, 0.66, 0.06);
  facing(pen, beast, angle, beast.elite ? 1.4 : 1.05, () => {
    if (beast.kind === "ghoul") {
      for (const side of [-1, 1]) {
        const reach = 0.52 + 0.09 * gait * side;
        shape(pen, "#b5d49a", [0, 0.34 * side, reach, 0.27 * side, 0, 0.16 * side], RIM);
      }
      dot(pen, "#4f7444", -0.06, 0, 0.31, RIM);
      dot(pen, hide, 0.1, 0, 0.21, RIM);
    } else if (beast.kind === "hound") {
      for (const side of [-1, 1])
        for (const leg of [-1, 1])
          dot(pen, "#7c3320", 0.17 * leg - 0.1 + 0.08 * gait * side * leg, 0.19 * side, 0.07, RIM);
      shape(pen, "#a8482d", [-0.58, 0.1 * gait, -0.3, -0.15, 0.1, -0.18, 0.1, 0.18, -0.3, 0.15], RIM);
      shape(pen, hide, [0.48, 0, 0.2, -0.17, -0.04, -0.24, 0.04, 0, -0.04, 0.24, 0.2, 0.17], RIM);
    } else {
      shape(
        pen,
        "#59369a",
        [0.2, -0.3, -0.1, -0.38, -0.42, -0.22, -0.32, 0.05 * gait, -0.42, 0.22, -0.1, 0.38, 0.2, 0.3],
        RIM,
      );
      dot(pen, hide, 0.04, 0, 0.23, RIM);
      dot(pen, INK.night, 0.15, 0, 0.14);
      dot(pen, INK.magic, 0.38, 0.28, 0.1, RIM);
    }
    for (const side of [-1, 1]) dot(pen, eyes, 0.21, 0.075 * side, 0.045);
  });
}

/** A player, with a name and health for the sake of the others. */
export function drawHero(pen: Pen, hero: SeenHero, isOwn: boolean): void {
  const { x, y } = hero;
  const ink = seatInk(hero.seat);
  if (hero.hp === 0) {
    dot(pen, "#5a1420", x, y, 0.48);
    dot(pen, "#55525f", x, y, 0.3, RIM);
    ring(pen, ink, x, y, 0.55, 0.05);
    label(pen, "+", x, y, 0.55, ink);
  } else drawFigure(pen, hero, hero.hurtTicks > HERO.hurtTicks - 6 ? "#ffffff" : ink);
  if (isOwn) return;
  label(pen, labelOf(hero), x, y - 0.85, 0.28, ink, "center", 2.5);
  if (hero.hp > 0) gauge(pen, INK.safe, x - 0.35, y - 0.62, 0.7, 0.06, hero.hp / HERO.hp);
}

function drawFigure(pen: Pen, hero: SeenHero, ink: string): void {
  const stride = hero.walking ? 0.2 * Math.sin((3 * TURN * hero.beat) / BEATS) : 0;
  const from = 0.2 - 0.1 * Math.min(1, hero.cooldownTicks / ARMS[hero.gun].cooldownTicks) ** 2;
  const [long, wide] = BARREL[hero.gun];
  facing(pen, hero, hero.aim, 1.05, () => {
    for (const side of [-1, 1]) dot(pen, "#3b3345", stride * side, 0.15 * side, 0.12, RIM);
    if (isOutOfAmmo(hero)) shape(pen, INK.bone, [0.2, -0.06, 0.62, 0, 0.2, 0.06], RIM);
    else {
      shape(pen, "#aab0bf", [from, -wide / 2, from + long, -wide / 2, from + long, wide / 2, from, wide / 2], RIM);
      block(pen, LOOT_INK[AMMO_OF[hero.gun]], from + long - 0.1, -wide / 2, 0.1, wide);
    }
    shape(pen, ink, [0.28, -0.1, 0.08, -0.35, -0.14, -0.33, -0.25, 0, -0.14, 0.33, 0.08, 0.35, 0.28, 0.1], RIM);
    dot(pen, "#e4e7f0", 0, 0, 0.18, RIM);
    block(pen, "#20263a", 0.07, -0.11, 0.08, 0.22);
  });
}
