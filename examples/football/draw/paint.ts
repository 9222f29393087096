import type { Team } from "../pitch.js";
import type { SeenCar } from "../schemas.js";

/** What everything is drawn with. Its unit is the metre. */
export type Pen = CanvasRenderingContext2D;

/** Each colour has six digits, so that two more make it translucent. */
export const INK = { night: "#0a1220", chalk: "#f4fbff", fuel: "#ffd24a" } as const;
export const KIT: Record<Team, string> = { blue: "#3aa8ff", orange: "#ff8a30" };

export const nameOf = ({ name, seat }: SeenCar): string => name.trim() || `Player ${seat + 1}`;

export function circle(pen: Pen, x: number, y: number, radius: number): void {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

export function box(pen: Pen, x: number, y: number, width: number, height: number, corner = 0): void {
  pen.beginPath();
  pen.roundRect(x, y, width, height, corner);
}

export function fill(pen: Pen, style: string | CanvasGradient): void {
  pen.fillStyle = style;
  pen.fill();
}

export function stroke(pen: Pen, colour: string, width: number): void {
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.stroke();
}

/** Lights the ground round a point. */
export function shine(pen: Pen, colour: string, x: number, y: number, radius: number): void {
  const gradient = pen.createRadialGradient(x, y, 0, x, y, radius);
  gradient.addColorStop(0, `${colour}90`);
  gradient.addColorStop(1, `${colour}00`);
  circle(pen, x, y, radius);
  fill(pen, gradient);
}

/** Writes centred text. A browser rounds tiny fonts, so the text is set large and scaled down. */
export function label(pen: Pen, text: string, x: number, y: number, size: number, colour: string): void {
  pen.save();
  pen.translate(x, y);
  pen.scale(size / 32, size / 32);
  Object.assign(pen, { font: "800 32px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
  Object.assign(pen, { strokeStyle: `${INK.night}b0`, lineWidth: 6, fillStyle: colour });
  pen.strokeText(text, 0, 0);
  pen.fillText(text, 0, 0);
  pen.restore();
}
