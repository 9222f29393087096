import * as v from "valibot";
import type { MatchMetrics } from "../../metrics/collector.js";
import { MATCH_ANOMALIES, type MatchAnomalies, unwatched } from "./anomalies.js";
import { CLOSE_UP, type CloseUp, type CorrectionPattern, PATTERN, STEP_NEEDS, type StepNeed } from "./check-report.js";
import { type Fault, restoreFault, STORED_FAULT } from "./fault.js";
import { MATCH_GAPS, type MatchGaps } from "./not-reached.js";
import { SEAT_HEALTH_DATA, type SeatHealthData } from "./seat-health.js";
import { counts, maybe, maybeText, number, numbers, pair, text, texts } from "./shapes.js";

/** What a match with a line-up adds to its result. */
export interface Measurement {
  readonly metrics: MatchMetrics | null;
  /** Why the project's `qualifies` turned the match down, or null. */
  readonly unqualified: string | null;
}

const samples = v.record(text, pair);
const METRICS = v.object({ team: samples, players: v.record(text, samples), fed: texts });
const MEASUREMENT = v.object({ metrics: v.nullable(METRICS), unqualified: maybeText });

/** What one match of the disconnect scenario showed of the players who stayed. */
export interface Bystanders {
  readonly watchedSec: number;
  readonly longestGapMs: number;
  readonly corrections: number;
  readonly removedAfterMs: number | null;
  /** How long the match went on after the player vanished. */
  readonly waitedMs: number;
}

const BYSTANDERS = v.object({
  ...numbers("watchedSec", "longestGapMs", "corrections", "waitedMs"),
  removedAfterMs: maybe,
});

/** What one match showed. Plain data, so that it can cross from a worker. */
export interface MatchResult {
  readonly ticks: number;
  readonly digest: number;
  readonly events: Readonly<Record<string, number>>;
  readonly seats: readonly SeatHealthData[];
  readonly patterns: readonly CorrectionPattern[];
  readonly faults: readonly Fault[];
  readonly anomalies: MatchAnomalies;
  /** Only from a match of the disconnect scenario. */
  readonly bystanders?: Bystanders;
  /** Only from a match with a line-up. */
  readonly measurement?: Measurement;
  /** Only from a match whose spec asks for it. */
  readonly closeUp?: CloseUp;
  /** Only from a match whose spec asks for them, of a game from `defineGame`. */
  readonly gaps?: MatchGaps;
  /** Only from an existing game with a `step`: what the match lacked for a diagnosis. */
  readonly stepNeeds?: readonly StepNeed[];
}

const RESULT = v.object({
  ...numbers("ticks", "digest"),
  events: counts,
  seats: v.array(SEAT_HEALTH_DATA),
  patterns: v.array(PATTERN),
  faults: v.array(STORED_FAULT),
  anomalies: MATCH_ANOMALIES,
  bystanders: v.optional(BYSTANDERS),
  measurement: v.optional(MEASUREMENT),
  closeUp: v.optional(CLOSE_UP),
  gaps: v.optional(MATCH_GAPS),
  stepNeeds: v.optional(v.array(v.picklist(Object.keys(STEP_NEEDS)))),
});

/** What one record of a campaign holds. */
export interface MatchRecord {
  readonly seed: number;
  readonly result: MatchResult;
}

const RECORD = v.object({ seed: number, result: RESULT });

/**
 * Returns the record that this JSON holds, or undefined if it has the wrong shape. A record's checksum shows that it
 * is undamaged, but not that this program wrote it.
 */
export function checkRecord(json: unknown): MatchRecord | undefined {
  if (!v.is(RECORD, json)) return undefined;
  const result = { ...json.result, faults: json.result.faults.map(restoreFault) };
  return { seed: json.seed, result: result as unknown as MatchResult };
}

/** The result of a match whose thread or process hung, was too slow or died after this tick. Nothing else of the match is known. */
export function lostMatch(kind: "hung" | "slow" | "threw", message: string, tick: number): MatchResult {
  const fault: Fault = {
    kind,
    code: "worker-lost",
    severity: "error",
    key: `${kind} worker`,
    message,
    field: null,
    site: null,
    tick: tick + 1,
  };
  return { ticks: tick, digest: 0, events: {}, seats: [], patterns: [], faults: [fault], anomalies: unwatched() };
}
