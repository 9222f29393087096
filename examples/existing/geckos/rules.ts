// Karts race through four gates. The server and the clients share this file.

export const TICK_MS = 1000 / 60;
export const GATES = [
  { x: 200, y: 0 },
  { x: 200, y: 150 },
  { x: 0, y: 150 },
  { x: 0, y: 0 },
] as const;
const GATE_RADIUS = 40;
const TURN = 0.09;
const THRUST = 0.2;
const GRIP = 0.95;

/** The controls of one tick. `steer` is -1, 0 or 1. */
export interface Input {
  readonly seq: number;
  readonly steer: number;
  readonly throttle: boolean;
}

export class Kart {
  x = 0;
  y = 0;
  heading = 0;
  speed = 0;
  gatesPassed = 0;

  get nextGate(): { readonly x: number; readonly y: number } {
    return GATES[this.gatesPassed % GATES.length] ?? GATES[0];
  }

  /** Drives for one tick. */
  step(input: Input): void {
    this.heading += Math.sign(input.steer) * TURN;
    this.speed = (this.speed + (input.throttle ? THRUST : 0)) * GRIP;
    this.x += Math.cos(this.heading) * this.speed;
    this.y += Math.sin(this.heading) * this.speed;
    if (Math.hypot(this.nextGate.x - this.x, this.nextGate.y - this.y) < GATE_RADIUS) this.gatesPassed++;
  }
}

/** What the server tells every client. By channel id, it has each kart and the last input that the kart includes. */
export interface Snapshot {
  readonly tick: number;
  readonly drivers: Record<string, { readonly kart: Omit<Kart, "step" | "nextGate">; readonly ack: number }>;
}
