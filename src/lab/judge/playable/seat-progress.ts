// Decides, from readings of one seat, whether its player can play. It is given only the time in which the link is up.

/** How often a seat is read. */
export const READING_MS = 250;
/** A seat is behind once what it knows is this much older than the network's own delays make it. */
export const BEHIND_MS = 2000;
/** How long a seat may be behind without catching up, or have almost no input applied. */
export const PATIENCE_MS = 5000;
/** How long a seat may be behind while it downloads or catches up. */
export const MAX_CATCH_UP_MS = 60_000;
/** A seat has almost no input applied below this share of the ticks. */
const MIN_APPLIED_SHARE = 0.1;
/** At a low tick rate, fewer ticks than this may all fall to a few bursts of losses. */
const MIN_JUDGED_TICKS = 100;
/** A lag is compared with what it was this many readings ago. */
const GAIN_READINGS = 4;
/** A download that follows another counts as catching up if it is at most this share of that one. */
const SHRINKING_SHARE = 0.9;
/** A seat that has kept up for this long may have another large download, as for a new level. */
const CALM_MS = 10_000;

export interface Download {
  readonly receivedBytes: number;
  readonly totalBytes: number;
}

export interface Reading {
  /** The age of what it knows of the match. Null until it has a state. */
  readonly lagMs: number | null;
  readonly download: Download | null;
  /** Since the last reading: the authority's ticks, and how many of this seat's inputs they applied. */
  readonly ticks: number;
  readonly applied: number;
}

/** How a seat fails to play. `isLoading` is whether one download is what it waits for. */
export type Symptom =
  | { readonly name: "outside"; readonly waitedMs: number; readonly download: Download | null }
  | { readonly name: "behind"; readonly lagMs: number; readonly isLoading: boolean }
  | { readonly name: "unheard"; readonly applied: number; readonly ticks: number }
  | { readonly name: "dismissed" | "missed" };

/** One player's progress, from their arrival until they leave. */
export class SeatProgress {
  /** How long it has waited for its first state. */
  waitedMs = 0;
  /** Whether it is on its way to a symptom. */
  isSuspect = false;

  readonly #behindMs: number;
  readonly #inputWindowMs: number;
  /** A download has stalled once nothing of it has arrived for this long. */
  readonly #maxIdleMs: number;
  /** Rises while it is behind and gains nothing, and falls while it keeps up. */
  #stuckMs = 0;
  #behindForMs = 0;
  #currentForMs = 0;
  readonly #recentLagsMs: number[] = [];
  #download: (Download & { readonly isExcused: boolean; readonly idleReadings: number }) | null = null;
  #smallestDownloadBytes = Number.POSITIVE_INFINITY;
  #inputs = { forMs: 0, ticks: 0, applied: 0 };

  /**
   * `delayMs` is the most that the network and the snapshot rate delay news, with no congestion. `partMs` is how long
   * the link takes over one part of a download.
   */
  constructor(delayMs: number, partMs: number) {
    this.#maxIdleMs = BEHIND_MS + delayMs + partMs;
    this.#behindMs = BEHIND_MS + delayMs;
    this.#inputWindowMs = PATIENCE_MS + 2 * delayMs;
  }

  /** Notes an outage, a pause, a dip or a reconnect, after which a seat may need the whole state again. */
  disturb(): void {
    this.#download = null;
    this.#smallestDownloadBytes = Number.POSITIVE_INFINITY;
  }

  read(reading: Reading): Symptom | undefined {
    if (reading.lagMs === null) this.waitedMs += READING_MS;
    const lagMs = reading.lagMs ?? this.waitedMs;
    const earlierLagMs = this.#recentLagsMs.length === GAIN_READINGS ? this.#recentLagsMs.shift() : undefined;
    this.#recentLagsMs.push(lagMs);
    if (lagMs <= this.#behindMs) return reading.lagMs === null ? undefined : this.#keepUp(reading);

    this.isSuspect = true;
    this.#currentForMs = 0;
    this.#behindForMs += READING_MS;
    const isLoading = this.#followDownload(reading.download);
    const isGaining = reading.download === null && lagMs < (earlierLagMs ?? 0);
    if (isLoading) this.#stuckMs = Math.max(0, this.#stuckMs - READING_MS);
    else if (!isGaining) this.#stuckMs += READING_MS;
    if (this.#stuckMs < PATIENCE_MS && this.#behindForMs + this.#behindMs < MAX_CATCH_UP_MS) return undefined;
    return reading.lagMs === null
      ? { name: "outside", waitedMs: this.waitedMs, download: reading.download }
      : { name: "behind", lagMs, isLoading };
  }

  #keepUp({ ticks, applied }: Reading): Symptom | undefined {
    this.#behindForMs = 0;
    this.#download = null;
    this.#stuckMs = Math.max(0, this.#stuckMs - READING_MS);
    this.#currentForMs += READING_MS;
    if (this.#currentForMs >= CALM_MS) this.#smallestDownloadBytes = Number.POSITIVE_INFINITY;

    const inputs = this.#inputs;
    inputs.forMs += READING_MS;
    inputs.ticks += ticks;
    inputs.applied += applied;
    this.isSuspect = inputs.applied < MIN_APPLIED_SHARE * inputs.ticks;
    if (this.isSuspect && inputs.forMs >= this.#inputWindowMs && inputs.ticks >= MIN_JUDGED_TICKS)
      return { name: "unheard", applied: inputs.applied, ticks: inputs.ticks };
    if (!this.isSuspect && inputs.ticks > 0) this.#inputs = { forMs: 0, ticks: 0, applied: 0 };
    return undefined;
  }

  /** Returns whether a download is under way that brings the seat closer: its first, or a smaller one than the last. */
  #followDownload(download: Download | null): boolean {
    const known = this.#download;
    if (download === null) this.#download = null;
    else if (known?.totalBytes === download.totalBytes && known.receivedBytes <= download.receivedBytes) {
      const idleReadings = known.receivedBytes < download.receivedBytes ? 0 : known.idleReadings + 1;
      this.#download = { ...download, isExcused: known.isExcused, idleReadings };
    } else {
      const isExcused = download.totalBytes <= SHRINKING_SHARE * this.#smallestDownloadBytes;
      this.#smallestDownloadBytes = Math.min(this.#smallestDownloadBytes, download.totalBytes);
      this.#download = { ...download, isExcused, idleReadings: 0 };
    }
    return this.#download?.isExcused === true && this.#download.idleReadings * READING_MS < this.#maxIdleMs;
  }
}
