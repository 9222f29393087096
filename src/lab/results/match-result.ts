// A checksum shows that a record is as it was written, and not that this program wrote it.

import * as v from "valibot";
import type { MatchMetrics } from "../../metrics/collector.js";
import { DETECTORS } from "../../project/config/built-in-metrics.js";
import type { MatchAnomalies } from "./anomalies.js";
import { unwatched } from "./anomalies.js";
import type { CloseUp, CorrectionPattern } from "./check-report.js";
import { FINDING_KINDS } from "./check-report.js";
import type { Fault } from "./fault.js";
import type { SeatHealthData } from "./seat-health.js";
import { noInputs, SeatHealth } from "./seat-health.js";
import { all, CLOSE_UP, cause, counts, maybe, maybeText, number, numbers, PATTERN, text, texts } from "./shapes.js";

/** What a record holds. */
export interface MatchRecord {
  readonly seed: number;
  readonly result: MatchResult;
}

const pair = v.strictTuple([number, number]);
const samples = v.record(text, pair);
const blank = new SeatHealth();

const SEAT = v.object({
  counts: v.strictObject(numbers(...Object.keys(blank.counts))),
  inputs: v.object(numbers(...Object.keys(noInputs()))),
  byCause: v.record(cause, number),
  summaries: v.object(
    all(
      Object.keys(blank.summaries),
      v.object({ ...numbers("samples", "min", "max"), sum: pair, buckets: v.array(number) }),
    ),
  ),
});
const FAULT = v.object({
  ...{ kind: v.picklist(FINDING_KINDS), severity: v.picklist(["error", "warning"]), tick: number },
  ...{ key: text, message: text, field: maybeText, fix: v.optional(text), origin: v.optional(text) },
  site: v.nullable(v.object({ site: text, source: text })),
  where: v.optional(v.object({ machine: text, rule: text, seat: maybe })),
});
const ANOMALIES = v.object({
  playSec: number,
  counts: v.object(all(DETECTORS, maybe)),
  first: v.record(text, v.object(numbers("tick", "seat"))),
});
const METRICS = v.object({ team: samples, players: v.record(text, samples), fed: texts });
const RECORD = v.object({
  seed: number,
  result: v.object({
    ...numbers("ticks", "digest"),
    ...{ events: counts, seats: v.array(SEAT), patterns: v.array(PATTERN), faults: v.array(FAULT) },
    anomalies: ANOMALIES,
    bystanders: v.optional(
      v.object({ ...numbers("watchedSec", "longestGapMs", "corrections", "waitedMs"), removedAfterMs: maybe }),
    ),
    measurement: v.optional(v.object({ metrics: v.nullable(METRICS), unqualified: maybeText })),
    closeUp: v.optional(CLOSE_UP),
  }),
});

/** A record's JSON, if it has a result's shape. */
export function checkRecord(json: unknown): MatchRecord | undefined {
  return v.is(RECORD, json) ? (json as unknown as MatchRecord) : undefined;
}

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
}

/** What a match with a line-up adds to its result. */
export interface Measurement {
  readonly metrics: MatchMetrics | null;
  /** Why the project's `qualifies` turned it down, or null. */
  readonly unqualified: string | null;
}

/** What one match of the scenario showed of the players who stayed. */
export interface Bystanders {
  readonly watchedSec: number;
  readonly longestGapMs: number;
  readonly corrections: number;
  readonly removedAfterMs: number | null;
  /** How long the match went on after the moment of vanishing. */
  readonly waitedMs: number;
}

/** The result of a match whose thread or process hung or died after this tick, and took all else with it. */
export function lostMatch(kind: "hung" | "threw", message: string, tick: number): MatchResult {
  const where = { field: null, site: null, tick: tick + 1 };
  const faults = [{ kind, severity: "error", key: `${kind} worker`, message, ...where }] as const;
  return { ticks: tick, digest: 0, events: {}, seats: [], patterns: [], faults, anomalies: unwatched() };
}
