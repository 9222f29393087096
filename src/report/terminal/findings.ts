import { NO_TRAFFIC_CAUSES, STEP_FIXES } from "../../lab/faults/fixes.js";
import {
  type Cell,
  EXISTING_MODE,
  type Finding,
  hadNoTraffic,
  isOfExisting,
  STEP_NEEDS,
  type StepNeed,
} from "../../lab/results/check-report.js";
import { packageFile } from "../../node/package.js";
import { commaSeparated, counted, figure } from "../../text/figures.js";
import { launched, replayCommand } from "../launcher.js";
import { firstSight, logRows } from "./logs.js";
import type { Screen } from "./screen.js";

const FAILURES_PAGE = packageFile("docs/failures.md");
const EXISTING_PAGE = packageFile("docs/existing-reference.md");
/** The kinds that an existing game can have with no `step`. */
const PLAIN_KINDS = ["threw", "hung", "invariant", "desync", "unplayable"];

const labelled = (name: string) => ({ label: `  ${name.padEnd(11)}`, labelStyle: "dim" }) as const;

/** One fault: what, where, and what to do next. */
export function showFinding(screen: Screen, finding: Finding, totalMatches: number): void {
  const { kind, severity, field, site, source, caller, machine } = finding;
  const remark = `in ${figure(finding.count)} of ${counted(totalMatches, "match", "matches")}`;
  screen.section(`${severity}: ${kind}`, remark, severity === "error" ? "red" : "yellow");
  screen.wrap(finding.message, { label: "  " });
  if (machine) screen.line(machine, labelled("machine"));
  if (field !== null) screen.line(field, labelled("field"));
  if (site !== null) showLine(screen, "site", site, source);
  if (caller) showLine(screen, "your line", caller.site, caller.source);
  // Shrinking may have made it a simpler match than any that was asked for.
  screen.line(`${firstSight(finding)}, in the match to reproduce`, labelled("first at"));
  const consequences = Object.entries(finding.consequences).map(
    ([name, count]) => `${name} in ${counted(count, "match", "matches")}`,
  );
  if (consequences.length > 0) screen.wrap(commaSeparated(consequences), labelled("led to"));
  for (const [index, row] of logRows(finding).entries()) screen.line(row, labelled(index === 0 ? "last logs" : ""));
  screen.wrap(finding.fix, labelled("fix"));
  screen.line(launched(finding.reproduce, screen.launcher), { ...labelled("reproduce"), style: "bold" });
  const replay = replayCommand(finding);
  if (replay !== null) screen.line(launched(replay, screen.launcher), labelled("replay"));
  const section = PLAIN_KINDS.includes(kind) ? "findings" : "findings-from-the-step-function";
  screen.line(
    machine === undefined ? `${FAILURES_PAGE}#${kind}` : `${EXISTING_PAGE}#${section}`,
    labelled("read more"),
  );
}

function showLine(screen: Screen, label: string, site: string, source: string | null): void {
  screen.line(site, labelled(label));
  if (source) screen.wrap(source.replaceAll("\t", " "), { ...labelled(""), style: "cyan" });
}

/** Names the networks on which an existing game had no traffic, and the likely causes. Undefined if there are none. */
export function describeNoTraffic(cells: readonly Cell[]): string | undefined {
  const networks = cells.filter(hadNoTraffic).map(({ network }) => network);
  if (networks.length === 0) return undefined;
  return `Nothing passed between the machines in any match on ${networks.join(", ")}. ${NO_TRAFFIC_CAUSES}`;
}

/** The events of `mustHappen` that were too rare, and on which networks. */
export function showUnmet(screen: Screen, cells: readonly Cell[]): void {
  const placesByDemand = new Map<string, string[]>();
  const needs = (Object.keys(STEP_NEEDS) as StepNeed[]).filter((need) =>
    cells.some(({ mustHappen }) => mustHappen.some(({ event, met }) => !met && event === STEP_NEEDS[need])),
  );
  if (needs.length > 0) screen.section("No diagnosis", "existing.step gave no ledger and no causes", "yellow");
  for (const need of needs) screen.wrap(STEP_FIXES[need], { label: "  " });
  for (const cell of cells.filter((each) => !hadNoTraffic(each))) {
    for (const { event, matches, matchesPct, met } of cell.mustHappen) {
      if (met || needs.some((need) => event === STEP_NEEDS[need])) continue;
      const demand = `${event} must happen ${matchesPct === null ? "at least once" : `in ${matchesPct}% of matches`}`;
      const among = cell.matches - (matchesPct === null ? 0 : (cell.wide?.matches ?? 0));
      const place = `${figure(matches)} of ${figure(among)} on ${cell.network}${["server", EXISTING_MODE].includes(cell.mode) ? "" : ` in ${cell.mode}`}`;
      placesByDemand.set(demand, [...(placesByDemand.get(demand) ?? []), place]);
    }
  }
  if (placesByDemand.size === 0) return;
  const players = isOfExisting({ cells }) ? "clients" : "bots";
  screen.section("Not exercised", `the ${players} did not do all that mustHappen asks`, "yellow");
  for (const [demand, places] of placesByDemand) {
    screen.wrap(`${demand}. Matches that had it:`, { label: "  " });
    screen.wrap(commaSeparated(places), { label: "    " });
  }
  const how = isOfExisting({ cells }) ? " and call probe.emit" : "";
  screen.wrap(`Make the ${players} bring it about${how}, or raise --seconds or --matches.`, { label: "  " });
}
