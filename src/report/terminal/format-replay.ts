import { CAUSES } from "../../explain/explanation.js";
import type { Difference, ReplayedMatch, ReplayReport } from "../../lab/results/replay-report.js";
import { describeValue } from "../../schema/describe-changes.js";
import { commaSeparated, counted, figure } from "../../text/figures.js";
import { showReplayedAnomalies } from "./anomalies.js";
import { showFinding } from "./findings.js";
import { plainLine, timeOf } from "./logs.js";
import { type FormatOptions, gapAfter, Screen, verdictLabel, widthOf } from "./screen.js";

/** The most rows of a state that are shown. `--json` has all of them. */
const MAX_STATE_ROWS = 40;
const MAX_ROW_LENGTH = 400;
/** The most lines of an existing game's log that are shown, and how many of them may follow the first finding. */
const MAX_LOG_ROWS = 500;
const LOG_ROWS_AFTER = 50;

/** A replay as a terminal shows it. */
export function formatReplay(report: ReplayReport, options: FormatOptions = {}): string {
  const screen = new Screen(options);
  const verdict = verdictLabel(report.verdict);
  const { existing } = report;
  screen.wrap(`${report.game}: replayed ${extentOf(report)}`, verdict);
  for (const note of notesOn(report)) screen.wrap(note, { label: " ".repeat(verdict.label.length) });
  if (existing !== undefined) showLog(screen, existing, report.tick);
  // The whole log is above, so a finding need not repeat its end.
  for (const finding of report.findings) showFinding(screen, { ...finding, logs: [] }, 1);
  showCorrections(screen, report);
  showReplayedAnomalies(screen, report);
  if (existing === undefined) showState(screen, report);
  screen.blank();
  screen.wrap(conclusionOf(report), verdict);
  return screen.toString();
}

/** Such as "Tick 12 is the first that differs: move left players[0].x at 3, and the recording has 2." */
export function describeDifference({ tick, rule, field, recorded, now, byHash }: Difference): string {
  if (byHash !== undefined) {
    const lead = `Tick ${tick} is the first that differs. The recording has only its hash`;
    if (byHash.later === null) return `${lead}, and no later tick that was replayed shows a field that differs.`;
    const fields = byHash.later.fields.map(
      (one) => `${one.field} is now ${valueText(one.now)}, where the recording has ${valueText(one.recorded)}`,
    );
    return `${lead}. At tick ${byHash.later.tick}, which it has in full, ${fields.join("; ")}.`;
  }
  const opening = `Tick ${tick} is the first that differs: ${rule}`;
  if (field === null) return `${opening} now fails to finish.`;
  return `${opening} now gives ${valueText(now)} for ${field}, where the recording has ${valueText(recorded)}.`;
}

const valueText = (value: unknown): string => (value === null ? "nothing" : describeValue(value));

function extentOf({ existing, firstTick, lastTick }: ReplayReport): string {
  if (existing === undefined) return `ticks ${firstTick} to ${lastTick}`;
  return `${timeOf(lastTick)} of ${counted(existing.players, "player")} on ${existing.network}, seed ${existing.seed}`;
}

/** How the replay of an existing game compares with its recording. */
export function notesOnExisting({ codeChanged, savedFor }: ReplayReport, { sameDigest }: ReplayedMatch): string[] {
  const notes =
    codeChanged === null ? [] : [`The code has ${codeChanged ? "" : "not "}changed since this was recorded.`];
  notes.push(`The packets and events ${sameDigest ? "are those of" : "differ from"} the recorded match.`);
  if (!sameDigest && codeChanged === false)
    notes.push("A file that the game reads, or the version of tickproof or Node, may have changed.");
  if (!sameDigest && !savedFor?.showsNow)
    notes.push("A match that goes differently can miss a fault that is still there, so run tickproof check too.");
  return notes;
}

/** What the machines printed. Of a long log it shows the lines that lead up to `focusMs`. */
function showLog(screen: Screen, { log, droppedLines }: ReplayedMatch, focusMs: number): void {
  if (log.length === 0) return;
  const end = Math.max(MAX_LOG_ROWS, log.findLastIndex(({ atMs }) => atMs <= focusMs) + 1 + LOG_ROWS_AFTER);
  const shown = log.slice(0, end).slice(-MAX_LOG_ROWS);
  const all = counted(log.length + droppedLines, "line");
  screen.section("Log", shown.length < log.length ? `${shown.length} of ${all}; --json has more` : all);
  const timeWidth = Math.max(...shown.map(({ atMs }) => timeOf(atMs).length));
  const nameWidth = Math.max(...shown.map(({ machine }) => machine.length));
  for (const { atMs, machine, text } of shown) {
    const label = `  ${timeOf(atMs).padStart(timeWidth)}  ${machine.padEnd(nameWidth)}  `;
    screen.line(plainLine(text), { label, labelStyle: "dim" });
  }
}

