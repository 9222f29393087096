import type { Allowed } from "../../lab/results/allowed.js";
import { counted } from "../../text/figures.js";
import type { Screen } from "./screen.js";

/** An entry lists this many of its warnings. report.json has them all. */
const MAX_WARNINGS_SHOWN = 8;

/** What an entry of `allow` names, such as "engine-math in the package planck". */
export function allowedTitle({ kind, file, package: name }: Allowed): string {
  return `${kind} ${name === null ? (file === null ? "anywhere" : `in ${file}`) : `in the package ${name}`}`;
}

/** What came of an entry in this run. */
export function allowedOutcome({ warnings, errors }: Allowed): string {
  const sentences = [
    warnings.length > 0 && `Accepted ${counted(warnings.length, "warning")}.`,
    errors > 0 && `It matches ${counted(errors, "error")}, and an error cannot be allowed.`,
  ];
  return (
    sentences.filter(Boolean).join(" ") ||
    "It matches nothing in this run. Correct it, or remove it if the warning is gone."
  );
}

/** A row for each of the first warnings that an entry accepted. */
export function allowedRows({ warnings }: Allowed): string[] {
  const rows = warnings.slice(0, MAX_WARNINGS_SHOWN).map(({ site, field, count }) => {
    return [site, field, `in ${counted(count, "match", "matches")}`].filter(Boolean).join(", ");
  });
  return warnings.length > rows.length ? [...rows, `and ${warnings.length - rows.length} more`] : rows;
}

/** Each entry of the config's `allow`, with what it accepted. */
export function showAllowed(screen: Screen, allowed: readonly Allowed[] = []): void {
  for (const entry of allowed) {
    const isInOrder = entry.warnings.length > 0 && entry.errors === 0;
    screen.section("allow:", allowedTitle(entry), isInOrder ? "bold" : "yellow");
    screen.wrap(allowedOutcome(entry), { label: "  " });
    for (const row of allowedRows(entry)) screen.line(row, { label: "    ", style: "dim" });
    screen.wrap(entry.reason, { label: "  reason     ", labelStyle: "dim" });
  }
}
