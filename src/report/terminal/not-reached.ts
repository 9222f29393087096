import type { NotReached, UnreachedLines } from "../../lab/results/not-reached.js";
import { counted, figure } from "../../text/figures.js";
import type { Screen } from "./screen.js";

const MAX_NAMES = 8;
const MAX_PLACES = 4;

/** One kind of thing that a run did not reach, and how to reach it. */
export interface Gap {
  readonly label: string;
  readonly what: string;
  readonly advice: string;
}

const RULE_ADVICE: Readonly<Record<string, string>> = {
  leave: "Players leave with --churn.",
  idle: "Inputs go missing with --churn.",
};

/** `file:12`, or `file:12-15`. */
export function placeOf({ file, from, to }: UnreachedLines): string {
  return `${file}:${from}${to > from ? `-${to}` : ""}`;
}

/** What was not reached, in words. It is empty if all was. */
export function gapsOf({ rules, commands, events, cutOffMatches, lines }: NotReached, matches: number): Gap[] {
  const lineCount = lines.reduce((sum, { from, to }) => sum + to - from + 1, 0);
  const gaps = [
    rules.length > 0 && {
      label: "Rules",
      what: `${listed(rules)} never ran.`,
      advice: rules.some((rule) => RULE_ADVICE[rule] === undefined)
        ? "No match got that far."
        : rules.map((rule) => RULE_ADVICE[rule]).join(" "),
    },
    commands.length > 0 && {
      label: "Commands",
      what: `${listed(commands)} never arrived.`,
      advice: "Have a bot send each, or the config's serverBot if it is a server command.",
    },
    events.length > 0 && {
      label: "Events",
      what: `${listed(events)} never happened.`,
      advice: "Have a bot bring each about, and require it with mustHappen.",
    },
    cutOffMatches > 0 && {
      label: "Endings",
      what: `${figure(cutOffMatches)} of ${counted(matches, "match", "matches")} ran out of time before the game ended.`,
      advice: cutOffMatches < matches ? "" : "Raise --seconds, or shorten the game with --settings.",
    },
    lineCount > 0 && {
      label: "Lines",
      what: `Code on ${counted(lineCount, "line")} of the rules never ran.`,
      advice: "Reach it with a bot or other settings, or test it with a scenario.",
    },
  ];
  return gaps.filter((gap) => gap !== false);
}

/** The section that says what the verdict does not cover. */
export function showNotReached(screen: Screen, notReached: NotReached, matches: number): void {
  const gaps = gapsOf(notReached, matches);
  if (gaps.length === 0) return;
  screen.section("Not reached", "the verdict does not cover these", "yellow");
  const width = Math.max(...gaps.map(({ label }) => label.length)) + 4;
  for (const { label, what, advice } of gaps)
    screen.wrap(`${what} ${advice}`.trimEnd(), { label: `  ${label}`.padEnd(width) });
  const { lines } = notReached;
  const label = " ".repeat(width);
  const longest = new Set(lines.toSorted((a, b) => b.to - b.from - (a.to - a.from)).slice(0, MAX_PLACES));
  for (const place of lines) if (longest.has(place)) screen.line(placeOf(place), { label, style: "cyan" });
  if (lines.length > MAX_PLACES)
    screen.wrap(`and ${counted(lines.length - MAX_PLACES, "more place")}, in the report`, { label, style: "dim" });
}

function listed(names: readonly string[]): string {
  const more = names.length > MAX_NAMES ? ` and ${figure(names.length - MAX_NAMES)} more` : "";
  return names.slice(0, MAX_NAMES).join(", ") + more;
}
