import { ARENA, PLATFORMS, type Platform } from "../arena.js";
import type { SeenFighter } from "../schemas.js";
import { disc, fade, glow, INK, line, type Pen, type Sight, slab } from "./paint.js";

/** The floor reaches this far past the canvas, so that a shake shows no gap. */
const BLEED = 12;
const BOARD_WIDTH = 60;
const WALL_HEIGHT = 150;

/** The floor, the walls and the platforms. */
export function drawStage(pen: Pen, sight: Sight, timeMs: number): void {
  for (const { left, right, y } of PLATFORMS) {
    for (const x of [left + 22, right - 22]) slab(pen, "#1c1638", x - 4, -y, 8, y);
  }

  const [left, right, bottom] = [
    sight.left - BLEED,
    sight.left + sight.width + BLEED,
    sight.top + sight.height + BLEED,
  ];
  pen.fillStyle = fade(pen, -8, 80, "#51395e", "#271c3e", "#120e26");
  pen.fillRect(left, -8, right - left, bottom + 8);
  // The boards run towards a point above the middle of the arena.
  for (let x = Math.floor(left / BOARD_WIDTH) * BOARD_WIDTH; x < right; x += BOARD_WIDTH) {
    line(pen, "#0d0b1e55", 1, x, -8, x + ((x - ARENA.width / 2) * (bottom + 8)) / 240, bottom);
  }
  for (const y of [8, 30, 62]) line(pen, "#0d0b1e40", 1, left, y, right, y);
  line(pen, "#d9909088", 1.5, left, -8, right, -8);

  for (const x of [-8, ARENA.width + 8]) {
    slab(pen, "#7d2c44", x - 7, -WALL_HEIGHT, 14, WALL_HEIGHT);
    slab(pen, "#b8475a", x + 2, -WALL_HEIGHT, 4, WALL_HEIGHT);
    slab(pen, "#1c1638", x - 11, -WALL_HEIGHT - 6, 22, 8);
    slab(pen, "#1c1638", x - 10, -16, 20, 19);
  }
  for (const platform of PLATFORMS) drawPlatform(pen, platform, timeMs);
}

function drawPlatform(pen: Pen, { left, right, y }: Platform, timeMs: number): void {
  for (const x of [left + 48, right - 48]) {
    const swung = x + 2.5 * Math.sin(timeMs / 900 + x);
    glow(pen, "#ffa24d44", swung, -y + 25, 38);
    line(pen, "#1c1638", 1.2, x, -y + 8, swung, -y + 18);
    slab(pen, "#1c1638", swung - 3, -y + 17, 6, 16, 1);
    disc(pen, "#d9763f", swung, -y + 25, 5.5, 6.5);
    disc(pen, "#f5b878", swung, -y + 25, 2.5, 5);
  }
  slab(pen, "#47203c", left + 8, -y + 6, right - left - 16, 9, 3);
  slab(pen, "#a03c54", left, -y, right - left, 9, 3);
  slab(pen, "#f0a08c", left, -y, right - left, 2.5, 1.5);
  for (let x = left + 20; x < right; x += 40) disc(pen, `${INK.gold}aa`, x, -y + 5.5, 1.2);
}

/** A shadow on whatever the fighter would land on. */
export function drawShadow(pen: Pen, { x, y, action }: SeenFighter): void {
  if (action === "dead") return;
  const below = PLATFORMS.filter((platform) => platform.y <= y && x >= platform.left && x <= platform.right);
  const ground = Math.max(0, ...below.map((platform) => platform.y));
  const size = Math.max(0.3, 1 - (y - ground) / 220);
  disc(pen, `${INK.dark}77`, x, -ground + 1.5, 18 * size, 3 * size);
}
