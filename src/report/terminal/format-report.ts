import { join } from "node:path";
import {
  type Cell,
  EXISTING_MODE,
  hadNoTraffic,
  type InputFigures,
  isOfExisting,
  type Report,
} from "../../lab/results/check-report.js";
import { commaSeparated, counted, duration, figure } from "../../text/figures.js";
import { showAllowed } from "./allowed.js";
import { showAnomalies } from "./anomalies.js";
import { campaignDoubt, campaignRemark, showBarren } from "./campaign.js";
import { showCorrections } from "./corrections.js";
import { describeNoTraffic, showFinding, showUnmet } from "./findings.js";
import { showDroppedTicks, showHealth } from "./health.js";
import { showNotReached } from "./not-reached.js";
import { type FormatOptions, Screen, verdictLabel } from "./screen.js";

const LIVE_WORDS = {
  websocket: "over WebSocket",
  datagrams: "over WebRTC",
  browser: "in Chromium over WebRTC",
} as const;
const CONFIDENCE_PCT = 95;
const MAX_EVENTS_SHOWN = 16;

/** A report as a terminal shows it. */
export function formatReport(report: Report, options: FormatOptions = {}): string {
  const screen = new Screen(options);
  const verdict = verdictLabel(report.verdict);
  screen.wrap(scopeOf(report), verdict);
  screen.wrap(speedOf(report) + campaignRemark(report.campaign), {
    label: " ".repeat(verdict.label.length),
    style: "dim",
  });
  for (const finding of report.findings) showFinding(screen, finding, report.matches);
  showAllowed(screen, report.allowed);
  const cells = report.cells.map((cell) => ({ ...cell, label: labelOf(cell) }));
  const noTraffic = report.verdict === "invalid" ? describeNoTraffic(report.cells) : undefined;
  if (noTraffic !== undefined) {
    screen.section("No traffic", "the game was not exercised", "yellow");
    screen.wrap(noTraffic, { label: "  " });
  }
  showBarren(
    screen,
    cells.filter((cell) => noTraffic === undefined || !hadNoTraffic(cell)),
  );
  if (!report.campaign?.shard) showUnmet(screen, report.cells);
  showCorrections(screen, report.corrections);
  showCounts(screen, report);
  showHealth(screen, report.cells);
  showDroppedTicks(screen, report.droppedTicks);
  showAnomalies(screen, cells);
  if (report.notReached !== undefined) showNotReached(screen, report.notReached, report.matches);
  screen.blank();
  // The verdict comes again, since findings can push the first line off the screen.
  screen.wrap(conclusionOf(report), verdict);
  if (report.out !== null)
    screen.line(join(report.out, "report.json"), { label: "Report: ", labelStyle: "dim", style: "dim" });
  return screen.toString();
}

function labelOf({ mode, network }: Cell): string {
  return mode === EXISTING_MODE ? network : `${mode} on ${network}`;
}

/** The events and the inputs. An existing game has them only if it tells its probe of them. */
function showCounts(screen: Screen, report: Report): void {
  const { events, inputs } = report;
  const hasEvents = !isOfExisting(report) || Object.keys(events).length > 0;
  if (hasEvents || inputs.sent !== null) screen.blank();
  if (hasEvents) screen.wrap(commaSeparated(eventsOf(events)), { label: "Events  ", labelStyle: "bold" });
  if (inputs.sent !== null) screen.wrap(ledgerOf(inputs), { label: "Inputs  ", labelStyle: "bold" });
}

export function scopeOf({ game, matches, cells, seed }: Report): string {
  const usual = [...new Set(cells.map((cell) => cell.players))];
  const most = Math.max(...cells.map((cell) => cell.wide?.mostPlayers ?? 0));
  const players =
    most > Math.max(...usual)
      ? `${Math.min(...usual)} to ${counted(most, "player")}`
      : usual.map((count) => counted(count, "player")).join(" or ");
  const names = new Set(cells.map((cell) => cell.network));
  const modes = [...new Set(cells.map((cell) => cell.mode))].join(", ");
  const where = names.size === 1 ? cells[0]?.network : counted(names.size, "network");
  const networks = ["server", EXISTING_MODE, ""].includes(modes) ? where : `${where} in ${modes}`;
  return `${game}: ${counted(matches, "match", "matches")} of ${players} on ${networks}, seed ${seed}`;
}

export function speedOf({ simulatedSec, wallSec, live, signalledLinks }: Report): string {
  const time = `${duration(simulatedSec)} of play in ${duration(wallSec)}`;
  if (live !== null) return `${time}, live ${LIVE_WORDS[live]}${signalledLinks ? ", peer to peer" : ""}`;
  const speed = simulatedSec / wallSec;
  return Number.isFinite(speed) ? `${time}, ${figure(speed, speed < 10 ? 1 : 0)} times real time` : time;
}

function eventsOf(events: Report["events"]): string[] {
  const all = Object.entries(events).sort((a, b) => b[1] - a[1]);
  const shown = all.slice(0, MAX_EVENTS_SHOWN).map(([name, count]) => `${figure(count)} ${name}`);
  if (all.length > shown.length) shown.push(`and ${counted(all.length - shown.length, "more kind")}`);
  return all.length === 0 ? ["none"] : shown;
}

function ledgerOf(inputs: InputFigures): string[] {
  if (inputs.filled === null) return [`${figure(inputs.sent)} sent`];
  const fates = (["applied", "lost", "late", "evicted"] as const).map((fate) => `${figure(inputs[fate])} ${fate},`);
  const filled = `${counted(inputs.filled, "turn")} filled`;
  return [`${figure(inputs.sent)} sent:`, ...fates, `${figure(inputs.pending)} pending;`, filled];
}

export function conclusionOf({ verdict, findings, matches, campaign, cells }: Report): string {
  const errors = findings.filter((finding) => finding.severity === "error").length;
  const warnings = findings.length - errors;
  if (verdict === "invalid" && cells.some(hadNoTraffic)) {
    const silent = cells.filter(hadNoTraffic).map(({ network }) => network);
    const where = cells.some(({ simulatedSec }) => simulatedSec > 0) ? ` on ${silent.join(", ")}` : "";
    return `There was no traffic${where}, so this run proves nothing.`;
  }
  if (verdict === "invalid")
    return campaignDoubt(campaign, cells) ?? "No error was found, but with mustHappen unmet, that proves nothing.";
  if (verdict === "fail")
    return `${counted(errors, "error")}${warnings > 0 ? ` and ${counted(warnings, "warning")}` : ""}.`;
  const aside = warnings > 0 ? ` ${counted(warnings, "warning")} above.` : "";
  return `No failures in ${counted(matches, "match", "matches")}: ${boundOf(matches)}.${aside}`;
}

/** The exact binomial bound: at any higher rate of failure, so many clean matches would be too unlikely. */
function boundOf(matches: number): string {
  const oneIn = Math.floor(1 / (1 - (1 - CONFIDENCE_PCT / 100) ** (1 / matches)));
  if (oneIn < 2) return "too few to rule out even 1 in 2; raise --matches";
  return `under 1 in ${figure(oneIn)} would fail, at ${CONFIDENCE_PCT}% confidence`;
}
