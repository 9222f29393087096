// Two players cross two levels. A director sets each scene from inside `step`, so that it is also there under rollback.

import { defineGame } from "tickproof";
import { freshWorld } from "../../examples/crawler/descent.js";
import { game } from "../../examples/crawler/game.js";
import { cellAt, TILE } from "../../examples/crawler/grid.js";
import { levelAt } from "../../examples/crawler/level.js";
import { USE } from "../../examples/crawler/tuning.js";
import { seeds } from "../peers/party.js";

const seed = seeds(50).find((each) => levelAt(each, 1).secrets.length > 0 && levelAt(each, 1).mines.length > 1);
export const [first, second] = [levelAt(seed, 1), levelAt(seed, 2)];
export const beside = ({ x, y }, dx, dy = 0) => ({ x: x + dx, y: y + dy });

const { door } = first.secrets[0];
export const PLACES = {
  start: first.start,
  north: beside(first.start, 0, -1),
  gold: beside(first.start, 1.25),
  mine: first.mines[0],
  nearMine: [1, -1]
    .map((dx) => beside(first.mines[1], dx))
    .find(({ x, y }) => first.tiles[cellAt(x, y)] === TILE.floor),
  door: { x: door.left + 0.5, y: door.top + 0.5 },
};
export const FIRST_INPUT = 80;
/** The last ticks of the two levels. */
export const DESCENT = 569 + USE.stairs.ticks;
export const END = DESCENT + 50 + USE.stairs.ticks;

/** Seat, first tick, how many ticks, input. */
const INPUTS = [
  [1, FIRST_INPUT, 8, { dx: 1 }],
  [0, 110, 1, { fire: true }],
  [0, 150, 1, { fire: true, aim: Math.PI }],
  [0, 200, 1, { fire: true, draw: "rail" }],
  [1, 240, 1, { fire: true }],
  [0, 431, USE.disarm.ticks + 4, { use: true }],
  [0, 520, 20, { dx: 1 }],
  [0, 570, USE.stairs.ticks, { use: true }],
  [1, DESCENT + 10, 4, { dy: 1 }],
  [1, DESCENT + 51, USE.stairs.ticks, { use: true }],
] as const;

export const inputAt = (seat, tick) =>
  INPUTS.find(([who, from, ticks]) => who === seat && tick >= from && tick < from + ticks)?.[3] ?? {};

function direct({ world, players: [a, b] }, ctx) {
  const put = (hero, { x, y }, fields = {}) => ctx.teleport(Object.assign(hero, { x, y }, fields));
  const foe = (kind, at, target, fields = {}) => {
    const body = { vx: 0, vy: 0, hp: 1, maxHp: 1, warden: false, elite: false, phase: "recover", waitTicks: 120 };
    ctx.create(world.enemies, { kind, ...at, target, wokeAt: ctx.tick, ...body, ...fields });
  };
  const striking = { phase: "windup", waitTicks: 1 };
  const empty = () => Object.assign(world, { asleep: 0, unopened: 0, armed: 0 });
  const scenes = {
    1: empty,
    100() {
      put(a, PLACES.start);
      put(b, PLACES.north);
      foe("ghoul", beside(a, 1), 0);
      foe("hound", PLACES.gold, 0, { elite: true, wokeAt: 70 });
    },
    210() {
      Object.assign(b, { bullets: 0, shells: 0, cells: 0 });
      foe("warlock", beside(b, 1), 1);
    },
    270: () => Object.assign(b, { bullets: 5 }),
    280: () => put(b, PLACES.gold),
    300: () => foe("warlock", beside(a, -2), 0, striking),
    301() {
      world.enemies = [];
      Object.assign(world.bolts[0], { x: a.x, y: a.y, vx: 0, vy: 0, damage: 80 });
    },
    310: () => foe("warlock", beside(a, -2), 0, striking),
    311: () => Object.assign(world, { enemies: [], bolts: [] }),
    360: () => ctx.create(world.drops, { kind: "medkit", x: a.x, y: a.y }),
    400() {
      b.hp = 2;
      foe("ghoul", beside(b, 0.5), 1, striking);
    },
    401: () => Object.assign(world, { enemies: [] }),
    420() {
      world.armed = 0b01;
      put(a, PLACES.mine, { hp: 80 });
    },
    430() {
      world.armed = 0b10;
      put(a, PLACES.nearMine);
    },
    500: () => put(a, PLACES.door),
    510: () => put(a, PLACES.start),
    560() {
      world.exitOpen = true;
      put(a, first.exit);
    },
    [DESCENT + 1]: empty,
    [DESCENT + 40]() {
      world.exitOpen = true;
      put(b, second.exit);
    },
  };
  scenes[ctx.tick]?.();
}

/** The crawler's own rules, with the director, and with dice that drop nothing but an elite's gold. */
export const directed = (netcode = {}) =>
  defineGame({
    ...game,
    netcode,
    seats: { min: 2, max: 2 },
    defaultSettings: { ...game.defaultSettings, levels: 2 },
    setup: (ctx) => freshWorld(seed, 1, 0, ctx),
    step(state, ctx) {
      direct(state, ctx);
      game.step(state, { ...ctx, random: () => 0.999 });
    },
  });
