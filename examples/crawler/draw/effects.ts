import type { Effect, View } from "tickproof";
import { type Point, rayLength, type Tiles } from "../grid.js";
import { type Crawler, heroAt } from "../schemas.js";
import { AMMO_OF, ARMS, MINE, POUCH } from "../tuning.js";
import { HIDE } from "./creatures.js";
import { dot, halo, INK, LOOT_INK, label, noise, type Pen, ring, stroke, TURN } from "./ink.js";

/** Something that is drawn for a while. `age` runs from 0 to 1. */
interface Flourish {
  readonly id: number;
  readonly startMs: number;
  readonly lastsMs: number;
  readonly draw: (pen: Pen, age: number) => void;
}

const MAX_FLOURISHES = 160;
const JOLT_MS = 260;
const NEWS_MS = 2600;

/** Turns the view's effects into trails, sparks, numbers and news. */
export class Effects {
  #live: Flourish[] = [];
  #id = 0;
  #nowMs = 0;
  #joltMs = Number.NEGATIVE_INFINITY;
  #news = { text: "", atMs: Number.NEGATIVE_INFINITY };

  /** From 1 just after this machine's player was hurt, down to 0. */
  get jolt(): number {
    return Math.max(0, 1 - (this.#nowMs - this.#joltMs) / JOLT_MS);
  }

  /** What the whole party should know, for a short while. */
  get news(): string {
    return this.#nowMs - this.#news.atMs < NEWS_MS ? this.#news.text : "";
  }

  /** Takes in one frame's effects. */
  update(view: View<Crawler>, tiles: Tiles): void {
    this.#nowMs = view.timeMs;
    const isOver = ({ id, startMs, lastsMs }: Flourish): boolean =>
      view.timeMs - startMs >= lastsMs || view.cancelled.some((effect) => effect.id === id);
    this.#live = this.#live.filter((flourish) => !isOver(flourish)).slice(-MAX_FLOURISHES);
    for (const effect of view.effects) {
      this.#id = effect.id;
      this.#start(effect, view, tiles);
    }
  }

  /** Draws them, in the level's coordinates. */
  draw(pen: Pen): void {
    for (const { startMs, lastsMs, draw } of this.#live) {
      const age = Math.max(0, this.#nowMs - startMs) / lastsMs;
      pen.globalAlpha = 1 - age * age;
      draw(pen, age);
    }
    pen.globalAlpha = 1;
  }

  #start({ name, data }: Effect<Crawler>, { state, self }: View<Crawler>, tiles: Tiles): void {
    if (name === "shot") this.#trail({ ...data }, tiles);
    else if (name === "hit") {
      this.#burst(data, INK.bone, 5, 0.6);
      this.#float(data, String(data.damage), INK.bone);
    } else if (name === "kill") this.#burst(data, HIDE[data.kind], data.elite ? 30 : 14, data.elite ? 2 : 1.2);
    else if (name === "aggro") this.#float(data, "!", INK.blood);
    else if (name === "damage") {
      if (data.victim === self?.seat) this.#joltMs = this.#nowMs;
      this.#float(heroAt(state.players, data.victim), `−${data.amount}`, INK.blood);
    } else if (name === "healing") this.#float(heroAt(state.players, data.who), `+${data.amount}`, INK.safe);
    else if (name === "lootCollected" && data.kind !== "medkit") {
      this.#float(data, `+${data.kind === "gold" ? 1 : POUCH[data.kind].box} ${data.kind}`, LOOT_INK[data.kind]);
    } else if (name === "mineTriggered") this.#blast({ ...data });
    else if (name === "mineDisarmed") this.#float(data, "disarmed", INK.safe);
    else if (name === "secretFound") {
      this.#burst(data, INK.dim, 24, 1.5);
      this.#tell("A secret!");
    } else if (name === "exitOpened") this.#tell("The warden is dead. The stairs are open");
    else if (name === "levelStart") this.#tell(`Depth ${data.depth}`);
  }

  #add(lastsMs: number, draw: Flourish["draw"]): void {
    this.#live.push({ id: this.#id, startMs: this.#nowMs, lastsMs, draw });
  }

  #tell(text: string): void {
    this.#news = { text, atMs: this.#nowMs };
  }

  #float(at: Point | undefined, text: string, ink: string): void {
    if (at === undefined) return;
    const x = at.x + 0.6 * (noise(this.#id) - 0.5);
    const y = at.y - 0.5;
    this.#add(750, (pen, age) => label(pen, text, x, y - 0.8 * age, 0.36, ink));
  }

  #burst({ x, y }: Point, ink: string, count: number, radius: number): void {
    const seed = 64 * this.#id;
    this.#add(420, (pen, age) => {
      for (let spark = 0; spark < count; spark++) {
        const angle = TURN * noise(seed + spark);
        const gone = radius * Math.sqrt(age) * (0.3 + 0.7 * noise(seed - spark));
        dot(pen, ink, x + gone * Math.cos(angle), y + gone * Math.sin(angle), 0.1 * (1.2 - age));
      }
    });
  }

  #blast(at: Point): void {
    this.#add(450, (pen, age) => {
      halo(pen, "#ffb347ff", at.x, at.y, MINE.blast * (1 + age / 2));
      ring(pen, INK.bone, at.x, at.y, MINE.blast * Math.sqrt(age), 0.12);
    });
    this.#burst(at, "#ff7a2f", 26, MINE.blast * 1.3);
  }

  #trail(shot: Extract<Effect<Crawler>, { name: "shot" }>["data"], tiles: Tiles): void {
    const { x, y, aim, weapon } = shot;
    const { range, spread } = ARMS[weapon];
    const pellets = weapon === "shotgun" ? [-1, -0.5, 0, 0.5, 1] : [0];
    const ink = weapon === "knife" ? INK.bone : LOOT_INK[AMMO_OF[weapon]];
    this.#add(weapon === "rail" ? 320 : 130, (pen, age) => {
      halo(pen, `${ink}b0`, x + 0.7 * Math.cos(aim), y + 0.7 * Math.sin(aim), 0.6);
      pen.beginPath();
      if (weapon === "knife") pen.arc(x, y, range * 0.75, aim - 0.7, aim - 0.2 + age);
      else {
        for (const pellet of pellets) {
          const [ux, uy] = [Math.cos(aim + pellet * spread), Math.sin(aim + pellet * spread)];
          const end = rayLength(tiles, shot, ux, uy, range);
          const start = Math.min(end, 0.7 + (weapon === "rail" ? 0 : age * end));
          pen.moveTo(x + ux * start, y + uy * start);
          pen.lineTo(x + ux * end, y + uy * end);
        }
      }
      stroke(pen, ink, weapon === "rail" || weapon === "knife" ? 0.18 * (1 - age) : 0.05);
    });
  }
}
