import { BOOST, forwardOf, GOAL, PADS, PITCH, TEAMS, type Team } from "../pitch.js";
import { box, circle, fill, INK, KIT, type Pen, shine, stroke } from "./paint.js";

const { halfLength, halfWidth, corner } = PITCH;
const STRIPE = 5;
const LINE = { colour: `${INK.chalk}90`, width: 0.18 };

/** Adds one half's walls to the path, from one end of the halfway line to the other. */
function traceHalf(pen: Pen, end: number): void {
  const quarter = [
    [0, halfWidth],
    [halfLength - corner, halfWidth],
    [halfLength, halfWidth - corner],
    [halfLength, GOAL.halfWidth],
    [halfLength + GOAL.depth, GOAL.halfWidth],
  ] as const;
  for (const [x, y] of quarter) pen.lineTo(end * x, end * y);
  for (const [x, y] of quarter.toReversed()) pen.lineTo(end * x, -end * y);
}

/** Everything that never moves. */
export function drawStadium(pen: Pen): void {
  drawCrowd(pen);
  pen.save();
  pen.beginPath();
  traceHalf(pen, 1);
  traceHalf(pen, -1);
  stroke(pen, INK.night, 2.4);
  fill(pen, "#1d7a48");
  pen.clip();
  pen.fillStyle = "#238751";
  for (let x = -halfLength; x < halfLength; x += 2 * STRIPE) pen.fillRect(x, -halfWidth, STRIPE, 2 * halfWidth);
  box(pen, -halfLength, -2 * halfWidth, halfLength, 4 * halfWidth);
  pen.rect(0, -2 * halfWidth, halfLength, 4 * halfWidth);
  stroke(pen, LINE.colour, LINE.width);
  circle(pen, 0, 0, 5.5);
  stroke(pen, LINE.colour, LINE.width);
  circle(pen, 0, 0, 0.35);
  fill(pen, LINE.colour);
  for (const team of TEAMS) drawGoal(pen, team);
  pen.restore();

  for (const team of TEAMS) {
    pen.beginPath();
    traceHalf(pen, -forwardOf(team));
    stroke(pen, `${KIT[team]}40`, 1.1);
    stroke(pen, KIT[team], 0.3);
  }
}

/** Each row of a team's supporters is one dotted line. */
function drawCrowd(pen: Pen): void {
  pen.save();
  for (let row = 0; row < 6; row++) {
    const y = halfWidth + 1.8 + 0.85 * row;
    pen.globalAlpha = 0.45 - 0.07 * row;
    pen.setLineDash([0, 0.8, 0, 0.9, 0, 0.8, 0, 1 + (row % 3) / 2]);
    for (const team of TEAMS) {
      pen.beginPath();
      for (const side of [-y, y]) {
        pen.moveTo(-forwardOf(team) * (0.5 + (row % 2) / 2), side);
        pen.lineTo(-forwardOf(team) * halfLength, side);
      }
      stroke(pen, KIT[team], 0.6);
    }
  }
  pen.restore();
}

function drawGoal(pen: Pen, team: Team): void {
  pen.save();
  pen.scale(-forwardOf(team), 1);
  shine(pen, KIT[team], halfLength + GOAL.depth, 0, 17);
  box(pen, halfLength - 8, -10, 8, 20);
  stroke(pen, LINE.colour, LINE.width);
  box(pen, halfLength, -GOAL.halfWidth, GOAL.depth, 2 * GOAL.halfWidth);
  fill(pen, `${INK.night}b0`);
  pen.beginPath();
  for (let x = 0; x < GOAL.depth; x++) {
    for (let y = -GOAL.halfWidth; y < GOAL.halfWidth; y++) pen.rect(halfLength + x, y, 1, 1);
  }
  stroke(pen, `${INK.chalk}40`, 0.07);
  pen.restore();
}

/** A full pad glows, and the ring of an empty one shows how far it has refilled. */
export function drawPads(pen: Pen, waitTicks: readonly number[], timeMs: number): void {
  for (const [index, { x, y }] of PADS.entries()) {
    const share = 1 - (waitTicks[index] ?? 0) / BOOST.padRefillTicks;
    circle(pen, x, y, 1.2);
    fill(pen, `${INK.night}70`);
    pen.beginPath();
    pen.arc(x, y, 1.2, 0, 2 * Math.PI * share);
    stroke(pen, `${INK.fuel}b0`, 0.16);
    if (share < 1) continue;
    shine(pen, INK.fuel, x, y, 2.4 + 0.3 * Math.sin(timeMs / 220));
    circle(pen, x, y, 0.6);
    fill(pen, INK.fuel);
  }
}
