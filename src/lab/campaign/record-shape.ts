// A checksum shows that a record is as it was written, and not that this program wrote it.
import * as v from "valibot";
import { DETECTORS } from "../detectors/anomalies.js";
import { FIXES } from "../fixes.js";
import type { MatchResult } from "../match/judge.js";
import { noInputs, SeatHealth } from "../match/seat-health.js";
import { all, CLOSE_UP, cause, counts, maybe, maybeText, number, numbers, PATTERN, text, texts } from "../shapes.js";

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
  ...{ kind: v.picklist(Object.keys(FIXES)), severity: v.picklist(["error", "warning"]), tick: number },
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
