import type { Effect, View } from "tickproof";
import { type Duel, fighterAt } from "../schemas.js";
import { colourOf, glow, INK, line, type Pen, scatter, write } from "./paint.js";

const LIFE_MS = 700;
const SHAKE_MS = 220;
const MAX_BURSTS = 64;

const LOOKS = {
  enter: { colour: INK.paper, rays: 10, radius: 40, shake: 0, word: "" },
  massive: { colour: INK.gold, rays: 16, radius: 70, shake: 3, word: "" },
  hit: { colour: "#ffb38a", rays: 12, radius: 46, shake: 4, word: "" },
  block: { colour: INK.ice, rays: 7, radius: 26, shake: 1.5, word: "block" },
  parry: { colour: INK.ice, rays: 18, radius: 76, shake: 5, word: "PARRY" },
  kill: { colour: INK.red, rays: 26, radius: 110, shake: 8, word: "" },
};

type Burst = (typeof LOOKS)["hit"] & { id: number; x: number; y: number; bornMs: number };

/** The effects that are under way. Each is drawn from its age alone, so the frame rate does not matter. */
export class Sparks {
  #bursts: Burst[] = [];

  /** Starts a frame's effects, and drops those that are over or that the server says never happened. */
  follow(view: View<Duel>): void {
    for (const effect of view.effects) this.#start(effect, view);
    this.#bursts = this.#bursts.slice(-MAX_BURSTS).filter(({ id, bornMs }) => {
      const ageMs = view.timeMs - bornMs;
      return ageMs >= 0 && ageMs < LIFE_MS && !view.cancelled.some((effect) => effect.id === id);
    });
  }

  /** How far the stage is jolted. */
  shake(timeMs: number): [number, number] {
    const size = Math.max(0, ...this.#bursts.map(({ shake, bornMs }) => shake * (1 - (timeMs - bornMs) / SHAKE_MS)));
    return [size * Math.sin(timeMs / 11), 0.6 * size * Math.cos(timeMs / 7)];
  }

  draw(pen: Pen, timeMs: number): void {
    for (const { id, x, y, bornMs, colour, rays, radius, word } of this.#bursts) {
      const age = (timeMs - bornMs) / LIFE_MS;
      const left = Math.max(0, 1 - age * 1.7);
      const spread = 1 - left * left * left;
      pen.globalAlpha = left;
      glow(pen, `${colour}cc`, x, y, 1 + radius * 0.7 * left);
      for (let ray = 0; ray < rays; ray++) {
        const angle = (2 * Math.PI * (ray + scatter(id + ray))) / rays;
        const far = radius * (0.5 + 0.6 * scatter(id * 3 + ray)) * (0.2 + spread);
        const near = far * (1 - 0.45 * left);
        const [dx, dy, sunk] = [Math.cos(angle), Math.sin(angle), y + 50 * age * age];
        line(pen, colour, 1 + 1.5 * left, x + dx * near, sunk + dy * near, x + dx * far, sunk + dy * far);
      }
      pen.globalAlpha = Math.min(1, 3 * (1 - age));
      if (word !== "") write(pen, word, x, y - 72 - 22 * age, { size: 16, colour });
    }
    pen.globalAlpha = 1;
  }

  #start(effect: Effect<Duel>, { state, self, timeMs }: View<Duel>): void {
    const seats = "defender" in effect.data ? [effect.data.defender, effect.data.attacker] : [effect.seat];
    const fighter = fighterAt(state, seats[0] ?? -1);
    if (fighter === undefined) return;
    const burst = { ...LOOKS[effect.name], id: effect.id, x: fighter.x, y: -fighter.y - 32, bornMs: timeMs };
    if (effect.name === "hit") burst.word = `−${effect.data.damage}`;
    if (effect.name === "kill" || effect.name === "enter") burst.colour = colourOf(fighter.seat);
    if (effect.name === "block" || effect.name === "parry") burst.x += 18 * fighter.facing;
    // In a crowd, the blows of others would never let the screen rest.
    if (self === undefined ? state.players.length > 4 : !seats.includes(self.seat)) burst.shake = 0;
    this.#bursts.push(burst);
  }
}
