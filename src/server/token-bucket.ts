/** A minute, the period of most limits. */
export const MINUTE_MS = 60_000;
/** Past this many addresses, the one that has been quiet longest is forgotten. */
const MAX_ADDRESSES = 50_000;

/** A rate limit: `amount` tokens refill evenly over each period, and all of them may be spent at once. */
export class TokenBucket {
  readonly #amount: number;
  readonly #periodMs: number;
  #left: number;
  #atMs = Number.NEGATIVE_INFINITY;

  constructor(amount: number, periodMs: number) {
    this.#amount = this.#left = amount;
    this.#periodMs = periodMs;
  }

  /** What can be spent now. */
  left(nowMs: number): number {
    if (this.#left < this.#amount) {
      this.#left = Math.min(this.#amount, this.#left + ((nowMs - this.#atMs) * this.#amount) / this.#periodMs);
    }
    this.#atMs = nowMs;
    return this.#left;
  }

  /** Spends one, if there is one. */
  take(nowMs: number): boolean {
    if (this.left(nowMs) < 1) return false;
    this.#left--;
    return true;
  }

  /** How long until there is one to spend, in whole seconds from 1, as a Retry-After header takes it. */
  waitSec(nowMs: number): number {
    return Math.max(1, Math.ceil(((1 - this.left(nowMs)) * this.#periodMs) / this.#amount / 1000));
  }

  /** Spends a cost that was only known afterwards. It may leave a debt. */
  charge(cost: number, nowMs: number): void {
    this.#left = this.left(nowMs) - cost;
  }
}

/** A token bucket for each address, with a rate per minute. */
export class AddressBuckets {
  readonly #perMin: number;
  /** In the order of their last use. */
  readonly #byAddress = new Map<string, TokenBucket>();

  constructor(perMin: number) {
    this.#perMin = perMin;
  }

  of(address: string): TokenBucket {
    const table = this.#byAddress;
    const bucket = table.get(address) ?? new TokenBucket(this.#perMin, MINUTE_MS);
    table.delete(address);
    table.set(address, bucket);
    if (table.size > MAX_ADDRESSES) table.delete(table.keys().next().value as string);
    return bucket;
  }
}
