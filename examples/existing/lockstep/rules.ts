// Two sides kick one ball. Every browser runs these rules on the same inputs, in whole numbers.

export const TICK_MS = 1000 / 60;
const WIDTH = 400;
const HEIGHT = 200;
const RUN_SPEED = 3;
const KICK_SPEED = 9;
const REACH = 12;

export interface Point {
  x: number;
  y: number;
}

/** The keys of one tick. `dx` and `dy` are -1, 0 or 1. */
export interface Input {
  readonly dx: number;
  readonly dy: number;
  readonly kick: boolean;
}

/** Players with an even index play to the right, and the others to the left. */
export interface Pitch {
  readonly players: Point[];
  ball: Point & { vx: number };
  readonly goals: [right: number, left: number];
}

const kickOff = (): Pitch["ball"] => ({ x: WIDTH / 2, y: HEIGHT / 2, vx: 0 });

export function newPitch(players: number): Pitch {
  const placeOf = (index: number): Point => ({ x: index % 2 === 0 ? 100 : 300, y: 40 + 40 * (index >> 1) });
  return { players: Array.from({ length: players }, (_, index) => placeOf(index)), ball: kickOff(), goals: [0, 0] };
}

/** Plays one tick, in place. Of two kicks in one tick, the later in `inputs` counts. Returns what happened. */
export function advance(pitch: Pitch, inputs: Iterable<[index: number, input: Input]>): ("kick" | "goal")[] {
  const { ball } = pitch;
  const events: ("kick" | "goal")[] = [];
  for (const [index, { dx, dy, kick }] of inputs) {
    const player = pitch.players[index] as Point;
    player.x = Math.max(0, Math.min(WIDTH, player.x + Math.sign(dx) * RUN_SPEED));
    player.y = Math.max(0, Math.min(HEIGHT, player.y + Math.sign(dy) * RUN_SPEED));
    if (!kick || Math.abs(player.x - ball.x) > REACH || Math.abs(player.y - ball.y) > REACH) continue;
    ball.vx = index % 2 === 0 ? KICK_SPEED : -KICK_SPEED;
    events.push("kick");
  }
  ball.x += ball.vx;
  ball.vx -= Math.sign(ball.vx);
  if (ball.x < 0 || ball.x > WIDTH) {
    pitch.goals[ball.x > WIDTH ? 0 : 1]++;
    pitch.ball = kickOff();
    events.push("goal");
  }
  return events;
}
