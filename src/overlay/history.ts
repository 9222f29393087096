import type { ClientStats } from "../client/types.js";

/** How far back the charts go. */
export const WINDOW_MS = 30_000;
/** How often a client's figures are read, and an open panel is redrawn. */
export const SAMPLE_MS = 250;
/** Rates are over this long: a quarter of a second holds too few snapshots to give a share of them. */
const RATE_MS = 1000;
const MAX_SAMPLES = WINDOW_MS / SAMPLE_MS + 1;
/** How long the warning stays after the last replay that had to be spread. */
const OVERLOAD_MS = 5000;

/** What is charted. */
export type ChartedFigure =
  | "rttMs"
  | "lossPct"
  | "skewMs"
  | "queueDepth"
  | "inputDelayMs"
  | "heldPerSec"
  | "rollbackTicks"
  | "limitedPct"
  | "downKBps"
  | "upKBps";

/** The figures of one moment. No data is null. */
export type ChartSample = { readonly atMs: number } & Readonly<Record<ChartedFigure, number | null>>;

/** The last half minute of a client's figures, with its totals turned into rates. */
export class History {
  /** Oldest first. */
  readonly samples: ChartSample[] = [];
  readonly #totals: { atMs: number; stats: ClientStats }[] = [];
  #overloadedAtMs = Number.NEGATIVE_INFINITY;

  record(stats: ClientStats, atMs: number): void {
    const totals = this.#totals;
    if (stats.spreadReplays > (totals.at(-1)?.stats.spreadReplays ?? stats.spreadReplays)) this.#overloadedAtMs = atMs;
    while (totals.length > MAX_SAMPLES || atMs - (totals[1]?.atMs ?? atMs) >= RATE_MS) totals.shift();
    const from = totals[0] ?? { atMs, stats };
    totals.push({ atMs, stats });

    const perMs = (amount: number): number | null => (atMs > from.atMs ? amount / (atMs - from.atMs) : null);
    const sent = stats.snapshots.sent - from.stats.snapshots.sent;
    const received = stats.snapshots.received - from.stats.snapshots.received;
    const rollbacks = stats.rollbacks - from.stats.rollbacks;
    const limited = totals.filter((total) => total.stats.isLimited).length;
    // These come with snapshots, so in a silence the client's last values say nothing of the present.
    const isHeard = stats.transport !== null && (received > 0 || atMs - from.atMs < RATE_MS);
    this.samples.push({
      atMs,
      rttMs: isHeard ? stats.rttMs : null,
      skewMs: isHeard ? stats.tickSkewMs : null,
      queueDepth: isHeard ? stats.queueDepth : null,
      inputDelayMs: isHeard ? stats.inputDelayMs : null,
      heldPerSec: isHeard ? perMs(1000 * (stats.heldInputs - from.stats.heldInputs)) : null,
      rollbackTicks: isHeard ? (stats.rollbackTicks - from.stats.rollbackTicks) / Math.max(1, rollbacks) : null,
      lossPct: sent > 0 ? (100 * Math.max(0, sent - received)) / sent : null,
      limitedPct: stats.transport === null ? null : (100 * limited) / totals.length,
      downKBps: perMs(stats.bytes.down - from.stats.bytes.down),
      upKBps: perMs(stats.bytes.up - from.stats.bytes.up),
    });
    while (this.samples.length > MAX_SAMPLES || atMs - (this.samples[0] as ChartSample).atMs > WINDOW_MS) {
      this.samples.shift();
    }
  }

  latest(metric: ChartedFigure): number | null {
    return this.samples.at(-1)?.[metric] ?? null;
  }

  /** Whether a replay has lately been too slow for one frame. */
  isOverloaded(nowMs: number): boolean {
    return nowMs - this.#overloadedAtMs < OVERLOAD_MS;
  }
}
