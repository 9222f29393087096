import * as v from "valibot";
import { ALL_CAUSES, type AnyCause, CAUSES, type Cause } from "../../explain/explanation.js";
import { Summary, type SummaryData } from "../../metrics/summary.js";
import {
  type CorrectionCounts,
  INPUT_COUNTS,
  type InputFigures,
  type InputTotals,
  type NetcodeHealth,
} from "./check-report.js";
import { all, cause, number, numbers, pair } from "./shapes.js";

/** What takes knowledge of a game's netcode to measure: the fates of its inputs, and its corrections. */
export const MEASURES = ["ledger", "corrections"] as const;

export type Measure = (typeof MEASURES)[number];

type CauseCounts = Record<Cause, number> & Partial<Record<AnyCause, number>>;

/** One seat's figures from any number of matches, as plain data. */
export interface SeatHealthData {
  readonly counts: SeatHealth["counts"];
  readonly inputs: InputTotals;
  readonly byCause: CauseCounts;
  readonly summaries: Record<keyof SeatHealth["summaries"], SummaryData>;
  /** What a match of an existing game measured, beyond round trips and bytes. */
  readonly measured?: readonly Measure[];
  readonly queueWaitMs?: SummaryData;
  /** Absent if there were none, so that it is no part of such a match's digest. */
  readonly limitedTicks?: number;
}

export function noInputs(): InputTotals {
  return { sent: 0, applied: 0, lost: 0, late: 0, evicted: 0, pending: 0, filled: 0 };
}

export function noCauses(): Record<Cause, number> {
  return Object.fromEntries(CAUSES.map((cause) => [cause, 0])) as Record<Cause, number>;
}

/** The count of each cause, where corrections were not measured. */
export function unknownCauses(): Record<Cause, null> {
  return unknown(CAUSES);
}

function unknown<Key extends string>(keys: readonly Key[]): Record<Key, null> {
  return Object.fromEntries(keys.map((key) => [key, null])) as Record<Key, null>;
}

/** The inputs and corrections of some seats together. A sum is null if none of them measured it. */
export function totalsOf(seats: readonly NetcodeHealth[]): { inputs: InputFigures; corrections: CorrectionCounts } {
  const sums = <Key extends string>(
    keys: readonly Key[],
    of: (seat: NetcodeHealth) => Partial<Record<Key, number | null>>,
  ) => {
    const result: Record<Key, number | null> = unknown(keys);
    for (const counts of seats.map(of))
      for (const key of keys) if (typeof counts[key] === "number") result[key] = (result[key] ?? 0) + counts[key];
    return result;
  };
  const causes = ALL_CAUSES.filter(
    (cause, index) => index < CAUSES.length || seats.some(({ corrections }) => cause in corrections.byCause),
  );
  return {
    inputs: sums(INPUT_COUNTS, ({ inputs }) => inputs),
    corrections: {
      ...sums(["total", "abnormal"], ({ corrections }) => corrections),
      byCause: sums(causes, ({ corrections }) => corrections.byCause),
    },
  };
}

/** Adds each count of `from` to the one of the same name. */
export function addCounts<Key extends string>(into: Record<Key, number>, from: Readonly<Record<Key, number>>): void {
  for (const key of Object.keys(from) as Key[]) into[key] = (Object.hasOwn(into, key) ? into[key] : 0) + from[key];
}

/** Gathers one seat's netcode health. All of it is whole numbers, so it merges exactly and in any order. */
export class SeatHealth {
  readonly counts = {
    seatedTicks: 0,
    ticks: 0,
    missedTicks: 0,
    corrections: 0,
    abnormal: 0,
    snapped: 0,
    bytesUp: 0,
    bytesDown: 0,
  };
  /** What a match of an existing game adds here is reported. The rest of `MEASURES` is null. */
  readonly measured = new Set<Measure>();
  readonly inputs = noInputs();
  readonly byCause: CauseCounts = noCauses();
  /** Only the ledger of an existing game has it. */
  readonly queueWaitMs = new Summary();
  /** The seated ticks for which the client knew that its link was limited. */
  limitedTicks = 0;
  readonly summaries = {
    rttMs: new Summary(),
    tickSkewMs: new Summary(),
    inputDelayMs: new Summary(),
    rollbackTicks: new Summary(),
    size: new Summary(),
  };

