import type { SeenFighter } from "../schemas.js";

/** What everything is drawn with. */
export type Pen = CanvasRenderingContext2D;

/** The part of the scene that the canvas shows. */
export interface Sight {
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
}

/** The colours that belong to no fighter. Each has six digits, so that two more make it translucent. */
export const INK = { dark: "#0d0b1e", paper: "#fff6e8", gold: "#ffd166", ice: "#a8ecff", red: "#ff5a5f" } as const;

/** The first seats' colours are the furthest apart, also to an eye that confuses red and green. */
const SEAT_COLOURS = (
  "#38c8ff #ff8a3d #b6f04a #ff6fd0 #ffe14d #a58bff #35e6b4 #ff5468 " +
  "#f2f2f7 #5b8cff #d9a877 #4cc25e #ffb8c6 #d45cff #9fd8d8 #c9c25a"
).split(" ");

/** A seat's colour. */
export function colourOf(seat: number): string {
  return SEAT_COLOURS[seat % SEAT_COLOURS.length] ?? INK.paper;
}

/** A fighter's name, or its seat if it gave none. */
export function nameOf({ name, seat }: SeenFighter): string {
  return name.trim() || `Player ${seat + 1}`;
}

/** A number from 0 to 1 that looks random, and is the same in every frame. */
export function scatter(index: number): number {
  const wide = Math.sin(index * 127.1 + 3.7) * 43758.5453;
  return wide - Math.floor(wide);
}

/** Starts a path through points given as x, y, x, y and so on. */
export function trace(pen: Pen, points: readonly number[]): void {
  pen.beginPath();
  for (let index = 0; index < points.length; index += 2) pen.lineTo(points[index] ?? 0, points[index + 1] ?? 0);
}

/** Strokes a line through points. */
export function line(pen: Pen, colour: string, width: number, ...points: number[]): void {
  trace(pen, points);
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

/** Fills the shape that has these corners. */
export function polygon(pen: Pen, fill: string | CanvasGradient, ...points: number[]): void {
  trace(pen, points);
  pen.fillStyle = fill;
  pen.fill();
}

/** Fills a circle, or an ellipse if it has a second radius. */
export function disc(pen: Pen, fill: string | CanvasGradient, x: number, y: number, across: number, up = across): void {
  pen.beginPath();
  pen.ellipse(x, y, across, up, 0, 0, 2 * Math.PI);
  pen.fillStyle = fill;
  pen.fill();
}

/** Fills a rectangle with round corners. */
export function slab(pen: Pen, fill: string, x: number, y: number, width: number, height: number, corner = 2): void {
  pen.beginPath();
  pen.roundRect(x, y, width, height, corner);
  pen.fillStyle = fill;
  pen.fill();
}

/** A light that fades outwards. `shadowBlur` would cost far more. */
export function glow(pen: Pen, colour: string, x: number, y: number, radius: number): void {
  const light = pen.createRadialGradient(x, y, 0, x, y, radius);
  light.addColorStop(0, colour);
  light.addColorStop(1, `${colour.slice(0, 7)}00`);
  disc(pen, light, x, y, radius);
}

/** Colours at even steps from one height to another. */
export function fade(pen: Pen, fromY: number, toY: number, ...colours: string[]): CanvasGradient {
  const gradient = pen.createLinearGradient(0, fromY, 0, toY);
  for (const [index, colour] of colours.entries()) gradient.addColorStop(index / (colours.length - 1), colour);
  return gradient;
}

/** Writes text with a dark rim, so that it can be read on anything. */
export function write(
  pen: Pen,
  text: string,
  x: number,
  y: number,
  style: { size: number; colour: string; align?: CanvasTextAlign; maxWidth?: number },
): void {
  pen.font = `700 ${style.size}px system-ui, sans-serif`;
  pen.textAlign = style.align ?? "center";
  pen.textBaseline = "middle";
  pen.strokeStyle = `${INK.dark}c0`;
  pen.lineWidth = style.size / 4;
  pen.strokeText(text, x, y, style.maxWidth);
  pen.fillStyle = style.colour;
  pen.fillText(text, x, y, style.maxWidth);
}
