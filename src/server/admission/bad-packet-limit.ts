import type { Clock } from "../../kit/clock.js";
import type { DropReason } from "../../netcode/wire/protocol.js";
import type { Limits } from "../limits.js";
import { MINUTE_MS, TokenBucket } from "../token-bucket.js";

/** No network repeats each packet more often than this. */
const COPIES_PER_PACKET = 4;
/** Enough for a path that lets go of several seconds of overtaken packets at once. */
const MAX_EXCUSED_COPIES = 1024;

/** Tells a connection that keeps sending bad packets from one on a bad network. */
export class BadPacketLimit {
  readonly #bad: TokenBucket;
  readonly #clock: Clock;
  #excusedCopies = 0;

  constructor(limits: Limits, clock: Clock) {
    this.#clock = clock;
    this.#bad = new TokenBucket(limits.badPacketsPerMin, MINUTE_MS);
  }

  /** Notes what became of one packet, and returns whether the sender may stay. */
  tolerates(dropped: DropReason | undefined): boolean {
    if (dropped === undefined)
      this.#excusedCopies = Math.min(MAX_EXCUSED_COPIES, this.#excusedCopies + COPIES_PER_PACKET);
    else if (dropped === "replayed" && this.#excusedCopies > 0) this.#excusedCopies--;
    else return this.#bad.take(this.#clock.now());
    return true;
  }
}
