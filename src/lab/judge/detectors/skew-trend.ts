/** A client's steering takes this long to find its place after it joins. */
const SETTLE_SEC = 3;
/** When there are this many spans, neighbours are merged. */
const MAX_SPANS = 32;
const MIN_SPANS = 4;
/** How many times its noise a trend must be. */
const NOISE_FACTOR = 4;
/** Makes a median deviation comparable to a standard deviation. */
const MEDIAN_TO_STANDARD = 1.4826;

interface SkewSpan {
  count: number;
  sumSec: number;
  sumMs: number;
  sumSquares: number;
}

const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1] as number;

/** Follows one client's skew against the authority, in bounded memory, and says whether it grew. */
export class SkewTrend {
  #spans: SkewSpan[] = [];
  #spanSec = 0.5;
  #spanEndSec = 0;
  #fromSec: number | undefined;
  #toSec = 0;

  add(atSec: number, skewMs: number): void {
    this.#fromSec ??= atSec + SETTLE_SEC;
    if (atSec < this.#fromSec) return;
    this.#toSec = atSec;
    if (atSec >= this.#spanEndSec) {
      if (this.#spans.length === MAX_SPANS) this.#halve();
      this.#spans.push({ count: 0, sumSec: 0, sumMs: 0, sumSquares: 0 });
      this.#spanEndSec = atSec + this.#spanSec;
    }
    const span = this.#spans[this.#spans.length - 1] as SkewSpan;
    span.count++;
    span.sumSec += atSec;
    span.sumMs += skewMs;
    span.sumSquares += skewMs * skewMs;
  }

  /** Null if it was measured for less than `leastSec`. The line is Theil and Sen's, which an outage does not tilt. */
  grew(tickMs: number, leastSec: number): boolean | null {
    const [fromSec, toSec] = [this.#fromSec ?? 0, this.#toSec];
    if (this.#spans.length < MIN_SPANS || toSec - fromSec < leastSec) return null;
    const points = this.#spans.map(({ count, sumSec, sumMs, sumSquares }) => {
      const ms = sumMs / count;
      return { sec: sumSec / count, ms, variance: Math.max(0, sumSquares / count - ms * ms) };
    });
    const slope = median(
      points.flatMap((a, index) => points.slice(0, index).map((b) => (a.ms - b.ms) / (a.sec - b.sec))),
    );
    const offsets = points.map(({ sec, ms }) => ms - slope * (sec - fromSec));
    const startMs = median(offsets);
    const betweenMs = MEDIAN_TO_STANDARD * median(offsets.map((ms) => Math.abs(ms - startMs)));
    const noiseMs = Math.sqrt(betweenMs ** 2 + median(points.map(({ variance }) => variance)));
    const trendMs = slope * (toSec - fromSec);
    // A skew that shrinks is no anomaly, because it shows that the client's steering works.
    const widens = Math.abs(startMs + trendMs) > Math.abs(startMs);
    return widens && Math.abs(trendMs) > Math.max(tickMs, NOISE_FACTOR * noiseMs);
  }

  #halve(): void {
    const spans = this.#spans;
    this.#spanSec *= 2;
    this.#spans = Array.from({ length: MAX_SPANS / 2 }, (_, index) => {
      const [a, b] = [spans[2 * index] as SkewSpan, spans[2 * index + 1] as SkewSpan];
      return {
        count: a.count + b.count,
        sumSec: a.sumSec + b.sumSec,
        sumMs: a.sumMs + b.sumMs,
        sumSquares: a.sumSquares + b.sumSquares,
      };
    });
  }
}
