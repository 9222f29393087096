import { availableParallelism } from "node:os";
import { Summary } from "../../metrics/summary.js";
import { bundleForBrowser } from "../../project/browser-bundle.js";
import type { ProjectCode } from "../../project/bundle.js";
import { type Case, Findings } from "../faults/findings.js";
import { reproduceCommand, shellWord } from "../plan/reproduce.js";
import { matchesOf, specAt } from "../plan/specs.js";
import type { Finding, LiveMode, Report } from "../results/check-report.js";
import { lostMatch } from "../results/match-result.js";
import type { MatchSpec } from "../results/match-spec.js";
import { saveFindings } from "../tally/conclude.js";
import type { CheckRun } from "../tally/run-tally.js";
import { LostJob } from "../threads/lost-job.js";
import { findChromium } from "./chromium.js";
import type { Examination } from "./examine.js";
import type { LiveResult } from "./live-match.js";
import { Processes } from "./processes.js";

/** A match, and its recording if it has one. */
type Played = MatchSpec & { readonly recording: Uint8Array | null };

/** Plays a check's matches in real time, each in a process of its own, and returns the report. */
export async function checkLive(run: CheckRun, mode: LiveMode): Promise<Report> {
  const { bundle, plan, tally } = run;
  const page = mode === "browser" ? await pageOf(bundle) : null;
  const totalMatches = matchesOf(plan);
  const findings = new Findings<Played>();
  const transportRtts = new Map<string, Summary>();
  const transportRttOf = (cell: { mode: string; network: string }, seat: number): Summary => {
    const key = `${cell.mode} ${cell.network} ${seat}`;
    const summary = transportRtts.get(key) ?? new Summary();
    transportRtts.set(key, summary);
    return summary;
  };
  let droppedTicks = 0;
  let signalledLinks = 0;

  const processes = new Processes();
  const play = async (spec: MatchSpec): Promise<LiveResult> => {
    const result = await processes.run<LiveResult>({ kind: "play", bundle, mode, spec, page });
    if (!(result instanceof LostJob)) return result;
    return {
      ...lostMatch(result.kind, result.message, result.tick),
      droppedTicks: 0,
      signalledLinks: 0,
      transportRttMs: [],
      recording: null,
    };
  };
  const take = (result: LiveResult, index: number): void => {
    const spec = specAt(plan, index);
    tally.add(spec, result);
    findings.add({ ...spec, recording: result.recording }, result.faults);
    droppedTicks += result.droppedTicks;
    signalledLinks += result.signalledLinks;
    for (const [seat, data] of result.transportRttMs.entries()) transportRttOf(spec, seat).merge(data);
    run.onProgress?.({
      matches: tally.matches,
      totalMatches,
      simulatedSec: tally.simulatedSec,
      findings: findings.size,
      resumedMatches: 0,
      timeLeftSec: null,
      out: run.out,
    });
  };
  let rows: Finding[];
  try {
    await inOrder(totalMatches, plan.workers, (index) => play(specAt(plan, index)), take);
    // This waits for the last match, because it uses all the CPU time that it can get and would starve a running one.
    rows = await conclude(findings.cases, processes, run);
  } finally {
    await processes.close();
  }

  const wallSec = (performance.now() - run.startMs) / 1000;
  const report = { ...tally.toReport(rows, run.out, wallSec), droppedTicks, signalledLinks };
  for (const cell of page === null ? [] : report.cells) {
    for (const [seat, health] of Object.entries(cell.netcodeHealth))
      health.transportRttMs = transportRttOf(cell, Number(seat)).figures();
  }
  return report;
}

async function pageOf(bundle: ProjectCode): Promise<ProjectCode> {
  findChromium();
  return { ...bundle, ...(await bundleForBrowser(bundle, "lab/live/page/main.js")) };
}

/** Turns a run's cases into findings: finds the line of each, and saves its recording. */
async function conclude(cases: readonly Case<Played>[], processes: Processes, run: CheckRun): Promise<Finding[]> {
  const { bundle, plan, out } = run;
  const examined: (Case & { recording: Uint8Array | null; replays: boolean })[] = [];
  const examine = async (one: Case<Played>): Promise<(typeof examined)[number]> => {
    const { recording, ...spec } = one.spec;
    const sighting = recording && { spec, fault: one.fault, recording };
    const result = sighting && (await processes.run<Examination>({ kind: "examine", bundle, sighting }));
    return { ...one, ...(result === null || result instanceof LostJob ? { spec, recording, replays: false } : result) };
  };
  await inOrder(
    cases.length,
    Math.min(plan.workers, availableParallelism()),
    (index) => examine(cases[index] as Case<Played>),
    (one) => examined.push(one),
  );
  // A replay shows it every time. Playing the seed again only brings about the same conditions.
  return saveFindings(
    examined,
    out,
    ({ replays, spec }, path) =>
      replays
        ? `tickproof replay ${shellWord(path)} ${shellWord(bundle.configFile)}`
        : reproduceCommand(bundle.configFile, plan, spec),
    run.tally.allow,
  );
}

/**
 * Runs `count` jobs, at most `window` at a time, and hands their results over in the order of the jobs. So what is
 * made of them does not depend on which finished first, and memory does not grow with their number.
 */
export async function inOrder<Result>(
  count: number,
  window: number,
  start: (index: number) => Promise<Result>,
  take: (result: Result, index: number) => void,
): Promise<void> {
  const running: Promise<Result>[] = [];
  for (let index = 0; index < count; index++) {
    while (running.length < window && index + running.length < count) {
      const job = start(index + running.length);
      // A failure is thrown below, when this job's result is awaited.
      job.catch(() => undefined);
      running.push(job);
    }
    take(await (running.shift() as Promise<Result>), index);
  }
}
