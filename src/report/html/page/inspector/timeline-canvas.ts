import type { Mark } from "./marks.js";
import type { Span } from "./zoom.js";

/** Something drawn, as a line or a point, for the pointer to find. */
export interface Spot {
  readonly line: readonly [x: number, y: number, toX: number, toY: number];
  readonly text: string;
  readonly correction?: number;
}

const REACH_PX = 8;
const LABEL_GAP_PX = 6;
const paths = new Map<Mark, Path2D>();

/** A canvas with time across it, in the page's colours, that remembers what was drawn where. */
export class TimelineCanvas {
  readonly pen: CanvasRenderingContext2D;
  readonly spots: Spot[] = [];
  readonly #style: CSSStyleDeclaration;
  readonly #colours = new Map<string, string>();
  readonly #taken: { left: number; right: number; y: number }[] = [];

  constructor(
    canvas: HTMLCanvasElement,
    readonly span: Span,
    readonly width: number,
    readonly height: number,
  ) {
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    this.#style = getComputedStyle(canvas);
    this.pen = canvas.getContext("2d") as CanvasRenderingContext2D;
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.textBaseline = "middle";
  }

  x(atMs: number): number {
    return ((atMs - this.span.fromMs) / this.span.lengthMs) * this.width;
  }

  /** Chooses the colour, by its CSS variable, of what is drawn next. */
  ink(variable: string, alpha = 1): CanvasRenderingContext2D {
    const colour = this.#colours.get(variable) ?? this.#style.getPropertyValue(variable);
    this.#colours.set(variable, colour);
    return Object.assign(this.pen, { fillStyle: colour, strokeStyle: colour, globalAlpha: alpha });
  }

  line(variable: string, [x, y, toX, toY]: Spot["line"], { alpha = 1, width = 1, dash = 0 } = {}): void {
    const pen = this.ink(variable, alpha);
    pen.lineWidth = width;
    pen.setLineDash(dash > 0 ? [dash, dash] : []);
    pen.beginPath();
    pen.moveTo(x, y);
    pen.lineTo(toX, toY);
    pen.stroke();
  }

  mark(mark: Mark, x: number, y: number, about: Omit<Spot, "line">, scale = 1): void {
    const pen = this.ink(mark.colour);
    const path = paths.get(mark) ?? new Path2D(mark.path);
    paths.set(mark, path);
    pen.save();
    pen.transform(scale, 0, 0, scale, x, y);
    pen.setLineDash([]);
    pen.lineWidth = 1.5;
    if (mark.isFilled) pen.fill(path);
    else pen.stroke(path);
    pen.restore();
    this.spots.push({ line: [x, y, x, y], ...about });
  }

  measure(text: string, weight = 400): number {
    this.pen.font = `${weight} 11.5px ${this.#style.fontFamily}`;
    return this.pen.measureText(text).width;
  }

  /** Returns where it ends. */
  text(variable: string, text: string, x: number, y: number, weight = 400): number {
    const width = this.measure(text, weight);
    this.ink(variable).fillText(text, x, y);
    return x + width;
  }

  /** Draws a label of the axis, unless it would touch another or be cut off, and so read as another number. */
  label(variable: string, text: string, left: number, y: number): void {
    const right = left + this.measure(text);
    const touches = this.#taken.some(
      (other) => other.y === y && left < other.right + LABEL_GAP_PX && right > other.left - LABEL_GAP_PX,
    );
    if (touches || left < 0 || right > this.width) return;
    this.#taken.push({ left, right, y });
    this.text(variable, text, left, y);
  }

  /** Draws bold text on a filled box, and keeps it within the canvas. */
  tag(text: string, x: number, y: number, plate: string, variable: string): void {
    const width = this.measure(text, 600) + 12;
    const left = Math.max(0, Math.min(this.width - width, x));
    this.#taken.push({ left, right: left + width, y });
    const pen = this.ink(plate);
    pen.beginPath();
    pen.roundRect(left, y - 9, width, 18, 4);
    pen.fill();
    this.text(variable, text, left + 6, y + 0.5, 600);
  }

  /** What is nearest to a point, if anything is within reach. */
  spotAt(atX: number, atY: number): Spot | undefined {
    let [nearest, leastPx]: [Spot | undefined, number] = [undefined, REACH_PX];
    for (const spot of this.spots) {
      const [x, y, toX, toY] = spot.line;
      const [dx, dy] = [toX - x, toY - y];
      const along = Math.max(0, Math.min(1, ((atX - x) * dx + (atY - y) * dy) / (dx * dx + dy * dy || 1)));
      // A point wins over a line, because the pointer may cross a line by accident.
      const awayPx = Math.hypot(atX - x - along * dx, atY - y - along * dy) + (dy === 0 ? 0 : 3);
      if (awayPx <= leastPx) [nearest, leastPx] = [spot, awayPx];
    }
    return nearest;
  }
}
