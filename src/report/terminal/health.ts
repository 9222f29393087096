import { type Cell, isOfExisting } from "../../lab/results/check-report.js";
import type { SummaryFigures } from "../../metrics/summary.js";
import { counted, figure, NO_DATA, rate } from "../../text/figures.js";
import type { Screen } from "./screen.js";

const HEADINGS = [
  ["", "rtt ms", "rtt ms", "missed", "corrections", "skew ms", "up", "down"],
  ["network", "mean", "p95", "ticks %", "a minute", "mean", "B/s", "B/s"],
];

/** Where there are peers, what a player feels is the input delay, the held inputs and the rollbacks. */
const MODE_HEADINGS = [
  ["", "rtt", "delay", "missed", "rollback", "corrections", "skew", "down"],
  ["network, mode", "ms", "ms", "ticks %", "ticks", "a minute", "ms", "B/s"],
];
const BY_PLAYER = "for each player; p95 is the worst seat's";
const QUEUE_HEADING = ["queue", "ms"];
const WEBRTC_HEADING = ["WebRTC", "rtt ms"];

/** One row for each cell, since unlike conditions are never pooled. */
export function showHealth(screen: Screen, cells: readonly Cell[]): void {
  if (cells.length === 0) return;
  if (isOfExisting({ cells })) {
    showMeasured(screen, cells);
    return;
  }
  screen.section(
    "Netcode health",
    cells.every(({ mode }) => mode === "server") ? BY_PLAYER : "the mean for each player",
  );
  if (cells.every((cell) => cell.mode === "server")) showTable(screen, HEADINGS, cells, rowOf);
  else showTable(screen, MODE_HEADINGS, [...cells].sort(byNetwork(cells)), modeRowOf);
  showLimited(screen, cells);
}

/** Lists the cells in which a link carried less than the game sent, if there are any. */
function showLimited(screen: Screen, cells: readonly Cell[]): void {
  const hasModes = cells.some(({ mode }) => mode !== "server");
  const rows = cells.flatMap(({ network, mode, netcodeHealth }) => {
    const shares = Object.values(netcodeHealth).flatMap(({ limitedPct }) => limitedPct ?? []);
    const worst = Math.max(0, ...shares);
    return worst > 0 ? [[hasModes ? `${network}, ${mode}` : network, rate(mean(shares), 1), rate(worst, 1)]] : [];
  });
  if (rows.length === 0) return;
  screen.section("Limited by bandwidth", "% of the time that packets were held back");
  screen.table([[hasModes ? "network, mode" : "network", "mean", "worst seat"]], rows);
}

/** Only the columns that have data, since what is known of an existing game depends on its config. */
function showMeasured(screen: Screen, cells: readonly Cell[]): void {
  if (cells.every(({ simulatedSec }) => simulatedSec === 0)) return;
  const waitOf = ({ netcodeHealth }: Cell): string =>
    figure(pooledMean(Object.values(netcodeHealth).flatMap((seat) => seat.queueWaitMs ?? [])), 1);
  const rows = cells.map((cell) => [...rowOf(cell), waitOf(cell)]);
  const measured = (row: string[]): string[] =>
    row.filter((_, column) => rows.some((each) => each[column] !== NO_DATA));
  screen.section("Netcode health", BY_PLAYER);
  screen.table(
    HEADINGS.map((words, line) => measured([...words, QUEUE_HEADING[line] as string])),
    rows.map(measured),
  );
}

/** Says so if the machine did not keep up with a live run. */
export function showDroppedTicks(screen: Screen, droppedTicks: number): void {
  if (droppedTicks === 0) return;
  screen.section("Overloaded", `this machine did not keep up, and dropped ${counted(droppedTicks, "tick")}`, "yellow");
  screen.wrap("The figures above are worse than the networks alone would make them. Lower --workers or --players.", {
    label: "  ",
  });
}

/** Adds a column for WebRTC's own round trip, where that was measured. */
function showTable(screen: Screen, headings: string[][], cells: readonly Cell[], row: (cell: Cell) => string[]): void {
  const rtts = (cell: Cell): SummaryFigures[] =>
    Object.values(cell.netcodeHealth).flatMap((seat) => seat.transportRttMs ?? []);
  if (cells.every((cell) => rtts(cell).length === 0)) {
    screen.table(headings, cells.map(row));
    return;
  }
  screen.table(
    headings.map((words, line) => [...words, WEBRTC_HEADING[line] as string]),
    cells.map((cell) => [...row(cell), figure(pooledMean(rtts(cell)), 1)]),
  );
  screen.wrap("WebRTC's own mean is from getStats, and leaves out the imposed network.", { label: "  ", style: "dim" });
}

/** Puts the modes of one network side by side, and keeps the networks in their order. */
function byNetwork(cells: readonly Cell[]): (a: Cell, b: Cell) => number {
  const place = ({ network }: Cell): number => cells.findIndex((cell) => cell.network === network);
  return (a, b) => place(a) - place(b);
}

function modeRowOf(cell: Cell): string[] {
  const seats = Object.values(cell.netcodeHealth);
  const [, rtt = "", , missed = "", corrections = "", skew = "", , down = ""] = rowOf(cell);
  const delay = figure(pooledMean(seats.map((seat) => seat.inputDelayMs)));
  const depth = figure(pooledMean(seats.map((seat) => seat.rollbackTicks)), 1);
  return [`${cell.network}, ${cell.mode}`, rtt, delay, missed, depth, corrections, skew, down];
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

export function mean(values: readonly (number | null)[]): number | null {
  return pooledMean(values.map((value) => ({ mean: value, samples: 1 })));
}

export function pooledMean(summaries: readonly Pick<SummaryFigures, "mean" | "samples">[]): number | null {
  let sum = 0;
  let count = 0;
  for (const summary of summaries) {
    if (summary.mean === null) continue;
    sum += summary.mean * summary.samples;
    count += summary.samples;
  }
  return count === 0 ? null : sum / count;
}