function notesOn(report: ReplayReport): string[] {
  const { cutShort, firstTick, lastTick, codeChanged, difference, existing } = report;
  if (existing !== undefined) return notesOnExisting(report, existing);
  const notes: string[] = [];
  if (cutShort) notes.push(`The file is cut short: it was read as far as tick ${lastTick}.`);
  if (firstTick > 0) notes.push(`The recording does not hold the match before tick ${firstTick}.`);
  if (codeChanged) notes.push("The code has changed since this was recorded.");
  notes.push(difference === null ? "No tick differs from the recording." : describeDifference(difference));
  if (difference?.byHash)
    notes.push(
      "The replay goes on from each tick that is recorded in full. A server with fullRecordings records all of them so.",
    );
  return notes;
}

function showCorrections(screen: Screen, { corrections, tick }: ReplayReport): void {
  const { total, byCause, skipped, nearest } = corrections;
  if (total === null || skipped === null) return;
  const counts = CAUSES.filter((cause) => byCause[cause]).map((cause) => `${figure(byCause[cause])} ${cause}`);
  if (skipped > 0) counts.push(`${figure(skipped)} that can no longer be replayed`);
  screen.section("Corrections", total === 0 ? "none" : `${figure(total)}: ${commaSeparated(counts).join(" ")}`);
  if (nearest.length > 0 && nearest.length < total - skipped) {
    screen.line(`The nearest to tick ${tick}:`, { label: "  ", style: "dim" });
  }
  const labels = nearest.map((correction) => `  tick ${correction.tick}, seat ${correction.seat}  `);
  const width = Math.max(...labels.map((label) => label.length));
  nearest.forEach(({ explanation }, index) => {
    screen.wrap(explanation, { label: (labels[index] as string).padEnd(width), labelStyle: "cyan" });
  });
}

function showState(screen: Screen, { state, events, tick, difference }: ReplayReport): void {
  const whose = difference?.byHash && tick >= difference.tick ? " of the replay, which may not be the server's" : "";
  screen.section("State", state === null ? "none, since setup did not finish" : `after tick ${tick}${whose}`);
  if (state === null) return;
  const { world, players } = state as { world: object; players: { seat: number }[] };
  const rows: [name: string, value: unknown][] = [
    ...players.map(({ seat, ...player }): [string, unknown] => [`players[${seat}]`, player]),
    ...events.map(({ name, data }): [string, unknown] => [`event ${name}`, data]),
    ...Object.entries(world).map(([name, value]): [string, unknown] => [`world.${name}`, value]),
  ];
  const shown = rows.slice(0, MAX_STATE_ROWS).map(([name, value]) => ({ name, text: spell(value) }));
  const width = Math.max(...shown.map(({ name }) => widthOf(name)));
  for (const { name, text } of shown) {
    const short = text.length > MAX_ROW_LENGTH ? `${text.slice(0, MAX_ROW_LENGTH)}…` : text;
    screen.wrap(short.split(/(?<=,) /), { label: `  ${name}${gapAfter(name, width)}  `, labelStyle: "cyan" });
  }
  if (rows.length > shown.length || shown.some(({ text }) => text.length > MAX_ROW_LENGTH)) {
    screen.line("--json has the rest.", { label: "  ", style: "dim" });
  }
}

function spell(value: unknown): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(spell).join(", ")}]`;
  const fields = Object.entries(value).map(([name, field]) => `${name}: ${spell(field)}`);
  return fields.length === 0 ? "{}" : `{ ${fields.join(", ")} }`;
}

function conclusionOf({ verdict, findings, savedFor, existing }: ReplayReport): string {
  const errors = findings.filter((finding) => finding.severity === "error").length;
  const saved =
    savedFor === null
      ? ""
      : ` The recorded fault (${savedFor.kind}, ${existing ? `at ${timeOf(savedFor.tick)}` : `tick ${savedFor.tick}`}) ${savedFor.showsNow ? "still shows" : "does not show now"}.`;
  if (errors > 0) return `${counted(errors, "error")}.${saved}`;
  if (verdict === "fail" && savedFor !== null)
    return `The game no longer plays the recorded match, so the replay cannot show that its fault is gone.${saved}`;
  if (verdict === "fail") return "The recording held no fault, and the game no longer plays it the same way.";
  return `No error.${saved}`;
}
