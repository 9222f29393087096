import { hasFlag, type Point } from "../grid.js";
import type { SeenState } from "../schemas.js";
import type { LootKind } from "../tuning.js";
import { type Chart, isKnown } from "./chart.js";
import { block, dot, halo, INK, LOOT_INK, type Pen, ring, shape, stroke } from "./ink.js";

/** The exit, the mines and the loot, where the party has seen them. */
export function drawThings(pen: Pen, chart: Chart, { world }: SeenState, timeMs: number): void {
  const { exit, mines, loot } = chart.level;
  if (isKnown(chart, exit)) drawExit(pen, exit, world.exitOpen, timeMs);
  for (const [index, mine] of mines.entries())
    if (hasFlag(world.armed, index) && isKnown(chart, mine)) drawMine(pen, mine, timeMs);
  for (const item of [...loot.filter((_, index) => hasFlag(world.unopened, index)), ...world.drops]) {
    if (!isKnown(chart, item)) continue;
    halo(pen, `${LOOT_INK[item.kind]}48`, item.x, item.y, 0.65);
    drawIcon(pen, item.kind, item.x, item.y + 0.05 * Math.sin(timeMs / 260 + item.x), 1);
  }
}

/** A kind of loot, about half of `size` across. */
export function drawIcon(pen: Pen, kind: LootKind, x: number, y: number, size: number): void {
  const ink = LOOT_INK[kind];
  pen.save();
  pen.transform(size, 0, 0, size, x, y);
  if (kind === "medkit") {
    shape(pen, INK.bone, [-0.24, -0.19, 0.24, -0.19, 0.24, 0.19, -0.24, 0.19], 0.04);
    block(pen, "#14a862", -0.05, -0.14, 0.1, 0.28);
    block(pen, "#14a862", -0.14, -0.05, 0.28, 0.1);
  } else if (kind === "gold") {
    for (const [across, down] of [
      [-0.12, 0.07],
      [0.12, 0.07],
      [0, -0.09],
    ] as const)
      dot(pen, ink, across, down, 0.12, 0.03);
  } else if (kind === "cells") {
    shape(pen, ink, [0.08, -0.27, -0.17, 0.05, -0.02, 0.05, -0.08, 0.27, 0.17, -0.06, 0.02, -0.06], 0.04);
  } else if (kind === "shells") {
    for (const left of [-0.19, 0.03]) {
      shape(pen, ink, [left, -0.2, left + 0.16, -0.2, left + 0.16, 0.2, left, 0.2], 0.03);
      block(pen, INK.gold, left, 0.09, 0.16, 0.11);
    }
  } else {
    for (const at of [-0.15, 0, 0.15])
      shape(pen, ink, [at - 0.05, 0.18, at - 0.05, -0.08, at, -0.2, at + 0.05, -0.08, at + 0.05, 0.18], 0.03);
  }
  pen.restore();
}

/** The enemies' bolts. */
export function drawBolts(pen: Pen, { world }: SeenState): void {
  for (const { x, y, vx, vy } of world.bolts) {
    halo(pen, `${INK.magic}90`, x, y, 0.65);
    pen.beginPath();
    pen.moveTo(x - 4 * vx, y - 4 * vy);
    pen.lineTo(x, y);
    stroke(pen, `${INK.magic}80`, 0.16);
    dot(pen, INK.magic, x, y, 0.17);
    dot(pen, "#ffffff", x, y, 0.09);
  }
}

function drawMine(pen: Pen, { x, y }: Point, timeMs: number): void {
  const lit = (timeMs / 900 + x / 7) % 1 < 0.3;
  if (lit) halo(pen, `${INK.blood}70`, x, y, 0.75);
  dot(pen, "#4a4d57", x, y, 0.25, 0.04);
  ring(pen, "#c9a227", x, y, 0.18, 0.04);
  dot(pen, lit ? INK.blood : "#7a1c22", x, y, 0.09);
}

function drawExit(pen: Pen, { x, y }: Point, open: boolean, timeMs: number): void {
  const ink = open ? INK.safe : INK.blood;
  halo(pen, `${ink}50`, x, y, 2 + 0.2 * Math.sin(timeMs / 300));
  block(pen, ink, x - 0.8, y - 0.8, 1.6, 1.6);
  block(pen, INK.night, x - 0.74, y - 0.74, 1.48, 1.48);
  for (let stair = 0; stair < 5; stair++) {
    const half = 0.68 - 0.07 * stair;
    block(pen, `hsl(160 ${open ? 30 : 4}% ${52 - 10 * stair}%)`, x - half, y + 0.46 - 0.28 * stair, 2 * half, 0.22);
  }
  if (!open) for (let bar = 0; bar < 5; bar++) block(pen, "#a0444a", x - 0.6 + 0.28 * bar, y - 0.74, 0.08, 1.48);
}
