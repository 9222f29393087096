// How the times and the logs of an existing game read, alike in the terminal, in JUnit and on the page.
import type { Finding, MachineLog } from "../../lab/results/check-report.js";
import { SERVER } from "../../lab/results/whereabouts.js";
import { counted, figure } from "../../text/figures.js";

/** With more machines than this, those that are neither the finding's nor the server show only their very last lines. */
const MAX_WHOLE_LOGS = 4;
const SHORT_LOG_LINES = 3;
const MAX_LOGS = 9;
const COLOURS = /\p{Cc}\[[\d;]*m/gu;

/** Such as "12.345 s". */
export function timeOf(atMs: number): string {
  return `${figure(atMs / 1000, 3)} s`;
}

/** When a finding first showed, and in which match. */
export function firstSight({ machine, tick, seed }: Finding): string {
  return `${machine === undefined ? `tick ${tick}` : timeOf(tick)} of seed ${seed}`;
}

/** A line that a machine printed, without the codes that colour it. */
export function plainLine(text: string): string {
  return text.replace(COLOURS, "").replaceAll("\t", "  ");
}

/** The logs that have any line, as plain text: that of the finding's machine, then the server's, and then the others. */
export function logsOf({ machine, logs = [] }: Finding): MachineLog[] {
  const rank = (log: MachineLog): number => (log.machine === machine ? 0 : log.machine === SERVER.name ? 1 : 2);
  return logs
    .filter(({ lines }) => lines.length > 0)
    .map((log) => ({ ...log, lines: log.lines.map(({ atMs, text }) => ({ atMs, text: plainLine(text) })) }))
    .sort((a, b) => rank(a) - rank(b));
}

/** Each line after its time. A line that was printed several times in a row is given once, at its last time. */
export function timedLines(lines: MachineLog["lines"]): string[] {
  const width = Math.max(0, ...lines.slice(-1).map(({ atMs }) => timeOf(atMs).length));
  let repeats = 0;
  return lines.flatMap(({ atMs, text }, index) => {
    repeats = text === lines[index - 1]?.text ? repeats + 1 : 1;
    if (text === lines[index + 1]?.text) return [];
    return `${timeOf(atMs).padStart(width)}  ${text}${repeats > 1 ? ` (${repeats} times)` : ""}`;
  });
}

/** A finding's logs as rows of text, few enough to read however many seats the game has. */
export function logRows(finding: Finding): string[] {
  const logs = logsOf(finding);
  const shown = logs.slice(0, MAX_LOGS);
  const width = Math.max(0, ...shown.map(({ machine }) => machine.length));
  let isCut = false;
  const rows = shown.flatMap(({ machine, lines }) => {
    const isWhole = logs.length <= MAX_WHOLE_LOGS || machine === finding.machine || machine === SERVER.name;
    const all = timedLines(lines);
    const kept = isWhole ? all : all.slice(-SHORT_LOG_LINES);
    isCut ||= kept.length < all.length;
    return kept.map((line, index) => `${(index === 0 ? machine : "").padEnd(width)}  ${line}`);
  });
  if (logs.length > shown.length)
    rows.push(`--json has more, with the logs of ${counted(logs.length - shown.length, "other machine")}.`);
  else if (isCut) rows.push("--json has more lines.");
  return rows;
}
