import type { Renderer } from "tickproof";
import { type game, isDashing, RADIUS, SIZE } from "./game.js";

const MARGIN = 1.5;
const colourOf = (seat: number): string => `hsl(${200 + 135 * seat} 80% 62%)`;

/** Draws the field in the middle of the canvas, whatever its size. */
export const renderer: Renderer<typeof game> = (canvas) => {
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  const disc = (x: number, y: number, radius: number, colour: string): void => {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  };

  return ({ state, self, outcome }) => {
    const scale = Math.min(canvas.width, canvas.height) / (SIZE + 2 * MARGIN);
    const [left, top] = [(canvas.width - scale * SIZE) / 2, (canvas.height - scale * SIZE) / 2];
    const label = (text: string, x: number, y: number, size: number, colour: string): void => {
      pen.font = `bold ${size * scale}px system-ui, sans-serif`;
      pen.fillStyle = colour;
      pen.textAlign = "center";
      pen.textBaseline = "middle";
      pen.fillText(text, left + x * scale, top + y * scale);
    };
    pen.fillStyle = "#10131c";
    pen.fillRect(0, 0, canvas.width, canvas.height);

    pen.setTransform(scale, 0, 0, scale, left, top);
    pen.fillStyle = "#1d2333";
    pen.fillRect(-RADIUS, -RADIUS, SIZE + 2 * RADIUS, SIZE + 2 * RADIUS);
    for (const { x, y } of state.world.coins) disc(x, y, 0.7 * RADIUS, "#ffd23f");
    for (const player of state.players) {
      if (player.seat === self?.seat) disc(player.x, player.y, 1.2 * RADIUS, "white");
      disc(
        player.x,
        player.y,
        isDashing(player) ? 1.3 * RADIUS : RADIUS,
        player.stunTicks > 0 ? "gray" : colourOf(player.seat),
      );
    }
    pen.resetTransform();

    for (const { seat, x, y, coins } of state.players) {
      label(String(coins), x, y, 0.7, "#10131c");
      if (seat === outcome?.winner) label("Winner", x, y - 2 * RADIUS, 0.6, colourOf(seat));
    }
    if (outcome === undefined || self === undefined) return;
    label(outcome.winner === self.seat ? "You win" : "You lose", SIZE / 2, SIZE / 2, 2, "white");
  };
};
