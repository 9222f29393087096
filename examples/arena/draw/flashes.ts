import type { Effect, View } from "tickproof";
import type { Arena } from "../schemas.js";
import { trace } from "../trace.js";
import { BODY, ROCKET } from "../tuning.js";
import { COLOURS, circle, colourOf, type Pen } from "./paint.js";

const LIFE_MS = { shot: 260, launch: 200, blast: 450, hit: 300, respawn: 500, kill: 5000 };
const SPARKS = 7;

interface Flash {
  readonly effect: Effect<Arena>;
  readonly atMs: number;
  /** Of a shot's tracer. */
  readonly length: number;
}

/** The effects that are still on show. */
export class Flashes {
  #flashes: Flash[] = [];

  /** Call it once a frame. */
  follow({ state, effects, cancelled, timeMs }: View<Arena>): void {
    this.#flashes = this.#flashes.filter(
      ({ effect, atMs }) =>
        atMs <= timeMs && timeMs < atMs + LIFE_MS[effect.name] && !cancelled.some(({ id }) => id === effect.id),
    );
    for (const effect of effects) {
      // A tracer ends at what is drawn, which is also what the server judges a player's own shot by.
      const length = effect.name === "shot" ? trace(state, effect.data, effect.seat).length : 0;
      this.#flashes.push({ effect, atMs: timeMs, length });
    }
  }

  /** The latest kills, oldest first. */
  get kills(): { attacker: number; victim: number; weapon: string }[] {
    return this.#flashes.flatMap(({ effect }) => (effect.name === "kill" ? [effect.data] : []));
  }

  /** `zoom` is how much larger than life the figures are drawn. A shot's length and a blast's reach stay true. */
  draw(pen: Pen, { self, timeMs }: View<Arena>, zoom: number): void {
    for (const { effect, atMs, length } of this.#flashes) {
      if (effect.name === "kill") continue;
      const age = (timeMs - atMs) / LIFE_MS[effect.name];
      pen.save();
      pen.translate(effect.data.x, effect.data.y);
      pen.globalCompositeOperation = "lighter";
      pen.globalAlpha = 1 - age;
      if (effect.name !== "blast") pen.scale(zoom, zoom);
      if (effect.name === "shot")
        drawTracer(pen, effect.data.aim, length / zoom, colourOf(effect.seat, self?.seat), age);
      else if (effect.name === "hit") drawSparks(pen, effect.tick, age);
      else if (effect.name === "respawn") drawRing(pen, 2 - 1.5 * age, colourOf(effect.data.who, self?.seat));
      else drawRing(pen, Math.sqrt(age) * (effect.name === "blast" ? ROCKET.blastRadius : 0.8), COLOURS.fire);
      pen.restore();
    }
  }
}

function drawTracer(pen: Pen, aim: number, length: number, colour: string, age: number): void {
  const muzzle = Math.min(length, 2 * BODY.radius);
  pen.rotate(aim);
  pen.fillStyle = colour;
  pen.fillRect(muzzle, -0.07 * (1 - age), length - muzzle, 0.14 * (1 - age));
  pen.fillStyle = COLOURS.text;
  pen.fillRect(muzzle, -0.015, length - muzzle, 0.03);
  for (const along of [muzzle, length]) {
    circle(pen, along, 0, 0.2 * (1 - age));
    pen.fill();
  }
}

function drawSparks(pen: Pen, turn: number, age: number): void {
  pen.rotate(turn);
  pen.fillStyle = COLOURS.harm;
  for (let spark = 0; spark < SPARKS; spark++) {
    pen.rotate((2 * Math.PI) / SPARKS);
    pen.fillRect(0.3 + 0.7 * age, -0.04, 0.3, 0.08);
  }
}

function drawRing(pen: Pen, radius: number, colour: string): void {
  pen.strokeStyle = pen.fillStyle = colour;
  pen.lineWidth = 0.1;
  circle(pen, 0, 0, radius);
  pen.stroke();
  pen.globalAlpha *= 0.4;
  pen.fill();
}
