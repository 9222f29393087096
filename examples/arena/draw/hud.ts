import type { View } from "tickproof";
import type { Arena, SeenPlayer } from "../schemas.js";
import { BODY, ROCKET, TICK_RATE } from "../tuning.js";
import type { Flashes } from "./flashes.js";
import { COLOURS, colourOf, nameOf, type Pen, write } from "./paint.js";

const LEADERS = 5;
const KILLS_SHOWN = 4;
const MARGIN = 12;
const ROW = 19;
const SCORES_WIDTH = 170;
/** The corner that a spectator's scores take up. */
export const SCORES = { right: SCORES_WIDTH + 2 * MARGIN, bottom: ROW * (LEADERS + 1) + 10 + 2 * MARGIN };

/** Draws in a space of `width` by `height`, in which text of 13 is easy to read. */
export function drawHud(pen: Pen, view: View<Arena>, kills: Flashes["kills"], width: number, height: number): void {
  const { state, self, outcome } = view;
  drawScores(pen, view, MARGIN);
  for (const [row, { attacker, victim, weapon }] of kills.slice(-KILLS_SHOWN).entries()) {
    const text = `${nameOf(state, attacker)} ${weapon === "rifle" ? "shot" : "blew up"} ${nameOf(state, victim)}`;
    const colour = attacker === self?.seat ? COLOURS.self : victim === self?.seat ? COLOURS.harm : COLOURS.faint;
    write(pen, text, width - MARGIN, MARGIN + ROW * (row + 0.5), 12, colour, "right");
  }
  if (self !== undefined) drawGauges(pen, self, width / 2 - 110, height - MARGIN - 40);

  let banner = "";
  if (outcome !== undefined) banner = `${nameOf(state, outcome.winner)} wins`;
  else if (self?.hp === 0) banner = `Back in ${Math.ceil(self.downTicks / TICK_RATE)}`;
  else if (self === undefined && state.players.length === 0) banner = "The fog hides the players";
  write(pen, banner, width / 2, 0.36 * height, 24, COLOURS.text, "center");
}

/** The leaders, and this player wherever they stand. */
function drawScores(pen: Pen, { state, self, settings }: View<Arena>, left: number): void {
  const rows = [...state.world.scores]
    .sort((a, b) => b.kills - a.kills || a.deaths - b.deaths)
    .map((score, index) => ({ ...score, rank: index + 1 }))
    .filter(({ rank, who }) => rank <= LEADERS || who === self?.seat);
  drawPanel(pen, left, MARGIN, SCORES_WIDTH, ROW * (rows.length + 1) + 10);
  const title = `${state.world.scores.length} players · first to ${settings.killLimit}`;
  write(pen, title, left + 10, MARGIN + 15, 11, COLOURS.faint, "left");
  for (const [row, { rank, who, kills }] of rows.entries()) {
    const y = MARGIN + 15 + ROW * (row + 1);
    write(pen, `${rank}`, left + 24, y, 12, COLOURS.faint, "right");
    write(pen, nameOf(state, who), left + 32, y, 13, colourOf(who, self?.seat), "left");
    write(pen, `${kills}`, left + 160, y, 13, COLOURS.text, "right");
  }
}

/** Health, and under it a bar for each rocket, which fills as it reloads. */
function drawGauges(pen: Pen, { hp, rockets, reloadTicks }: SeenPlayer, left: number, top: number): void {
  const bar = (x: number, y: number, width: number, share: number, colour: string): void => {
    pen.fillStyle = COLOURS.seam;
    pen.fillRect(left + x, top + y, width, 8);
    pen.fillStyle = colour;
    pen.fillRect(left + x, top + y, width * Math.min(1, Math.max(0, share)), 8);
  };
  drawPanel(pen, left, top, 220, 40);
  write(pen, `${hp}`, left + 26, top + 21, 18, COLOURS.text, "center");
  bar(52, 9, 158, hp / BODY.hp, hp > BODY.hp / 4 ? COLOURS.self : COLOURS.harm);
  const pitch = 162 / ROCKET.carried;
  for (let slot = 0; slot < ROCKET.carried; slot++) {
    const share = rockets + reloadTicks / ROCKET.reloadTicks - slot;
    bar(52 + slot * pitch, 23, pitch - 4, share, share >= 1 ? COLOURS.fire : COLOURS.faint);
  }
}

function drawPanel(pen: Pen, x: number, y: number, width: number, height: number): void {
  pen.fillStyle = COLOURS.panel;
  pen.beginPath();
  pen.roundRect(x, y, width, height, 8);
  pen.fill();
}
