import type { View } from "tickproof";
import { ARENA, BODY, clamp } from "../arena.js";
import { MAX_HP } from "../frames.js";
import { type Duel, fighterAt, type SeenFighter } from "../schemas.js";
import { colourOf, INK, nameOf, type Pen, polygon, type Sight, slab, write } from "./paint.js";

const MIDDLE = ARENA.width / 2;
const CARDS = { perRow: 8, maxWidth: 250, height: 36, gap: 6, margin: 14 };

/** The name and the health above a fighter, and a marker above the player's own. */
export function drawTag(pen: Pen, fighter: SeenFighter, isOwn: boolean, timeMs: number): void {
  if (fighter.action === "dead") return;
  const { x } = fighter;
  const y = -fighter.y - BODY.height - 14;
  drawHealth(pen, fighter, x - 17, y, 34, 3.5);
  write(pen, nameOf(fighter), clamp(x, 25, ARENA.width - 25), y - 8, {
    size: 11,
    colour: colourOf(fighter.seat),
    maxWidth: 90,
  });
  if (!isOwn) return;
  const tip = y - 18 + 1.5 * Math.sin(timeMs / 200);
  polygon(pen, INK.dark, x - 9, tip - 10.5, x + 9, tip - 10.5, x, tip + 2.5);
  polygon(pen, "#ffffff", x - 6, tip - 9, x + 6, tip - 9, x, tip);
}

/** A card for each fighter along the top, in seat order so that none moves, and what it takes to win. */
export function drawScores(pen: Pen, { state, self, settings }: View<Duel>, top: number, zoom: number): void {
  const { players } = state;
  const rows = Math.ceil(players.length / Math.floor(CARDS.perRow / zoom));
  const perRow = Math.ceil(players.length / rows);
  const pitch = Math.min(CARDS.maxWidth, ARENA.width / zoom / perRow);
  const width = pitch - CARDS.gap;
  const size = perRow * zoom > 5 ? 11 : 14;
  const best = Math.max(1, ...players.map(({ score }) => score));
  const rowY = (row: number): number => CARDS.margin + row * (CARDS.height + CARDS.gap);
  pen.save();
  pen.transform(zoom, 0, 0, zoom, MIDDLE * (1 - zoom), top);

  for (const [index, fighter] of players.entries()) {
    const x = MIDDLE + ((index % perRow) - perRow / 2) * pitch + CARDS.gap / 2;
    const y = rowY(Math.floor(index / perRow));
    slab(pen, `${INK.dark}bb`, x, y, width, CARDS.height, 7);
    pen.strokeStyle = fighter.seat === self?.seat ? "#ffffff" : "#ffffff22";
    pen.lineWidth = 1.2;
    pen.stroke();
    const room = width - 20 - 2 * size;
    const colour = colourOf(fighter.seat);
    write(pen, nameOf(fighter), x + 9, y + 13, { size, colour, align: "left", maxWidth: room });
    drawHealth(pen, fighter, x + 9, y + 24, room, 5);
    const points = { size: size * 1.5, colour: fighter.score === best ? INK.gold : INK.paper, maxWidth: 2 * size };
    write(pen, String(fighter.score), x + width - 5 - size, y + 19, points);
  }
  const { suddenDeath } = state.world;
  const goal = suddenDeath ? "SUDDEN DEATH" : `FIRST TO ${settings.scoreLimit}`;
  write(
    pen,
    goal,
    MIDDLE,
    rowY(rows) + 8,
    suddenDeath ? { size: 16, colour: INK.red } : { size: 11, colour: "#c9bfe8" },
  );
  pen.restore();
}

/** Who won, once someone has. */
export function drawBanner(pen: Pen, { state, self, outcome }: View<Duel>, sight: Sight): void {
  if (outcome === undefined) return;
  const winner = fighterAt(state, outcome.winner);
  const name = winner === undefined ? `Player ${outcome.winner + 1}` : nameOf(winner);
  const colour = colourOf(outcome.winner);
  slab(pen, `${INK.dark}dd`, sight.left, -380, sight.width, 120, 0);
  for (const y of [-382, -260]) slab(pen, colour, sight.left, y, sight.width, 2, 0);
  write(pen, outcome.winner === self?.seat ? "You win" : `${name} wins`, MIDDLE, -332, {
    size: 48,
    colour,
    maxWidth: ARENA.width,
  });
  write(pen, `with ${outcome.score} ${outcome.score === 1 ? "point" : "points"}`, MIDDLE, -287, {
    size: 17,
    colour: INK.paper,
  });
}

function drawHealth(pen: Pen, { hp, seat }: SeenFighter, x: number, y: number, width: number, height: number): void {
  slab(pen, "#05040f", x - 1, y - 1, width + 2, height + 2, 3);
  slab(pen, "#ffffff22", x, y, width, height);
  if (hp > 0) slab(pen, colourOf(seat), x, y, (width * hp) / MAX_HP, height);
}
