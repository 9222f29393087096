import { disc, fade, glow, INK, type Pen, polygon, type Sight, scatter } from "./paint.js";

const STARS = 70;
const PETALS = 22;
const RIDGE_STEP = 16;

/** From far to near. `drift` is the share of the player's movement by which a ridge slides. */
const RIDGES = [
  { height: 215, rough: 62, drift: 0.012, peak: "#5a3c7c", foot: "#b45f80" },
  { height: 135, rough: 44, drift: 0.03, peak: "#382a62", foot: "#77437a" },
  { height: 58, rough: 22, drift: 0.06, peak: "#211b47", foot: "#3a2858" },
] as const;

/** The evening sky and the mountains. They slide a little against `pan`, the near ones more, which gives depth. */
export function drawBackdrop(pen: Pen, sight: Sight, pan: number, timeMs: number): void {
  pen.fillStyle = fade(pen, -560, -110, "#0e1030", "#231b4f", "#4f2d6d", "#b4577b");
  pen.fillRect(sight.left, sight.top, sight.width, sight.height);

  for (let star = 0; star < STARS; star++) {
    const height = scatter(star + 100);
    pen.globalAlpha = (1 - height) * (0.65 + 0.3 * Math.sin(timeMs / 700 + star));
    const y = sight.top + height * (-250 - sight.top);
    disc(pen, INK.paper, sight.left + scatter(star) * sight.width, y, 0.6 + scatter(star + 200) * 0.7);
  }
  pen.globalAlpha = 1;

  glow(pen, "#ffc9a855", 790, -335, 150);
  disc(pen, "#ffe6c8", 790, -335, 46);
  disc(pen, "#f5d3b4", 775, -347, 9);
  disc(pen, "#f5d3b4", 806, -320, 12);
  disc(pen, "#f5d3b4", 804, -356, 5);

  for (const [layer, { height, rough, drift, peak, foot }] of RIDGES.entries()) {
    pen.save();
    pen.translate(-pan * drift, 0);
    if (layer === 2) drawPagoda(pen, 70, -50, "#2a2052");
    const from = Math.floor((sight.left + pan * drift) / RIDGE_STEP) * RIDGE_STEP;
    const to = from + sight.width + 2 * RIDGE_STEP;
    const points = [to, 8, from, 8];
    for (let x = from; x <= to; x += RIDGE_STEP) {
      const crags = 0.7 - 1.3 * Math.abs(Math.sin(x / 190 + layer * 2.1)) + 0.3 * Math.sin(x / 53 + layer);
      points.push(x, -height - rough * (crags + 0.14 * scatter(x + layer)));
    }
    polygon(pen, fade(pen, -height - rough, -height / 4, peak, foot), ...points);
    pen.restore();
  }

  for (let petal = 0; petal < PETALS; petal++) {
    const fallen = (scatter(petal + 300) + timeMs / (14_000 + 9000 * scatter(petal + 400))) % 1;
    const x = sight.left + ((scatter(petal + 500) + fallen * 0.4) % 1) * sight.width;
    const flutter = Math.sin(timeMs / 400 + petal);
    disc(pen, "#ffc2d466", x + 8 * flutter, sight.top * (1 - fallen), 2.6, 0.6 + Math.abs(flutter));
  }
}

function drawPagoda(pen: Pen, x: number, ground: number, colour: string): void {
  for (let storey = 0; storey < 5; storey++) {
    const y = ground - 34 - storey * 30;
    const half = 44 - storey * 6;
    pen.fillStyle = colour;
    pen.fillRect(x - half / 2, y, half, storey === 0 ? 70 : 26);
    polygon(pen, colour, x - half - 5, y - 6, x - half + 6, y + 2, x + half - 6, y + 2, x + half + 5, y - 6, x, y - 3);
    polygon(pen, colour, x - half + 6, y, x + half - 6, y, x, y - 17);
    pen.fillStyle = "#ffb870aa";
    pen.fillRect(x - 2.5, y + 6, 5, 7);
  }
  polygon(pen, colour, x - 2, ground - 165, x + 2, ground - 165, x, ground - 200);
}
