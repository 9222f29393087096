// The game that every server runs: the same functions, on whatever objects that server keeps its state in.
import { REACH } from "../codec/workload.js";

export const TICK_RATE = 60;
export const PATCH_RATE = 20;
export const SEATS = 4;
export const ENTITIES = 100;
const DT = 1 / TICK_RATE;
export const SPEED = 24;

export function newEntity(index) {
  const angle = (index * 2.4) % Math.PI;
  return { x: ((index * 37) % 800) - 400, y: ((index * 91) % 800) - 400, vx: 0, vy: 0, angle, hp: 100 };
}

/** Each flies a circle, so all five of its numbers change on every tick. */
export function steer(entity, index) {
  const turned = entity.angle + (0.5 + (index % 7) / 8) * DT;
  const angle = turned > Math.PI ? turned - 2 * Math.PI : turned;
  const vx = SPEED * Math.cos(angle);
  const vy = SPEED * Math.sin(angle);
  entity.angle = angle;
  entity.vx = vx;
  entity.vy = vy;
  entity.x = within(entity.x + vx * DT);
  entity.y = within(entity.y + vy * DT);
}

/** `moves` lets a client see how many of its inputs were applied. */
export function walk(player, { dx, dy }) {
  player.x = within(player.x + dx * SPEED * DT);
  player.y = within(player.y + dy * SPEED * DT);
  player.moves = (player.moves + 1) % 2 ** 16;
}

/** A source of inputs that walks a square, and turns twice a second. */
export function walker() {
  let count = 0;
  return () => {
    const side = Math.floor(count++ / (TICK_RATE / 2)) % 4;
    return { dx: [1, 0, -1, 0][side], dy: [0, 1, 0, -1][side] };
  };
}

const within = (position) => Math.max(-REACH, Math.min(REACH - 1, position));
