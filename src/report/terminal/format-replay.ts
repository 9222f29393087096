import { CAUSES } from "../../explain/explanation.js";
import type { Difference, ReplayReport } from "../../lab/results/replay-report.js";
import { describeValue } from "../../schema/describe-changes.js";
import { commaSeparated, counted, figure } from "../../text/figures.js";
import { showFinding } from "./findings.js";
import { type FormatOptions, gapAfter, Screen, verdictLabel, widthOf } from "./screen.js";

/** The most rows of a state that are shown. `--json` has all of them. */
const MAX_STATE_ROWS = 40;
const MAX_ROW_LENGTH = 400;

/** A replay as a terminal shows it. */
export function formatReplay(report: ReplayReport, options: FormatOptions = {}): string {
  const screen = new Screen(options);
  const verdict = verdictLabel(report.verdict);
  screen.wrap(`${report.game}: replayed ticks ${report.firstTick} to ${report.lastTick}`, verdict);
  for (const note of notesOn(report)) screen.wrap(note, { label: " ".repeat(verdict.label.length) });
  for (const finding of report.findings) showFinding(screen, finding, 1);
  showCorrections(screen, report);
  showState(screen, report);
  screen.blank();
  screen.wrap(conclusionOf(report), verdict);
  return screen.toString();
}

/** Such as "Tick 12 is the first that differs: move left players[0].x at 3, and the recording has 2." */
export function describeDifference({ tick, rule, field, recorded, now }: Difference): string {
  const opening = `Tick ${tick} is the first that differs: ${rule}`;
  if (field === null) return `${opening} now fails to finish.`;
  const [was, is] = [recorded, now].map((value) => (value === null ? "nothing" : describeValue(value)));
  return `${opening} now gives ${is} for ${field}, where the recording has ${was}.`;
}

function notesOn({ cutShort, firstTick, lastTick, codeChanged, difference }: ReplayReport): string[] {
  const notes: string[] = [];
  if (cutShort) notes.push(`The file is cut short: it was read as far as tick ${lastTick}.`);
  if (firstTick > 0) notes.push(`The recording does not hold the match before tick ${firstTick}.`);
  if (codeChanged) notes.push("The code has changed since this was recorded.");
  notes.push(difference === null ? "No tick differs from the recording." : describeDifference(difference));
  return notes;
}

function showCorrections(screen: Screen, { corrections, tick }: ReplayReport): void {
  const { total, byCause, skipped, nearest } = corrections;
  const counts = CAUSES.filter((cause) => byCause[cause] > 0).map((cause) => `${figure(byCause[cause])} ${cause}`);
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

function showState(screen: Screen, { state, events, tick }: ReplayReport): void {
  screen.section("State", state === null ? "none, since setup did not finish" : `after tick ${tick}`);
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

function conclusionOf({ verdict, findings, savedFor }: ReplayReport): string {
  const errors = findings.filter((finding) => finding.severity === "error").length;
  const saved =
    savedFor === null
      ? ""
      : ` The recorded fault (${savedFor.kind}, tick ${savedFor.tick}) ${savedFor.showsNow ? "still shows" : "does not show now"}.`;
  if (errors > 0) return `${counted(errors, "error")}.${saved}`;
  if (verdict === "fail") return "The recording held no fault, and the game no longer plays it the same way.";
  return `No error.${saved}`;
}
