import type { Cell, Finding } from "../../lab/results/check-report.js";
import { packageFile } from "../../node/package.js";
import { commaSeparated, counted, figure } from "../../text/figures.js";
import { launched, replayCommand } from "../launcher.js";
import type { Screen } from "./screen.js";

const FAILURES_PAGE = packageFile("docs/failures.md");

const labelled = (name: string) => ({ label: `  ${name.padEnd(11)}`, labelStyle: "dim" }) as const;

/** One fault: what, where, and what to do next. */
export function showFinding(screen: Screen, finding: Finding, totalMatches: number): void {
  const { kind, severity, field, site, source } = finding;
  const remark = `in ${figure(finding.count)} of ${counted(totalMatches, "match", "matches")}`;
  screen.section(`${severity}: ${kind}`, remark, severity === "error" ? "red" : "yellow");
  screen.wrap(finding.message, { label: "  " });
  if (field !== null) screen.line(field, labelled("field"));
  if (site !== null) screen.line(site, labelled("site"));
  if (source) screen.wrap(source.replaceAll("\t", " "), { ...labelled(""), style: "cyan" });
  screen.line(`tick ${finding.tick} of seed ${finding.seed}`, labelled("first at"));
  const consequences = Object.entries(finding.consequences).map(
    ([name, count]) => `${name} in ${counted(count, "match", "matches")}`,
  );
  if (consequences.length > 0) screen.wrap(commaSeparated(consequences), labelled("led to"));
  screen.wrap(finding.fix, labelled("fix"));
  screen.line(launched(finding.reproduce, screen.launcher), { ...labelled("reproduce"), style: "bold" });
  const replay = replayCommand(finding);
  if (replay !== null) screen.line(launched(replay, screen.launcher), labelled("replay"));
  screen.line(`${FAILURES_PAGE}#${kind}`, labelled("read more"));
}

/** The events of `mustHappen` that were too rare, and on which networks. */
export function showUnmet(screen: Screen, cells: readonly Cell[]): void {
  const placesByDemand = new Map<string, string[]>();
  for (const cell of cells) {
    for (const { event, matches, matchesPct, met } of cell.mustHappen) {
      if (met) continue;
      const demand = `${event} must happen ${matchesPct === null ? "at least once" : `in ${matchesPct}% of matches`}`;
      const place = `${figure(matches)} of ${figure(cell.matches)} on ${cell.network}${cell.mode === "server" ? "" : ` in ${cell.mode}`}`;
      placesByDemand.set(demand, [...(placesByDemand.get(demand) ?? []), place]);
    }
  }
  if (placesByDemand.size === 0) return;
  screen.section("Not exercised", "the bots did not do all that mustHappen asks", "yellow");
  for (const [demand, places] of placesByDemand) {
    screen.wrap(`${demand}. Matches that had it:`, { label: "  " });
    screen.wrap(commaSeparated(places), { label: "    " });
  }
  screen.wrap("Make the bots bring it about, or raise --seconds or --matches.", { label: "  " });
}
