import { type Box, cellAt, distance, hasFlag, isInside, isSolid, type Point, TILE, WIDTH } from "../grid.js";
import type { SeenState } from "../schemas.js";
import { SPIKES, spikesAreUp } from "../tuning.js";
import { type Chart, isKnown, type Lamp, SIGHT, TORCH_RANGE } from "./chart.js";
import { block, dot, halo, INK, noise, type Pen, shape, stroke } from "./ink.js";

/** Hue and saturation of the stone, by depth. It is drawn dark, and the lights bring it up. */
const STONE = ["228 16%", "150 13%", "350 16%"];
/** How many times brighter red, green and blue are right beside a light. */
const GAIN = { lantern: [3.5, 3.2, 2.7], torch: [3.2, 2, 1] };
const SHADES_PER_PCT = 2;
const SHADES = STONE.map((hue) =>
  Array.from({ length: 50 * SHADES_PER_PCT }, (_, shade) => `hsl(${hue} ${shade / SHADES_PER_PCT}%)`),
);
const AROUND = [-WIDTH, 0, WIDTH].flatMap((row) => [row - 1, row, row + 1]);
const SPIKE_WARNING_TICKS = 24;

/** Draws the floors and walls that are `inView`, and lights them. */
export function drawDungeon(pen: Pen, chart: Chart, { world }: SeenState, inView: Box, timeMs: number): void {
  const { tiles, level, lanterns } = chart;
  const shades = SHADES[(level.depth - 1) % SHADES.length] ?? [];
  const stone = (lightness: number): string => shades[(lightness * SHADES_PER_PCT) | 0] ?? INK.night;
  const eachTile = (walls: boolean, draw: (x: number, y: number) => void): void => {
    for (let y = inView.top; y < inView.bottom; y++) {
      for (let x = inView.left; x < inView.right; x++) if (isSolid(tiles, x, y) === walls) draw(x, y);
    }
  };
  eachTile(false, (x, y) => {
    drawFloor(pen, chart, x, y, stone);
    if (tiles[cellAt(x, y)] === TILE.spikes) drawSpikes(pen, x, y, world.ticks);
  });

  // Lanterns that are close together share their brightness, or a party would stand in a white glare.
  const nearness = (at: Point): number =>
    lanterns.reduce((sum, lantern) => sum + Math.max(0, 1 - distance(at, lantern) / SIGHT), 0);
  const reach = {
    left: inView.left - TORCH_RANGE,
    top: inView.top - TORCH_RANGE,
    right: inView.right + TORCH_RANGE,
    bottom: inView.bottom + 1,
  };
  const torches = chart.torches.filter((torch) => isKnown(chart, torch) && isInside(torch, reach));
  pen.globalCompositeOperation = "color-dodge";
  for (const lantern of lanterns) light(pen, lantern, GAIN.lantern, 1 / nearness(lantern), SIGHT);
  for (const torch of torches) light(pen, torch, GAIN.torch, 1 + 0.06 * Math.sin(timeMs / 110 + torch.x), TORCH_RANGE);
  pen.globalCompositeOperation = "source-over";

  eachTile(true, (x, y) => {
    // Rock that touches no floor stays black.
    const cell = y * WIDTH + x;
    if (!AROUND.some((step) => (tiles[cell + step] ?? TILE.wall) !== TILE.wall)) return;
    const lit = 0.7 + 1.1 * Math.min(1, nearness({ x: x + 0.5, y: y + 0.5 })) ** 2;
    drawWall(pen, chart, x, y, (lightness) => stone(lightness * lit));
  });
  for (const [index, { door }] of level.secrets.entries()) if (!hasFlag(world.found, index)) drawCracks(pen, door);
  for (const { x, y } of torches) {
    const flicker = 0.04 * Math.sin(timeMs / 70 + x);
    halo(pen, "#ffa04070", x, y - 0.55, 0.8);
    block(pen, "#3a2416", x - 0.05, y - 0.5, 0.1, 0.3);
    shape(pen, "#ff9a33", [x - 0.12, y - 0.56, x + flicker, y - 0.92, x + 0.12, y - 0.56, x, y - 0.44]);
    dot(pen, "#fff1b8", x, y - 0.57, 0.06);
  }
}

