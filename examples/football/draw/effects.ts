import type { Effect, View } from "tickproof";
import type { Football } from "../schemas.js";
import { circle, fill, INK, KIT, label, type Pen, stroke } from "./paint.js";

interface Burst {
  readonly x: number;
  readonly y: number;
  readonly colour: string;
  readonly radius: number;
  readonly lifeMs: number;
  readonly word?: string;
}

function burstOf(effect: Effect<Football>, { state }: View<Football>): Burst | undefined {
  if (effect.name === "kickOff") return { x: 0, y: 0, colour: INK.chalk, radius: 7, lifeMs: 500 };
  if (effect.name === "goal") return { ...effect.data, colour: KIT[effect.data.team], radius: 18, lifeMs: 1400 };
  if (effect.name === "touch") return { ...effect.data, colour: INK.chalk, radius: 2.6, lifeMs: 300 };
  const car = state.players.find(({ seat }) => seat === effect.data.by);
  if (car === undefined) return undefined;
  const { x, y } = car;
  if (effect.name === "refuel") return { x, y, colour: INK.fuel, radius: 3, lifeMs: 400 };
  return { x, y, colour: KIT[car.team], radius: 4, lifeMs: 1000, word: "SAVE" };
}

/** Rings and sparks for events. A rollback can take an event back, such as a goal that was saved after all. */
export class Effects {
  readonly #bursts = new Map<number, Burst & { readonly bornMs: number }>();

  follow(view: View<Football>): void {
    for (const effect of view.effects) {
      const burst = burstOf(effect, view);
      if (burst !== undefined) this.#bursts.set(effect.id, { ...burst, bornMs: view.timeMs });
    }
    for (const { id } of view.cancelled) this.#bursts.delete(id);
    for (const [id, { bornMs, lifeMs }] of this.#bursts) {
      // Time runs backwards when a recording is rewound.
      if (view.timeMs < bornMs || view.timeMs >= bornMs + lifeMs) this.#bursts.delete(id);
    }
  }

  draw(pen: Pen, timeMs: number): void {
    for (const { x, y, colour, radius, lifeMs, word, bornMs } of this.#bursts.values()) {
      const left = 1 - (timeMs - bornMs) / lifeMs;
      const reach = radius * (1 - left * left * left);
      pen.globalAlpha = left;
      circle(pen, x, y, reach);
      stroke(pen, colour, 0.06 * radius * left);
      for (let spark = 0; spark < 3 * radius; spark++) {
        const far = reach * (0.3 + ((spark * 0.37) % 0.9));
        circle(pen, x + far * Math.cos(2.4 * spark), y + far * Math.sin(2.4 * spark), 0.08 + 0.02 * radius * left);
        fill(pen, colour);
      }
      if (word !== undefined) label(pen, word, x, y - 4 + left, 1.5, INK.chalk);
    }
    pen.globalAlpha = 1;
  }
}