  toData(): SeatHealthData {
    const entries = Object.entries(this.summaries).map(([name, summary]) => [name, summary.toData()]);
    const summaries = Object.fromEntries(entries) as SeatHealthData["summaries"];
    const { counts, inputs, byCause, measured, limitedTicks } = this;
    const more = measured.size > 0 && { measured: [...measured], queueWaitMs: this.queueWaitMs.toData() };
    return { counts, inputs, byCause, summaries, ...more, ...(limitedTicks > 0 && { limitedTicks }) };
  }

  merge(data: SeatHealthData): void {
    for (const measure of data.measured ?? []) this.measured.add(measure);
    addCounts(this.counts, data.counts);
    addCounts(this.inputs, data.inputs);
    this.limitedTicks += data.limitedTicks ?? 0;
    addCounts<Cause>(this.byCause, data.byCause);
    if (data.queueWaitMs !== undefined) this.queueWaitMs.merge(data.queueWaitMs);
    for (const [name, summary] of Object.entries(this.summaries))
      summary.merge(data.summaries[name as keyof typeof data.summaries]);
  }

  /** `given` is what every match of this game measures, whether or not its data says so. */
  figures(tickRate: number, hasPeers: boolean, given: readonly Measure[] = MEASURES): NetcodeHealth {
    const { counts, summaries, inputs } = this;
    const has = (measure: Measure): boolean => given.includes(measure) || this.measured.has(measure);
    const ifMeasured = (measure: Measure, value: number | null): number | null => (has(measure) ? value : null);
    const isOurNetcode = given.includes("corrections");
    const seatedSec = counts.seatedTicks / tickRate;
    return {
      rttMs: summaries.rttMs.figures(),
      ...(this.measured.has("ledger") && { queueWaitMs: this.queueWaitMs.figures() }),
      missedTicks: ifMeasured("ledger", counts.missedTicks),
      missedTickPct: ifMeasured("ledger", ratio(100 * counts.missedTicks, counts.ticks)),
      correctionsPerMin: ifMeasured("corrections", ratio(60 * counts.corrections, seatedSec)),
      corrections: {
        total: ifMeasured("corrections", counts.corrections),
        abnormal: ifMeasured("corrections", counts.abnormal),
        // An existing game smooths in its own way.
        smoothed: isOurNetcode ? counts.corrections - counts.snapped : null,
        snapped: isOurNetcode ? counts.snapped : null,
        byCause: has("corrections") ? this.byCause : unknownCauses(),
        size: summaries.size.figures(),
      },
      tickSkewMs: summaries.tickSkewMs.figures(),
      heldInputs: hasPeers ? this.inputs.filled : null,
      inputDelayMs: summaries.inputDelayMs.figures(),
      rollbackTicks: summaries.rollbackTicks.figures(),
      // A game that never calls `probe.input` may still send inputs.
      inputs: has("ledger") ? inputs : { ...unknown(INPUT_COUNTS), sent: inputs.sent || null },
      bytesPerSec: { up: ratio(counts.bytesUp, seatedSec), down: ratio(counts.bytesDown, seatedSec) },
      limitedPct: isOurNetcode ? ratio(100 * this.limitedTicks, counts.seatedTicks) : null,
    };
  }
}

const blank = new SeatHealth();
const SUMMARY_DATA = v.object({ ...numbers("samples", "min", "max"), sum: pair, buckets: v.array(number) });

export const SEAT_HEALTH_DATA = v.object({
  counts: v.strictObject(numbers(...Object.keys(blank.counts))),
  inputs: v.object(numbers(...INPUT_COUNTS)),
  measured: v.optional(v.array(v.picklist(MEASURES))),
  queueWaitMs: v.optional(SUMMARY_DATA),
  limitedTicks: v.optional(number),
  byCause: v.record(cause, number),
  summaries: v.object(all(Object.keys(blank.summaries), SUMMARY_DATA)),
});

function ratio(amount: number, per: number): number | null {
  return per === 0 ? null : Number((amount / per).toPrecision(6));
}
