import type { View } from "tickproof";
import { BOOST, forwardOf, KICK_OFF_TICKS, PITCH, TEAMS, TICK_RATE } from "../pitch.js";
import type { Football, SeenCar, SeenState } from "../schemas.js";
import { box, circle, fill, INK, KIT, label, nameOf, type Pen, stroke } from "./paint.js";

const BOARD_Y = -PITCH.halfWidth - 3;

/** A car's name and fuel. The player's own car also has a ring. */
export function drawTag(pen: Pen, car: SeenCar, isOwn: boolean): void {
  const { x, y } = car;
  if (isOwn) {
    circle(pen, x, y, 2.1);
    stroke(pen, `${INK.chalk}70`, 0.12);
  }
  label(pen, nameOf(car), x, y - 3.2, 0.9, isOwn ? INK.fuel : INK.chalk);
  box(pen, x - 1.3, y - 2.6, 2.6, 0.28, 0.14);
  fill(pen, `${INK.night}a0`);
  box(pen, x - 1.3, y - 2.6, (2.6 * car.fuel) / BOOST.tank, 0.28, 0.14);
  fill(pen, INK.fuel);
}

export function drawScoreboard(pen: Pen, { world }: SeenState): void {
  box(pen, -9, BOARD_Y - 1.8, 18, 3.6, 0.9);
  fill(pen, "#141f33");
  stroke(pen, `${INK.chalk}30`, 0.1);
  for (const team of TEAMS) {
    const x = -6.5 * forwardOf(team);
    box(pen, x - 2.2, BOARD_Y - 1.5, 4.4, 3, 0.7);
    fill(pen, KIT[team]);
    label(pen, String(world.score[team]), x, BOARD_Y + 0.1, 2.3, INK.chalk);
  }
  const seconds = Math.ceil(world.clockTicks / TICK_RATE);
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  label(pen, clock, 0, BOARD_Y + 0.1, 2.1, world.overtime || seconds <= 10 ? INK.fuel : INK.chalk);
}

/** The countdown, a goal or the result. */
export function drawBanner(pen: Pen, { state: { world, players }, outcome }: View<Football>): void {
  const announce = (headline: string, colour: string, detail: string): void => {
    label(pen, headline, 0, -9.5, 5, colour);
    label(pen, detail, 0, -5.8, 1.5, INK.chalk);
  };
  if (outcome !== undefined) {
    const { winner, score } = outcome;
    const result = `${score.blue} – ${score.orange}`;
    if (winner === null) announce("DRAW", INK.chalk, result);
    else announce(`${winner.toUpperCase()} WINS`, KIT[winner], result);
  } else if (world.phase === "kickOff") {
    const count = Math.ceil((3 * world.waitTicks) / KICK_OFF_TICKS);
    announce(String(count), INK.chalk, world.overtime ? "Overtime: the next goal wins" : "");
  } else if (world.phase === "goal") {
    const scorer = players.find(({ seat }) => seat === world.lastTouch[world.scoredBy]);
    announce("GOAL!", KIT[world.scoredBy], scorer === undefined ? "" : nameOf(scorer));
  }
}
