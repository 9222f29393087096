import { type ChartedFigure, type ChartSample, WINDOW_MS } from "./history.js";

/** The size of a chart, in the units of its paths. */
export const PLOT = { width: 240, height: 30 } as const;
/** A line is broken where samples are further apart than this, as they are in a tab that was hidden. */
const MAX_GAP_MS = 1500;

/** A series as SVG paths. */
export interface Plot {
  readonly line: string;
  /** Between the line and zero. */
  readonly area: string;
  /** The value at the upper edge. */
  readonly top: number;
}

/** How a chart is scaled. */
export interface PlotScale {
  /** The least value of the upper edge, so that noise does not fill the chart. */
  readonly least: number;
  /** Whether zero is in the middle. */
  readonly signed?: boolean;
}

/** The first of 1, 2, 5, 10, 20 and so on that is at least `value`. */
export function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}

function xOf(atMs: number, nowMs: number): number {
  return Math.round(10 * PLOT.width * (1 - (nowMs - atMs) / WINDOW_MS)) / 10;
}

/** Draws one metric, with the present at the right edge and a gap wherever there was no data. */
export function plot(
  samples: readonly ChartSample[],
  metric: ChartedFigure,
  { least, signed }: PlotScale,
  nowMs: number,
): Plot {
  const top = roundUp(Math.max(least, ...samples.map((sample) => Math.abs(sample[metric] ?? 0))));
  const zeroY = signed ? PLOT.height / 2 : PLOT.height;
  const runs: [x: number, y: number][][] = [];
  let lastAtMs = Number.NEGATIVE_INFINITY;
  for (const { atMs, [metric]: value } of samples) {
    if (value !== null && atMs - lastAtMs > MAX_GAP_MS) runs.push([]);
    if (value !== null) runs.at(-1)?.push([xOf(atMs, nowMs), Math.round(10 * zeroY * (1 - value / top)) / 10]);
    lastAtMs = value === null ? Number.NEGATIVE_INFINITY : atMs;
  }
  return {
    top,
    line: runs.map((run) => `M${run.join("L")}h0`).join(""),
    area: runs.map((run) => `M${run[0]?.[0]},${zeroY}L${run.join("L")}V${zeroY}Z`).join(""),
  };
}

/** A path of upright strokes, one at each of these times, from `fromY` to the lower edge. */
export function strokes(timesMs: readonly number[], nowMs: number, fromY = 0): string {
  const shown = timesMs.filter((atMs) => nowMs - atMs <= WINDOW_MS);
  return shown.map((atMs) => `M${xOf(atMs, nowMs)},${fromY}V${PLOT.height}`).join("");
}
