// Figures that come out the same however the samples are split among workers, because everything kept is an integer.
// The wrong choice for values finer than a thousandth, or where a percentile must be exact.

/** Samples are held as whole thousandths. */
const SCALE = 1000;
/** Larger samples count as this, which keeps one sample plus the sum's low word below 2^53. */
const MAX_MAGNITUDE = 1e12;
/** The sum is held in two words of this base, so that it stays exact past 2^53. */
const WORD = 2 ** 50;
/** 32 buckets to each doubling: a bucket's middle is within 1.6% of anything in it. */
const BUCKET_BITS = 5;
const BUCKETS_PER_DOUBLING = 1 << BUCKET_BITS;

/** A summary as plain JSON, to send between threads and machines. Values are in thousandths. */
export interface SummaryData {
  samples: number;
  /** The sum's high and low word. */
  sum: [number, number];
  /** 0 when there are no samples, as is `max`. */
  min: number;
  max: number;
  /** Each bucket that is in use, followed by its count, in rising order. */
  buckets: number[];
}

/** What a summary tells. With no samples, the other figures are null. */
export interface SummaryFigures {
  min: number | null;
  mean: number | null;
  max: number | null;
  p95: number | null;
  samples: number;
}

function bucketOf(magnitude: number): number {
  const bitLength = magnitude < 2 ** 32 ? 32 - Math.clz32(magnitude) : 64 - Math.clz32(magnitude / 2 ** 32);
  const shift = Math.max(bitLength - BUCKET_BITS - 1, 0);
  const leadingBits = magnitude < 2 ** 32 ? magnitude >>> shift : Math.floor(magnitude / 2 ** shift);
  return shift * BUCKETS_PER_DOUBLING + leadingBits;
}

function middleOf(bucket: number): number {
  if (bucket < 0) return -middleOf(-bucket);
  const shift = Math.max((bucket >> BUCKET_BITS) - 1, 0);
  const width = 2 ** shift;
  return (bucket - shift * BUCKETS_PER_DOUBLING) * width + Math.floor(width / 2);
}

/** Accumulates signed samples into a minimum, mean, maximum and 95th percentile. */
export class Summary {
  readonly #counts = new Map<number, { count: number }>();
  #samples = 0;
  #sumHigh = 0;
  #sumLow = 0;
  #min = Number.POSITIVE_INFINITY;
  #max = Number.NEGATIVE_INFINITY;

  /** Adds one sample. A non-finite one is ignored. */
  add(sample: number): void {
    if (!Number.isFinite(sample)) return;
    const magnitude = Math.round(Math.min(Math.abs(sample), MAX_MAGNITUDE) * SCALE);
    // Subtracting from zero never gives -0, which JSON would not carry.
    const value = sample < 0 ? 0 - magnitude : magnitude;
    this.#count(sample < 0 ? 0 - bucketOf(magnitude) : bucketOf(magnitude), 1);
    this.#include(1, value, value, value);
  }

  /** Adds every sample of another summary. */
  merge(data: SummaryData): void {
    if (data.samples === 0) return;
    for (let i = 0; i < data.buckets.length; i += 2) {
      this.#count(data.buckets[i] as number, data.buckets[i + 1] as number);
    }
    this.#sumHigh += data.sum[0];
    this.#include(data.samples, data.sum[1], data.min, data.max);
  }

  /** This summary as plain JSON. The same samples give the same data, in any order. */
  toData(): SummaryData {
    const samples = this.#samples;
    return {
      samples,
      sum: [this.#sumHigh, this.#sumLow],
      min: samples > 0 ? this.#min : 0,
      max: samples > 0 ? this.#max : 0,
      buckets: this.#sortedCounts().flat(),
    };
  }

  /** The figures so far. `p95` is within 2% of the true one; the others are exact to a thousandth. */
  figures(): SummaryFigures {
    const samples = this.#samples;
    if (samples === 0) return { min: null, mean: null, max: null, p95: null, samples };
    let remaining = Math.ceil((samples * 95) / 100);
    let p95 = this.#max;
    for (const [bucket, count] of this.#sortedCounts()) {
      remaining -= count;
      if (remaining > 0) continue;
      p95 = Math.min(Math.max(middleOf(bucket), this.#min), this.#max);
      break;
    }
    const mean = (this.#sumHigh * WORD + this.#sumLow) / samples / SCALE;
    return { min: this.#min / SCALE, mean, max: this.#max / SCALE, p95: p95 / SCALE, samples };
  }

  #count(bucket: number, count: number): void {
    const tally = this.#counts.get(bucket);
    if (tally === undefined) this.#counts.set(bucket, { count });
    else tally.count += count;
  }

  #include(samples: number, sum: number, min: number, max: number): void {
    const low = this.#sumLow + sum;
    const carry = Math.floor(low / WORD);
    this.#sumHigh += carry;
    this.#sumLow = low - carry * WORD;
    this.#samples += samples;
    if (min < this.#min) this.#min = min;
    if (max > this.#max) this.#max = max;
  }

  #sortedCounts(): [number, number][] {
    return Array.from(this.#counts, ([bucket, { count }]): [number, number] => [bucket, count]).sort(
      (a, b) => a[0] - b[0],
    );
  }
}
