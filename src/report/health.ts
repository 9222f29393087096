import type { SummaryFigures } from "../kit/summary.js";
import type { Cell } from "../lab/report.js";
import type { Screen } from "./screen.js";
import { figure, rate } from "./text.js";

const HEADINGS = [
  ["", "rtt ms", "rtt ms", "missed", "corrections", "skew ms", "up", "down"],
  ["network", "mean", "p95", "ticks %", "a minute", "mean", "B/s", "B/s"],
];

/** One row for each cell, since unlike conditions are never pooled. */
export function showHealth(screen: Screen, cells: readonly Cell[]): void {
  if (cells.length === 0) return;
  screen.section("Netcode health", "for each player; p95 is the worst seat's");
  screen.table(HEADINGS, cells.map(rowOf));
}

function rowOf(cell: Cell): string[] {
  const seats = Object.values(cell.netcodeHealth);
  const p95s = seats.map((seat) => seat.rttMs.p95).filter((value) => value !== null);
  return [
    cell.network,
    figure(pooledMean(seats.map((seat) => seat.rttMs))),
    figure(p95s.length === 0 ? null : Math.max(...p95s)),
    rate(mean(seats.map((seat) => seat.missedTickPct)), 2),
    rate(mean(seats.map((seat) => seat.correctionsPerMin)), 1),
    figure(pooledMean(seats.map((seat) => seat.tickSkewMs)), 1),
    figure(mean(seats.map((seat) => seat.bytesPerSec.up))),
    figure(mean(seats.map((seat) => seat.bytesPerSec.down))),
  ];
}

function mean(values: readonly (number | null)[]): number | null {
  return pooledMean(values.map((value) => ({ mean: value, samples: 1 })));
}

function pooledMean(summaries: readonly Pick<SummaryFigures, "mean" | "samples">[]): number | null {
  let sum = 0;
  let count = 0;
  for (const summary of summaries) {
    if (summary.mean === null) continue;
    sum += summary.mean * summary.samples;
    count += summary.samples;
  }
  return count === 0 ? null : sum / count;
}
