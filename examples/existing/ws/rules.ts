// Runners race for a coin. The server and the clients share this file.
import { probe } from "tickproof/probe";

export const TICK_MS = 1000 / 60;
export const FIELD = 400;
const REACH = 16;
const ACCELERATION = 0.6;
const GRIP = 0.85;
const BOOST = 8;

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Runner extends Point {
  readonly vx: number;
  readonly vy: number;
  /** The server grants it, and the next input spends it. */
  readonly hasBoost?: boolean;
}

/** The keys of one tick. `dx` and `dy` are -1, 0 or 1. */
export interface Input {
  readonly seq: number;
  readonly dx: number;
  readonly dy: number;
}

/** What the server tells one client. `ack` is the last of its inputs that `you` includes. */
export interface Snapshot {
  readonly you: Runner;
  readonly ack: number;
  readonly others: readonly Point[];
  readonly coin: Point;
  readonly topScore: number;
}

const onField = (value: number): number => Math.max(0, Math.min(FIELD, value));

let strides = 0;

/** Returns the runner one tick later. */
export function step(runner: Runner, input: Input): Runner {
  const isTired = probe.settings.variant === "counter" && ++strides % 10 === 0;
  const push = isTired ? 0 : runner.hasBoost ? BOOST : ACCELERATION;
  const vx = (runner.vx + Math.sign(input.dx) * push) * GRIP;
  const vy = (runner.vy + Math.sign(input.dy) * push) * GRIP;
  return { x: onField(runner.x + vx), y: onField(runner.y + vy), vx, vy };
}

export function touches(runner: Runner, coin: Point): boolean {
  return Math.abs(runner.x - coin.x) < REACH && Math.abs(runner.y - coin.y) < REACH;
}
