import type { Renderer, View } from "tickproof";
import { type Chart, createChart, updateChart } from "./draw/chart.js";
import { drawEnemies, drawHero } from "./draw/creatures.js";
import { drawDungeon } from "./draw/dungeon.js";
import { Effects } from "./draw/effects.js";
import { drawHud, HUD_SIZE } from "./draw/hud.js";
import { block, INK, ring } from "./draw/ink.js";
import { lens } from "./draw/lens.js";
import { drawBolts, drawThings } from "./draw/things.js";
import { HEIGHT, type Point, RADIUS, WIDTH } from "./grid.js";
import { levelAt } from "./level.js";
import type { Crawler } from "./schemas.js";

/** How many tiles the canvas's shorter side shows at least. */
const SPAN = 16;
const SHAKE = 0.14;

/** Keeps this machine's player in the middle of the canvas, whatever its size, and the whole party for a spectator. */
export const renderer: Renderer<Crawler> = (canvas) => {
  const pen = canvas.getContext("2d");
  if (pen === null) throw new Error("The crawler needs a canvas that has a 2D context.");
  const effects = new Effects();
  let chart: Chart | undefined;

  return (view) => {
    const { state, self, ghost, timeMs } = view;
    const { width, height } = canvas;
    const level = levelAt(state.world.seed, state.world.depth);
    if (chart?.level !== level) chart = createChart(level);
    updateChart(chart, state);
    effects.update(view, chart.tiles);
    if (width === 0 || height === 0) return;
    lens.aspect = width / height;

    const focus = focusOf(view, level.start);
    const scale = Math.min(width / focus.across, height / focus.down);
    const left = focus.x - width / scale / 2 + SHAKE * effects.jolt * Math.sin(timeMs / 11);
    const top = focus.y - height / scale / 2 + SHAKE * effects.jolt * Math.cos(timeMs / 13);
    const inView = {
      left: Math.max(0, Math.floor(left)),
      top: Math.max(0, Math.floor(top)),
      right: Math.min(WIDTH, left + width / scale),
      bottom: Math.min(HEIGHT, top + height / scale),
    };

    pen.resetTransform();
    block(pen, INK.night, 0, 0, width, height);
    pen.setTransform(scale, 0, 0, scale, -left * scale, -top * scale);
    pen.lineJoin = pen.lineCap = "round";
    drawDungeon(pen, chart, state, inView, timeMs);
    drawThings(pen, chart, state, timeMs);
    drawEnemies(pen, chart, state, timeMs);
    for (const hero of state.players) if (hero.seat !== self?.seat) drawHero(pen, hero, false);
    if (self !== undefined) drawHero(pen, self, true);
    if (ghost !== undefined) ring(pen, "#ffffffa0", ghost.x, ghost.y, RADIUS + 0.1, 0.05);
    drawBolts(pen, state);
    effects.draw(pen);

    const zoom = Math.min(width / HUD_SIZE.width, height / HUD_SIZE.height);
    const page = { width: width / zoom, height: height / zoom };
    pen.setTransform(zoom, 0, 0, zoom, 0, 0);
    if (effects.jolt > 0) block(pen, `rgb(255 30 40 / ${0.16 * effects.jolt})`, 0, 0, page.width, page.height);
    drawHud(pen, view, chart, page, effects.news);
  };
};

/** The middle of what to show, and how many tiles that takes each way. */
function focusOf({ self, state }: View<Crawler>, otherwise: Point): Point & { across: number; down: number } {
  const followed: readonly Point[] = self ? [self] : state.players.length > 0 ? state.players : [otherwise];
  const [xs, ys] = [followed.map(({ x }) => x), followed.map(({ y }) => y)];
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  return { x: (left + right) / 2, y: (top + bottom) / 2, across: SPAN + right - left, down: SPAN + bottom - top };
}
