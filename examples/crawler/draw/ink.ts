import type { SeenHero } from "../schemas.js";
import type { LootKind } from "../tuning.js";

/** What everything is drawn with. */
export type Pen = CanvasRenderingContext2D;

/** A whole turn, in radians. */
export const TURN = 2 * Math.PI;

/** The colours that belong to no player. Each has six digits, so that two more make it translucent. */
export const INK = {
  night: "#07060c",
  bone: "#f1e9d8",
  dim: "#9a93ad",
  blood: "#ff4d57",
  gold: "#ffcf4d",
  magic: "#d774ff",
  safe: "#5ff2b0",
} as const;

/** Each kind of loot has its colour on the floor, in the HUD and in its gun's trail. */
export const LOOT_INK: Readonly<Record<LootKind, string>> = {
  bullets: "#ffe3a1",
  shells: "#ff8f4d",
  cells: "#5fe0ff",
  medkit: INK.safe,
  gold: INK.gold,
};

const SEAT_INK = ["#4db8ff", "#ffa53d", "#c6f04a", "#ff86cf"];

/** A seat's colour. */
export const seatInk = (seat: number): string => SEAT_INK[seat] ?? INK.bone;

/** What to call a player. */
export const labelOf = (hero: SeenHero): string => (hero.name.trim() === "" ? `Hero ${hero.seat + 1}` : hero.name);

/** A number from 0 to 1 that looks random, and depends on a whole number alone. */
export function noise(key: number): number {
  const mixed = Math.imul(key ^ 0x5bd1e995, 0x2c1b3c6d);
  return (Math.imul(mixed ^ (mixed >>> 15), 0x297a2d39) >>> 8) / 2 ** 24;
}

/** Fills a rectangle. */
export function block(
  pen: Pen,
  ink: string | CanvasGradient,
  x: number,
  y: number,
  width: number,
  height: number,
): void {
  pen.fillStyle = ink;
  pen.fillRect(x, y, width, height);
}

/** Fills a circle, with a dark outline of width `rim`. */
export function dot(pen: Pen, ink: string, x: number, y: number, radius: number, rim = 0): void {
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  finish(pen, ink, rim);
}

/** Fills the shape whose corners are x, y, x, y and so on, with a dark outline of width `rim`. */
export function shape(pen: Pen, ink: string | CanvasGradient, corners: readonly number[], rim = 0): void {
  pen.beginPath();
  for (let at = 1; at < corners.length; at += 2) pen.lineTo(corners[at - 1] as number, corners[at] as number);
  pen.closePath();
  finish(pen, ink, rim);
}

function finish(pen: Pen, ink: string | CanvasGradient, rim: number): void {
  if (rim > 0) stroke(pen, INK.night, 2 * rim);
  pen.fillStyle = ink;
  pen.fill();
}

/** Strokes the current path. */
export function stroke(pen: Pen, ink: string, width: number): void {
  pen.lineWidth = width;
  pen.strokeStyle = ink;
  pen.stroke();
}

/** Strokes a share of a circle, clockwise from the top. */
export function ring(pen: Pen, ink: string, x: number, y: number, radius: number, width: number, share = 1): void {
  pen.beginPath();
  pen.arc(x, y, radius, -TURN / 4, TURN * (share - 0.25));
  stroke(pen, ink, width);
}

/** A round light that walls do not stop. Its colour has eight digits. */
export function halo(pen: Pen, ink: string, x: number, y: number, radius: number): void {
  const gradient = pen.createRadialGradient(x, y, 0, x, y, radius);
  gradient.addColorStop(1, ink.replace(/..$/, "00"));
  gradient.addColorStop(0, ink);
  block(pen, gradient, x - radius, y - radius, 2 * radius, 2 * radius);
}

/** A gauge that is `share` full. */
export function gauge(pen: Pen, ink: string, x: number, y: number, width: number, height: number, share: number): void {
  block(pen, "#000000b0", x - height / 4, y - height / 4, width + height / 2, height * 1.5);
  block(pen, ink, x, y, width * share, height);
}

const FONT_PX = 20;

/** Writes outlined text, `size` high. It is scaled from one font, since browsers draw very small ones badly. */
export function label(
  pen: Pen,
  text: string,
  x: number,
  y: number,
  size: number,
  ink: string,
  align: CanvasTextAlign = "center",
  room = 60 * size,
): void {
  const scale = size / FONT_PX;
  pen.save();
  pen.transform(scale, 0, 0, scale, x, y);
  Object.assign(pen, { font: `bold ${FONT_PX}px system-ui, sans-serif`, textAlign: align, textBaseline: "middle" });
  Object.assign(pen, { lineWidth: 4, strokeStyle: INK.night, fillStyle: ink });
  pen.strokeText(text, 0, 0, room / scale);
  pen.fillText(text, 0, 0, room / scale);
  pen.restore();
}
