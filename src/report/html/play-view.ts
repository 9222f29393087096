import type { BalanceReport } from "../../lab/results/balance-report.js";
import { EXISTING_MODE, type Report } from "../../lab/results/check-report.js";
import { totalsOf } from "../../lab/results/seat-health.js";
import { tellingPatterns } from "../../lab/results/telling-patterns.js";
import { counted, figure } from "../../text/figures.js";
import { labeller } from "../terminal/format-balance.js";
import { mean, pooledMean } from "../terminal/health.js";
import type { CellView, PlayView } from "./data.js";
import type { Trimmer } from "./limits.js";

const MAX_UNMET_NAMED = 12;

const mostFirst = (counts: Iterable<[string, number]>): [string, number][] => [...counts].sort((a, b) => b[1] - a[1]);

const hasPeers = (mode: string): boolean => mode !== "server" && mode !== EXISTING_MODE;

function labelsOf(report: Report | BalanceReport): string[] {
  if ("kind" in report) return report.cells.map(labeller(report.cells));
  const isServer = report.cells.every(({ mode }) => !hasPeers(mode));
  return report.cells.map(({ mode, network }) => (isServer ? network : `${network}, ${mode}`));
}

/** What happened over a whole run. `links` are parallel to its patterns. */
export function playViewOf(report: Report | BalanceReport, links: readonly (string | null)[], trim: Trimmer): PlayView {
  const isShard = report.campaign?.shard != null;
  const { inputs, corrections } = totalsOf(report.cells.flatMap((cell) => Object.values(cell.netcodeHealth)));
  if ("kind" in report) {
    const reasons = new Map<string, number>();
    for (const [reason, count] of report.cells.flatMap((cell) => Object.entries(cell.failures)))
      reasons.set(reason, (reasons.get(reason) ?? 0) + count);
    const failures = trim.first(mostFirst(reasons), "names", "reasons for not qualifying");
    return { corrections, inputs, patterns: [], events: [], demands: [], isShard, failures };
  }
  const telling = new Set(tellingPatterns(report.corrections.patterns));
  const patterns = report.corrections.patterns
    .map((pattern, index) => ({ ...pattern, isTelling: telling.has(pattern), inspect: links[index] ?? null }))
    .sort((a, b) => Number(b.isTelling) - Number(a.isTelling));
  return {
    corrections,
    inputs,
    patterns: trim.first(patterns, "patterns", "patterns of corrections").sort((a, b) => b.count - a.count),
    events: trim.first(mostFirst(Object.entries(report.events)), "names", "kinds of event"),
    demands: trim.first(demandsOf(report), "names", "entries of mustHappen"),
    isShard,
    failures: [],
  };
}

function demandsOf(report: Report): PlayView["demands"] {
  const labels = labelsOf(report);
  const demands = new Map<string, PlayView["demands"][number]>();
  for (const [index, cell] of report.cells.entries()) {
    for (const { event, matchesPct, matches, met } of cell.mustHappen) {
      const demand = demands.get(`${matchesPct} ${event}`) ?? { event, matchesPct, matches: 0, unmet: [] };
      demands.set(`${matchesPct} ${event}`, demand);
      demand.matches += matches;
      if (met || demand.unmet.length > MAX_UNMET_NAMED) continue;
      const place = `${labels[index]} (${figure(matches)} of ${figure(cell.matches)})`;
      demand.unmet.push(demand.unmet.length === MAX_UNMET_NAMED ? "more" : place);
    }
  }
  return [...demands.values()];
}

/** The netcode health of each cell. */
export function cellViewsOf(report: Report | BalanceReport, trim: Trimmer): CellView[] {
  const { closeUps, detailedCells, seats: mostSeats } = trim.limits;
  const labels = labelsOf(report);
  const cells = trim.first<(typeof report.cells)[number]>(report.cells, "cells", "cells");
  const after = (count: number): string => `after the first ${counted(count, "cell")}`;
  return cells.map((cell, index) => {
    const seats = Object.values(cell.netcodeHealth);
    const shown = index < detailedCells ? seats.slice(0, mostSeats) : [];
    const closeUp = index < closeUps ? (cell.closeUp ?? null) : null;
    if (index >= closeUps && cell.closeUp)
      trim.notes.add(`Correction sizes and bandwidth by field, ${after(closeUps)}.`);
    if (index >= detailedCells) trim.notes.add(`Each seat's own figures, ${after(detailedCells)}.`);
    else if (seats.length > mostSeats) trim.notes.add(`The seats of a cell after its first ${mostSeats}.`);
    return {
      label: labels[index] as string,
      matches: "attempts" in cell ? cell.attempts : cell.matches - (cell.wide?.matches ?? 0),
      hasWide: !("attempts" in cell) && (cell.wide?.matches ?? 0) > 0,
      players: seats.length,
      hasPeers: hasPeers(cell.mode),
      means: {
        rttMs: pooledMean(seats.map((seat) => seat.rttMs)),
        missedTickPct: mean(seats.map((seat) => seat.missedTickPct)),
        correctionsPerMin: mean(seats.map((seat) => seat.correctionsPerMin)),
        tickSkewMs: pooledMean(seats.map((seat) => seat.tickSkewMs)),
        inputDelayMs: pooledMean(seats.map((seat) => seat.inputDelayMs)),
        up: mean(seats.map((seat) => seat.bytesPerSec.up)),
        down: mean(seats.map((seat) => seat.bytesPerSec.down)),
        limitedPct: mean(seats.map((seat) => seat.limitedPct ?? null)),
      },
      seats: shown.map((health, seat) => ({
        ...health,
        profile: "profiles" in cell ? (cell.profiles[seat] ?? null) : null,
      })),
      closeUp: closeUp && { ...closeUp, seats: closeUp.seats.slice(0, mostSeats) },
      anomalies: cell.anomalies,
      isolation: cell.isolation,
      barren: cell.barren,
    };
  });
}
