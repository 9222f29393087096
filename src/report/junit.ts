import type { Allowed } from "../lab/results/allowed.js";
import { type Cell, EXISTING_MODE, type Finding, type Report } from "../lab/results/check-report.js";
import type { ReplayReport } from "../lab/results/replay-report.js";
import { escapeControls } from "../text/figures.js";
import { launched, replayCommand } from "./launcher.js";
import { allowedOutcome, allowedRows, allowedTitle } from "./terminal/allowed.js";
import { describeNoTraffic } from "./terminal/findings.js";
import { describeDifference, notesOnExisting } from "./terminal/format-replay.js";
import { firstSight, logRows } from "./terminal/logs.js";

/** One test case. `lines` are the body of its failure, or else its output. */
interface TestCase {
  readonly name: string;
  readonly site?: string | null;
  readonly failure?: { readonly type: string; readonly message: string } | undefined;
  readonly lines: readonly string[];
}

/** What XML 1.0 cannot hold even as a reference, beside the controls: lone surrogates and two non-characters. */
const NOT_XML = /[\p{Cs}\ufffe\uffff]/gu;

/** A check as JUnit XML: a case for each cell, which fails if it proved nothing, and one for each finding and entry of `allow`. */
export function junitOfCheck(report: Report, launcher?: string): string {
  const cases = [
    ...report.cells.map((cell) => caseOfCell(cell, report)),
    ...report.findings.map((finding) => caseOfFinding(finding, launcher)),
    ...(report.allowed ?? []).map(caseOfAllowed),
  ];
  return toXml("check", report, cases);
}

/** A replay as JUnit XML: a case for the recording, which fails on a regression, and one for each finding. */
export function junitOfReplay(report: ReplayReport, launcher?: string): string {
  const { verdict, savedFor, difference, existing } = report;
  const message = difference === null ? "No tick differs from the recording." : describeDifference(difference);
  const regressed = verdict === "fail" && savedFor === null && difference !== null;
  const lines = existing
    ? notesOnExisting(report, existing)
    : [message, ...(report.cutShort ? [`The file is cut short after tick ${report.lastTick}.`] : [])];
  const own = { name: report.file, failure: regressed ? { type: "regression", message } : undefined, lines };
  return toXml("replay", report, [own, ...report.findings.map((finding) => caseOfFinding(finding, launcher))]);
}

function caseOfCell(cell: Cell, { campaign, verdict }: Report): TestCase {
  const { mode, network, players, matches, mustHappen, barren } = cell;
  const name = `${mode === EXISTING_MODE ? "existing game" : `${mode} mode`}, ${network}, ${players} players`;
  const noTraffic = verdict === "pass" ? undefined : describeNoTraffic([cell]);
  if (noTraffic !== undefined)
    return { name, failure: { type: "invalid", message: "There was no traffic." }, lines: [noTraffic] };
  const unmet = (campaign?.shard ? [] : mustHappen)
    .filter(({ met }) => !met)
    .map(({ event, matches: had, matchesPct }) => {
      const demand = matchesPct === null ? "at least once" : `in ${matchesPct}% of matches`;
      const among = matches - (matchesPct === null ? 0 : (cell.wide?.matches ?? 0));
      return `${event} must happen ${demand}, and did in ${had} of ${among}.`;
    });
  if (barren && !campaign?.shard) unmet.push("It was given up.");
  if (campaign?.finished === false) unmet.push("The campaign is unfinished.");
  const failure = unmet.length === 0 ? undefined : { type: "invalid", message: unmet.join(" ") };
  return { name, failure, lines: unmet };
}

function caseOfFinding(finding: Finding, launcher: string | undefined): TestCase {
  const { kind, severity, message, field, site, source, caller, fix, reproduce } = finding;
  const replay = replayCommand(finding);
  const logs = logRows(finding);
  const details = {
    machine: finding.machine,
    field,
    site,
    source,
    "your line": caller?.site,
    "your source": caller?.source,
    "first at": firstSight(finding),
    fix,
    reproduce: launched(reproduce, launcher),
    replay: replay && launched(replay, launcher),
  };
  return {
    name: `${severity}: ${kind}: ${site ?? field ?? message}`,
    // A CI service can annotate only a file of the repository.
    site: caller?.site ?? site,
    failure: severity === "error" ? { type: kind, message } : undefined,
    lines: [
      message,
      ...Object.entries(details).flatMap(([name, text]) => (text ? `${name}: ${text}` : [])),
      ...(logs.length > 0 ? ["last logs:", ...logs] : []),
    ],
  };
}

function caseOfAllowed(entry: Allowed): TestCase {
  const lines = [allowedOutcome(entry), ...allowedRows(entry), `reason: ${entry.reason}`];
  return { name: `allow: ${allowedTitle(entry)}`, lines };
}

function toXml(command: string, { game, wallSec }: Report | ReplayReport, cases: readonly TestCase[]): string {
  const failures = cases.filter((one) => one.failure !== undefined).length;
  const totals = attributes({ name: `tickproof ${command}: ${game}`, tests: cases.length, failures, errors: 0 });
  const rows = cases.flatMap(({ name, site, failure, lines }) => {
    const [, file, line] = /^(.*):(\d+)$/s.exec(site ?? "") ?? [];
    const opening = `    <testcase${attributes({ classname: game, name, file, line })}`;
    if (failure === undefined && lines.length === 0) return `${opening}/>`;
    const tag = failure === undefined ? "system-out" : "failure";
    const body = `      <${tag}${attributes({ ...failure })}>${lines.map(escapeXml).join("\n")}</${tag}>`;
    return [`${opening}>`, body, "    </testcase>"];
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${totals} time="${wallSec}">`,
    `  <testsuite${totals} time="${wallSec}">`,
    ...rows,
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}

function attributes(values: Readonly<Record<string, string | number | undefined>>): string {
  return Object.entries(values)
    .map(([name, value]) => (value === undefined ? "" : ` ${name}="${escapeXml(String(value))}"`))
    .join("");
}

function escapeXml(text: string): string {
  return escapeControls(text)
    .replace(NOT_XML, "\ufffd")
    .replace(/[<>&"]/g, (char) => `&#${char.charCodeAt(0)};`);
}