type Stone = (lightness: number) => string;

/** Dodging with a colour c multiplies what is below by 1 / (1 - c), so black leaves it as it is. */
function light(pen: Pen, { x, y, outline }: Lamp, gains: readonly number[], strength: number, range: number): void {
  const gradient = pen.createRadialGradient(x, y, 0, x, y, range);
  for (const at of [0, 0.25, 0.5, 0.75, 1]) {
    gradient.addColorStop(at, `rgb(${gains.map((gain) => 255 * (1 - gain ** (strength * (at - 1)))).join(" ")})`);
  }
  shape(pen, gradient, outline);
}

function drawFloor(pen: Pen, { tiles }: Chart, x: number, y: number, stone: Stone): void {
  const grain = noise(cellAt(x, y));
  block(pen, stone(8), x, y, 1.02, 1.02);
  block(pen, stone(10.5 + 2.2 * grain), x + 0.03, y + 0.03, 0.94, 0.94);
  if (grain < 0.12) block(pen, stone(8.5), x + 0.2 + 3 * grain, y + 0.03, 0.04, 0.94);
  if (grain > 0.86) dot(pen, stone(15.5), x + 0.2 + 4 * (1 - grain), y + 0.65, 0.06);
  if (isSolid(tiles, x, y - 1)) block(pen, "#00000060", x, y, 1, 0.22);
  if (isSolid(tiles, x - 1, y)) block(pen, "#00000040", x, y, 0.14, 1);
}

/** Seen a little from the south, a wall above a floor shows its bricks. */
function drawWall(pen: Pen, { tiles }: Chart, x: number, y: number, stone: Stone): void {
  block(pen, stone(17), x, y, 1.02, 1.02);
  block(pen, stone(20 + 2 * noise(cellAt(x, y))), x + 0.04, y + 0.04, 0.92, 0.92);
  if (!isSolid(tiles, x - 1, y)) block(pen, INK.night, x - 0.07, y, 0.08, 1);
  if (!isSolid(tiles, x + 1, y)) block(pen, INK.night, x + 1, y, 0.08, 1);
  if (!isSolid(tiles, x, y - 1)) block(pen, INK.night, x, y - 0.07, 1, 0.08);
  if (isSolid(tiles, x, y + 1)) return;
  block(pen, stone(6), x, y + 0.34, 1.02, 0.68);
  for (let row = 0; row < 3; row++) {
    const joint = row === 1 ? 0.25 : 0.7;
    const ink = stone(16 - 1.5 * row + 2 * noise(cellAt(x, y) + row));
    block(pen, ink, x, y + 0.37 + 0.21 * row, joint - 0.02, 0.17);
    block(pen, ink, x + joint + 0.02, y + 0.37 + 0.21 * row, 0.98 - joint, 0.17);
  }
}

function drawSpikes(pen: Pen, left: number, top: number, ticks: number): void {
  const warning = ticks % SPIKES.periodTicks > SPIKES.periodTicks - SPIKE_WARNING_TICKS;
  const height = spikesAreUp(ticks) ? 0.36 : warning ? 0.1 : 0;
  block(pen, "#20161a", left + 0.04, top + 0.04, 0.92, 0.92);
  for (let hole = 0; hole < 4; hole++) {
    const x = left + 0.28 + 0.44 * (hole % 2);
    const y = top + (hole < 2 ? 0.32 : 0.74);
    dot(pen, INK.night, x, y, 0.11);
    if (height > 0) shape(pen, "#6c707c", [x - 0.09, y + 0.03, x, y - height, x + 0.09, y + 0.03]);
  }
}

function drawCracks(pen: Pen, { left, top }: Box): void {
  pen.beginPath();
  for (let bend = 0; bend <= 8; bend++) pen.lineTo(left + 0.2 + 0.2 * bend, top + 0.15 + 0.7 * noise(left + bend));
  stroke(pen, INK.night, 0.06);
}
