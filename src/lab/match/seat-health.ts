import { CAUSES, type Cause } from "../../explain/explanation.js";
import { Summary, type SummaryData } from "../../kit/summary.js";
import type { InputTotals, NetcodeHealth } from "../report.js";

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
  readonly summaries = { rttMs: new Summary(), tickSkewMs: new Summary(), size: new Summary() };

  toData(): SeatHealthData {
    const { rttMs, tickSkewMs, size } = this.summaries;
    const summaries = { rttMs: rttMs.toData(), tickSkewMs: tickSkewMs.toData(), size: size.toData() };
    return { counts: this.counts, inputs: this.inputs, byCause: this.byCause, summaries };
  }

  merge(data: SeatHealthData): void {
    addCounts(this.counts, data.counts);
    addCounts(this.inputs, data.inputs);
    addCounts(this.byCause, data.byCause);
    for (const name of ["rttMs", "tickSkewMs", "size"] as const) this.summaries[name].merge(data.summaries[name]);
  }

  figures(tickRate: number): NetcodeHealth {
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
      inputs: this.inputs,
      bytesPerSec: { up: ratio(counts.bytesUp, seatedSec), down: ratio(counts.bytesDown, seatedSec) },
    };
  }
}

function ratio(amount: number, per: number): number | null {
  return per === 0 ? null : Number((amount / per).toPrecision(6));
}
