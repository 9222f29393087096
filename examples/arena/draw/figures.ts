import type { DeepReadonly } from "tickproof";
import type { Rocket, SeenPlayer } from "../schemas.js";
import { BODY } from "../tuning.js";
import { COLOURS, circle, type Pen, write } from "./paint.js";

/** Text is laid out at this many times its size, since browsers draw tiny fonts badly. */
const TEXT_SCALE = 40;

export function drawPlayer(pen: Pen, { x, y, aim, hp, shieldTicks }: SeenPlayer, colour: string, zoom: number): void {
  pen.save();
  pen.translate(x, y);
  pen.scale(zoom, zoom);
  pen.rotate(aim);
  pen.strokeStyle = colour;
  pen.lineWidth = 0.08;
  if (hp === 0) {
    pen.globalAlpha = 0.4;
    circle(pen, 0, 0, 0.7 * BODY.radius);
    pen.stroke();
  } else {
    pen.fillStyle = COLOURS.text;
    pen.fillRect(0, -0.07, 1.9 * BODY.radius, 0.14);
    pen.fillStyle = colour;
    circle(pen, 0, 0, BODY.radius);
    pen.fill();
    pen.strokeStyle = COLOURS.night;
    pen.lineWidth = 0.13;
    pen.beginPath();
    pen.arc(0, 0, 0.58 * BODY.radius, -0.9, 0.9);
    pen.stroke();
  }
  if (shieldTicks > 0) {
    pen.globalAlpha = 0.15 + (0.3 * shieldTicks) / BODY.shieldTicks;
    pen.fillStyle = COLOURS.text;
    circle(pen, 0, 0, 1.7 * BODY.radius);
    pen.fill();
  }
  pen.restore();
}

/** A name and a bar of health, over a player. */
export function drawTag(pen: Pen, { x, y, hp }: SeenPlayer, name: string, colour: string, zoom: number): void {
  pen.save();
  pen.translate(x, y);
  pen.scale(zoom / TEXT_SCALE, zoom / TEXT_SCALE);
  write(pen, name, 0, -42, 16, COLOURS.text, "center");
  pen.fillStyle = COLOURS.panel;
  pen.fillRect(-20, -30, 40, 5);
  pen.fillStyle = colour;
  pen.fillRect(-20, -30, (40 * hp) / BODY.hp, 5);
  pen.restore();
}

/** Where the server last had this player, while the overlay asks for it. */
export function drawGhost(pen: Pen, { x, y }: SeenPlayer): void {
  pen.strokeStyle = COLOURS.text;
  pen.lineWidth = 0.04;
  circle(pen, x, y, BODY.radius);
  pen.stroke();
}

export function drawRocket(pen: Pen, { x, y, aim }: DeepReadonly<Rocket>, zoom: number): void {
  pen.save();
  pen.translate(x, y);
  pen.scale(zoom, zoom);
  pen.rotate(aim);
  const flame = pen.createLinearGradient(0, 0, -1.2, 0);
  flame.addColorStop(0, COLOURS.fire);
  flame.addColorStop(1, "rgb(255 84 104 / 0%)");
  pen.fillStyle = flame;
  pen.beginPath();
  pen.ellipse(-0.5, 0, 0.7, 0.15, 0, 0, 2 * Math.PI);
  pen.fill();
  pen.fillStyle = COLOURS.text;
  circle(pen, 0.05, 0, 0.13);
  pen.fill();
  pen.restore();
}
