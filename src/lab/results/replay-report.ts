import type { ExplainedCorrection } from "../../explain/explanation.js";
import type { RuleName } from "../../simulate/call.js";
import type { Anomalies } from "./anomalies.js";
import type { CorrectionCounts, Finding, FindingKind } from "./check-report.js";

/** The version of a replay's JSON. */
export const REPLAY_FORMAT = 1;

/** The first call whose result is not the recorded one. */
export interface Difference {
  tick: number;
  /** Joins and leaves are recorded together, so their rules are told apart only if one throws. */
  rule: RuleName | "a join or leave" | "a rule";
  /** From the state's root, or from `events` or `outcome`. Null if the rule no longer finishes, or with `byHash`. */
  field: string | null;
  /** Null where there was, or is, no such value. */
  recorded: unknown;
  now: unknown;
  /** Set if the recording has only a hash of this tick, which names neither the rule nor the field. */
  byHash?: {
    /** The first later tick that is recorded in full and differs, with its first few fields. Null if there is none. */
    later: { tick: number; fields: { field: string; recorded: unknown; now: unknown }[] } | null;
  };
}

/** What the replay of an existing game adds. Its ticks are milliseconds, and it has no state or events to show. */
export interface ReplayedMatch {
  seed: number;
  network: string;
  players: number;
  /** Whether the packets and the events were exactly those of the recorded match. */
  sameDigest: boolean;
  /** What the machines printed, in order. `atMs` counts from the start of the match. */
  log: { atMs: number; machine: string; text: string }[];
  /** How many earlier lines did not fit `log`. */
  droppedLines: number;
}

/** The result of a replay: the one source of the terminal's view, of `--json` and of `--junit`. */
export interface ReplayReport {
  format: typeof REPLAY_FORMAT;
  game: string;
  verdict: "pass" | "fail";
  /** The recording, as an absolute path. */
  file: string;
  wallSec: number;
  /** Above 0 if the recording's writer dropped the start of the match. */
  firstTick: number;
  lastTick: number;
  /** Whether the file ends before its writer had finished. */
  cutShort: boolean;
  /** Whether the project's code is not the one that was recorded. Null if the recording does not say. */
  codeChanged: boolean | null;
  /** The fault that the recording was saved for, and whether one of its kind shows now. */
  savedFor: { kind: FindingKind; message: string; tick: number; showsNow: boolean } | null;
  difference: Difference | null;
  /** What shows now. Errors first. */
  findings: Finding[];
  corrections: Omit<CorrectionCounts, "abnormal"> & {
    /** Those not in `byCause`: they began before the first tick, or today's rules no longer reproduce them. */
    skipped: number | null;
    /** Those nearest to `tick`, in their order. */
    nearest: ExplainedCorrection[];
  };
  /** What the detectors found. One that is off, or that this recording cannot feed, is null. */
  anomalies: Anomalies;
  /** The tick that `state` and `events` are of. It is before the one asked for if the rules did not get that far. */
  tick: number;
  /** As today's rules leave it. Null if `setup` did not finish. */
  state: unknown;
  events: { name: string; data: unknown; seat: number | null }[];
  /** Only for an existing game. */
  existing?: ReplayedMatch;
}
