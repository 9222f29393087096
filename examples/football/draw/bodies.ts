import type { DeepReadonly } from "tickproof";
import { BALL, CAR } from "../pitch.js";
import type { Body, SeenCar } from "../schemas.js";
import { box, circle, fill, INK, KIT, type Pen, shine, stroke } from "./paint.js";

const { halfLength, halfWidth } = CAR;
const SHADOW = { colour: "#00000048", x: 0.2, y: 0.3 };

/** Draws in a body's own frame, with its nose towards +x. */
function inFrame(pen: Pen, x: number, y: number, angle: number, draw: () => void): void {
  pen.save();
  pen.translate(x, y);
  pen.rotate(angle);
  draw();
  pen.restore();
}

const traceHull = (pen: Pen): void => box(pen, -halfLength, -halfWidth, 2 * halfLength, 2 * halfWidth, 0.45);

export function drawCar(pen: Pen, car: SeenCar, timeMs: number): void {
  inFrame(pen, car.x + SHADOW.x, car.y + SHADOW.y, car.angle, () => {
    traceHull(pen);
    fill(pen, SHADOW.colour);
  });
  inFrame(pen, car.x, car.y, car.angle, () => {
    if (car.boosting) drawFlame(pen, timeMs);
    for (const side of [-halfWidth, halfWidth]) {
      drawWheel(pen, 0.8, side, 0.45 * car.steer);
      drawWheel(pen, -0.8, side, 0);
    }
    traceHull(pen);
    fill(pen, KIT[car.team]);
    stroke(pen, `${INK.night}c0`, 0.08);
    box(pen, -halfLength, -0.14, 2 * halfLength, 0.28);
    fill(pen, `${INK.chalk}c0`);
    box(pen, -0.8, -0.62, 1.45, 1.24, 0.35);
    fill(pen, "#12233a");
    box(pen, -0.55, -0.52, 0.75, 1.04, 0.15);
    fill(pen, KIT[car.team]);
    box(pen, -halfLength - 0.1, -halfWidth, 0.3, 2 * halfWidth, 0.1);
    fill(pen, INK.night);
    for (const side of [-0.52, 0.52]) {
      circle(pen, halfLength - 0.2, side, 0.15);
      fill(pen, "#fff7c8");
    }
  });
}

function drawWheel(pen: Pen, x: number, y: number, angle: number): void {
  inFrame(pen, x, y, angle, () => {
    box(pen, -0.35, -0.18, 0.7, 0.36, 0.1);
    fill(pen, INK.night);
  });
}

function drawFlame(pen: Pen, timeMs: number): void {
  const length = 2.6 + 0.5 * Math.sin(timeMs / 17);
  shine(pen, INK.fuel, -halfLength - 0.8, 0, 2.2);
  for (const [colour, size] of [
    ["#ff6a2b", 1],
    ["#fff2b0", 0.55],
  ] as const) {
    pen.beginPath();
    pen.moveTo(-halfLength, -0.5 * size);
    pen.lineTo(-halfLength - length * size, 0);
    pen.lineTo(-halfLength, 0.5 * size);
    fill(pen, colour);
  }
}

/** The outline of a car where the newest confirmed tick has it. */
export function drawGhost(pen: Pen, car: SeenCar): void {
  inFrame(pen, car.x, car.y, car.angle, () => {
    traceHull(pen);
    stroke(pen, `${INK.chalk}a0`, 0.1);
  });
}

export function drawBall(pen: Pen, { x, y, angle, vx, vy }: DeepReadonly<Body>): void {
  const { radius } = BALL;
  for (const seconds of [0.04, 0.08, 0.13]) {
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(x - vx * seconds, y - vy * seconds);
    stroke(pen, `${INK.chalk}18`, radius * (2 - 7 * seconds));
  }
  circle(pen, x + SHADOW.x, y + SHADOW.y, radius);
  fill(pen, SHADOW.colour);
  inFrame(pen, x, y, angle, () => {
    circle(pen, 0, 0, radius);
    fill(pen, INK.chalk);
    pen.clip();
    drawPatch(pen, 0);
    for (let patch = 0; patch < 5; patch++) {
      pen.rotate(0.4 * Math.PI);
      drawPatch(pen, radius);
    }
  });
  circle(pen, x, y, radius);
  stroke(pen, `${INK.night}a0`, 0.07);
}

function drawPatch(pen: Pen, x: number): void {
  pen.beginPath();
  for (let corner = 0; corner < 5; corner++) {
    pen.lineTo(x + 0.4 * Math.cos(0.4 * Math.PI * corner), 0.4 * Math.sin(0.4 * Math.PI * corner));
  }
  fill(pen, "#1b2638");
}
