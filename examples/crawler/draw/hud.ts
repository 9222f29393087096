import type { View } from "tickproof";
import { distance, HEIGHT, hasFlag, middleX, middleY, TILE, WIDTH } from "../grid.js";
import type { Level } from "../level.js";
import { type Crawler, isOutOfAmmo, type SeenHero, type SeenState } from "../schemas.js";
import { AMMO_OF, GUNS, HERO, USE } from "../tuning.js";
import { type Chart, isKnown } from "./chart.js";
import { block, dot, gauge, INK, LOOT_INK, label, labelOf, type Pen, seatInk, stroke } from "./ink.js";
import { drawIcon } from "./things.js";

/** The canvas, in the HUD's units. It is at least as large as `HUD_SIZE`. */
export interface Page {
  readonly width: number;
  readonly height: number;
}

/** The room that the HUD needs. */
export const HUD_SIZE: Page = { width: 540, height: 560 };

const MARGIN = 10;
const CARD = { width: 190, height: 66 };
const MAP_SCALE = 3;

/** Everything that is drawn over the dungeon. */
export function drawHud(pen: Pen, view: View<Crawler>, chart: Chart, page: Page, news: string): void {
  const { state, self, settings, outcome } = view;
  const { world, players } = state;
  const middle = page.width / 2;
  // On a narrow page the cards take two rows.
  const rows = players.length * (CARD.width + MARGIN) > page.width ? 2 : 1;
  const perRow = Math.ceil(players.length / rows);
  const cardsTop = page.height - rows * (CARD.height + MARGIN);
  for (const [index, hero] of players.entries()) {
    const x = middle + ((index % perRow) - perRow / 2) * (CARD.width + MARGIN) + MARGIN / 2;
    drawCard(pen, hero, x, cardsTop + Math.floor(index / perRow) * (CARD.height + MARGIN), hero.seat === self?.seat);
  }
  drawMap(pen, chart, state, page.width - WIDTH * MAP_SCALE - MARGIN, MARGIN);
  panel(pen, MARGIN, MARGIN, 176, 54, "#ffffff20");
  label(pen, `DEPTH ${world.depth} / ${settings.levels}`, 22, 28, 15, INK.bone, "left");
  label(
    pen,
    world.exitOpen ? "Take the stairs" : "Kill the warden",
    22,
    49,
    12,
    world.exitOpen ? INK.safe : INK.dim,
    "left",
  );
  drawIcon(pen, "gold", 148, 28, 30);
  label(pen, String(world.gold), 159, 28, 13, INK.gold, "left");
  label(pen, settings.difficulty, 176, 49, 10, INK.dim, "right");

  if (outcome !== undefined) {
    const won = outcome.result === "cleared";
    const y = page.height * 0.36;
    block(pen, `${INK.night}d8`, 0, y - 56, page.width, 122);
    label(
      pen,
      won ? "DUNGEON CLEARED" : "THE PARTY HAS FALLEN",
      middle,
      y - 10,
      Math.min(42, page.width / 16),
      won ? INK.gold : INK.blood,
    );
    const kills = players.reduce((sum, hero) => sum + hero.kills, 0);
    label(pen, `Depth ${outcome.depth} · ${kills} kills · ${outcome.gold} gold`, middle, y + 36, 17, INK.bone);
    return;
  }
  label(pen, news, middle, 100, 22, INK.gold);
  if (self !== undefined) drawPrompt(pen, self, state, chart.level, middle, cardsTop - 34);
}

function panel(pen: Pen, x: number, y: number, width: number, height: number, edge: string): void {
  pen.beginPath();
  pen.roundRect(x, y, width, height, 6);
  pen.fillStyle = "#0d0b16e0";
  pen.fill();
  stroke(pen, edge, 1.5);
}

function drawCard(pen: Pen, hero: SeenHero, x: number, y: number, isOwn: boolean): void {
  const health = hero.hp < HERO.hp / 4 ? INK.blood : INK.safe;
  panel(pen, x, y, CARD.width, CARD.height, isOwn ? seatInk(hero.seat) : "#ffffff20");
  label(pen, labelOf(hero), x + 10, y + 14, 13, seatInk(hero.seat), "left", 115);
  label(pen, hero.hp === 0 ? "DOWN" : String(hero.hp), x + CARD.width - 10, y + 14, 13, health, "right");
  gauge(pen, health, x + 10, y + 26, CARD.width - 20, 6, hero.hp / HERO.hp);
  for (const [index, gun] of GUNS.entries()) {
    const ammo = AMMO_OF[gun];
    const left = x + 8 + 59 * index;
    if (gun === hero.gun) block(pen, `${LOOT_INK[ammo]}38`, left, y + 39, 56, 21);
    drawIcon(pen, ammo, left + 13, y + 50, 30);
    label(pen, String(hero[ammo]), left + 27, y + 50, 13, hero[ammo] === 0 ? INK.blood : INK.bone, "left");
  }
}

function drawMap(pen: Pen, chart: Chart, { world, players }: SeenState, x: number, y: number): void {
  panel(pen, x, y, WIDTH * MAP_SCALE, HEIGHT * MAP_SCALE, "#ffffff20");
  pen.save();
  pen.transform(MAP_SCALE, 0, 0, MAP_SCALE, x, y);
  pen.beginPath();
  for (let cell = 0, run = 0; cell < chart.seen.length; cell++) {
    if (chart.seen[cell] === 1 && chart.tiles[cell] !== TILE.wall) run++;
    else if (run > 0) {
      pen.rect(middleX(cell) - 0.5 - run, middleY(cell) - 0.5, run, 1);
      run = 0;
    }
  }
  pen.fillStyle = "#524c6b";
  pen.fill();
  const { exit } = chart.level;
  if (world.exitOpen || isKnown(chart, exit))
    block(pen, world.exitOpen ? INK.safe : INK.gold, exit.x - 1, exit.y - 1, 2, 2);
  for (const enemy of world.enemies) dot(pen, INK.blood, enemy.x, enemy.y, 0.6);
  for (const hero of players) dot(pen, seatInk(hero.seat), hero.x, hero.y, 0.9, 0.25);
  pen.restore();
}

/** Says what the use key would do here, and how far along it is. */
function drawPrompt(pen: Pen, self: SeenHero, { world, players }: SeenState, level: Level, x: number, y: number): void {
  const fallen = players.some((friend) => friend.hp === 0 && distance(self, friend) <= USE.revive.range);
  const mined = level.mines.some(
    (mine, index) => hasFlag(world.armed, index) && distance(self, mine) <= USE.disarm.range,
  );
  const leaving = world.exitOpen && distance(self, level.exit) <= USE.stairs.range;
  const task = mined ? "disarm" : fallen ? "revive" : leaving ? "stairs" : undefined;
  if (self.hp === 0) label(pen, "You are down. A friend can revive you", x, y, 16, INK.blood);
  else if (task !== undefined) {
    label(pen, `Stand still and hold E to ${task === "stairs" ? "descend" : task}`, x, y, 16, INK.bone);
    gauge(pen, INK.gold, x - 60, y + 15, 120, 6, Math.min(1, self.useTicks / USE[task].ticks));
  } else if (isOutOfAmmo(self)) label(pen, "Out of ammunition: knife only", x, y, 14, INK.blood);
}
