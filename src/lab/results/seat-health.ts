import * as v from "valibot";
import { CAUSES, type Cause } from "../../explain/explanation.js";
import { Summary, type SummaryData } from "../../metrics/summary.js";
import { INPUTS, type InputTotals, type NetcodeHealth } from "./check-report.js";
import { all, cause, number, numbers, pair } from "./shapes.js";

/** One seat's figures from any number of matches, as plain data. */
export interface SeatHealthData {
  readonly counts: SeatHealth["counts"];
  readonly inputs: InputTotals;
  readonly byCause: Record<Cause, number>;
  readonly summaries: Record<keyof SeatHealth["summaries"], SummaryData>;
}

export function noInputs(): InputTotals {
  return { sent: 0, applied: 0, lost: 0, late: 0, evicted: 0, pending: 0, filled: 0 };
}

export function noCauses(): Record<Cause, number> {
  return Object.fromEntries(CAUSES.map((cause) => [cause, 0])) as Record<Cause, number>;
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
  readonly inputs = noInputs();
  readonly byCause = noCauses();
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
    return { counts: this.counts, inputs: this.inputs, byCause: this.byCause, summaries };
  }

  merge(data: SeatHealthData): void {
    addCounts(this.counts, data.counts);
    addCounts(this.inputs, data.inputs);
    addCounts(this.byCause, data.byCause);
    for (const [name, summary] of Object.entries(this.summaries))
      summary.merge(data.summaries[name as keyof typeof data.summaries]);
  }

  figures(tickRate: number, hasPeers: boolean): NetcodeHealth {
    const { counts, summaries } = this;
    const seatedSec = counts.seatedTicks / tickRate;
    return {
      rttMs: summaries.rttMs.figures(),
      missedTicks: counts.missedTicks,
      missedTickPct: ratio(100 * counts.missedTicks, counts.ticks),
      correctionsPerMin: ratio(60 * counts.corrections, seatedSec),
      corrections: {
        total: counts.corrections,
        abnormal: counts.abnormal,
        smoothed: counts.corrections - counts.snapped,
        snapped: counts.snapped,
        byCause: this.byCause,
        size: summaries.size.figures(),
      },
      tickSkewMs: summaries.tickSkewMs.figures(),
      heldInputs: hasPeers ? this.inputs.filled : null,
      inputDelayMs: summaries.inputDelayMs.figures(),
      rollbackTicks: summaries.rollbackTicks.figures(),
      inputs: this.inputs,
      bytesPerSec: { up: ratio(counts.bytesUp, seatedSec), down: ratio(counts.bytesDown, seatedSec) },
    };
  }
}

const blank = new SeatHealth();
const SUMMARY_DATA = v.object({ ...numbers("samples", "min", "max"), sum: pair, buckets: v.array(number) });

export const SEAT_HEALTH_DATA = v.object({
  counts: v.strictObject(numbers(...Object.keys(blank.counts))),
  inputs: INPUTS,
  byCause: v.record(cause, number),
  summaries: v.object(all(Object.keys(blank.summaries), SUMMARY_DATA)),
});

function ratio(amount: number, per: number): number | null {
  return per === 0 ? null : Number((amount / per).toPrecision(6));
}
