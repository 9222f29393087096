import { UsageError } from "../../node/usage-error.js";
import { isInspected } from "../../project/debug-map.js";
import type { ExistingProject } from "../../project/load.js";
import type { Recording } from "../../recording/recording.js";
import type { ExistingMatch } from "../existing/existing-match.js";
import { PlayableExisting } from "../existing/playable-existing.js";
import { GUARD_LIMIT_MS } from "../faults/endless-loop.js";
import { Findings, toExistingFinding } from "../faults/findings.js";
import { NO_TRAFFIC_CAUSES } from "../faults/fixes.js";
import { anomaliesOf } from "../results/anomalies.js";
import { REPLAY_FORMAT, type ReplayedMatch, type ReplayReport } from "../results/replay-report.js";
import { unknownCauses } from "../results/seat-health.js";
import { readExisting } from "./origin.js";

/** The most lines of a replay's log. The older half goes when it is full. */
const MAX_LOG_LINES = 100_000;

/** Plays the recorded match of an existing game again, with all its machines in this thread. */
export async function replayExisting(
  recording: Recording,
  { bundle, config }: ExistingProject,
  { file, command, startMs }: { readonly file: string; readonly command: string; readonly startMs: number },
): Promise<ReplayReport> {
  const { spec, finding: saved, digest } = readExisting(recording, config);
  // A guard would take a stop at a breakpoint for a loop that does not end.
  const game = new PlayableExisting(bundle, config, { guardMs: isInspected() ? undefined : GUARD_LIMIT_MS });
  const match = game.newMatch(spec);
  const printed = gatherLog(match);
  const result = await match.play();
  const faults = result.faults.map((fault) => ({ ...fault, logs: match.logs.get(fault.key) }));
  const failed = faults.some(({ severity }) => severity === "error");
  if (!failed && result.ticks === 0)
    throw new UsageError(`The match has no traffic, so it cannot show that the fault is gone. ${NO_TRAFFIC_CAUSES}`);

  const distinct = new Findings();
  distinct.add(spec, faults);
  const findings = distinct.cases.map((one) => toExistingFinding(one, command, file));
  // An edit may move the line in a fault's key. The key of an invariant is its name, which stays.
  const showsNow = faults.some(({ kind, key }) => (kind === "invariant" ? key === saved.key : kind === saved.kind));
  const { header, cutShort } = recording;
  const { seed, network, players } = spec;
  return {
    format: REPLAY_FORMAT,
    game: header.game,
    verdict: failed ? "fail" : "pass",
    file,
    wallSec: Math.round(performance.now() - startMs) / 1000,
    firstTick: 0,
    lastTick: result.ticks,
    cutShort,
    codeChanged: header.codeHash === null ? null : header.codeHash !== bundle.hash,
    savedFor: { kind: saved.kind, message: saved.message, tick: saved.tick, showsNow },
    difference: null,
    findings,
    corrections: { total: null, byCause: unknownCauses(), skipped: null, nearest: [] },
    anomalies: anomaliesOf(result.anomalies, seed),
    tick: findings[0]?.tick ?? result.ticks,
    state: null,
    events: [],
    existing: { seed, network, players, sameDigest: result.digest === digest, ...printed },
  };
}

/** Returns the log that a match fills as it plays. */
function gatherLog(match: ExistingMatch): Pick<ReplayedMatch, "log" | "droppedLines"> {
  const printed = { log: [] as ReplayedMatch["log"], droppedLines: 0 };
  for (const { machine } of match.participants) {
    machine.onLine = ({ atMs, text }) => {
      if (printed.log.length === MAX_LOG_LINES) printed.droppedLines += printed.log.splice(0, MAX_LOG_LINES / 2).length;
      printed.log.push({ atMs: match.timeOf(atMs), machine: machine.name, text });
    };
  }
  return printed;
}
