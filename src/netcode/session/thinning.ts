import { QueueSign } from "../wire/queue-sign.js";

/** Jitter in one direction stays below this. */
const QUEUE_MS = 130;
/** The gap starts as this share of the queue's delay. */
const GAP_SHARE = 0.8;
const MAX_GAP_MS = 400;
/** The gap shrinks while the queue is shorter than `CLEAR_MS`, and otherwise grows, by these shares of the time that passes. */
const CLEAR_MS = 80;
const SHRINK_RATE = 0.04;
const GROW_RATE = 0.1;
/** A delay that the longest gap has not removed in this time is no queue of this client's making. */
const GIVE_UP_MS = 5000;
const WARY_MS = 5000;
/** How fast the shortest times are forgotten while there is no queue, since the two clocks drift. */
const BASE_DRIFT = 0.02;

/** Has a client send its inputs in fewer packets while its link to the server queues. */
export class Thinning {
  /** The time between two packets of inputs. With 0, each input is sent at once. */
  gapMs = 0;
  /** Whether the link may be queueing, or has lately. */
  isWary = false;
  readonly #sign = new QueueSign(QUEUE_MS);
  #baseMs = Number.POSITIVE_INFINITY;
  #baseUpMs = Number.POSITIVE_INFINITY;
  #atMs = 0;
  #clearAtMs = 0;
  #gapAtMs = Number.NEGATIVE_INFINITY;

  /** `upMs` is the time that the packet took to the server, plus the difference between the two clocks. */
  measure(roundTripMs: number, upMs: number, nowMs: number): void {
    const elapsedMs = nowMs - this.#atMs;
    this.#atMs = nowMs;
    const driftMs = this.gapMs === 0 ? BASE_DRIFT * elapsedMs : nowMs - this.#clearAtMs > GIVE_UP_MS ? elapsedMs : 0;
    this.#baseMs = Math.min(roundTripMs, this.#baseMs + driftMs);
    this.#baseUpMs = Math.min(upMs, this.#baseUpMs + driftMs);
    // The round trip alone would also show a queue towards the client, and the other alone a server that had paused.
    const queueMs = Math.min(roundTripMs - this.#baseMs, upMs - this.#baseUpMs);
    let gapMs = this.gapMs;
    if (this.#sign.shows(queueMs, nowMs)) gapMs = Math.max(gapMs, GAP_SHARE * queueMs);
    if (queueMs < CLEAR_MS || this.gapMs < MAX_GAP_MS) this.#clearAtMs = nowMs;
    if (gapMs > 0) gapMs += (queueMs < CLEAR_MS ? -SHRINK_RATE : GROW_RATE) * elapsedMs;
    this.gapMs = Math.max(0, Math.min(MAX_GAP_MS, gapMs));
    if (this.gapMs > 0) this.#gapAtMs = nowMs;
    // Repeats grow with the queue and feed it, so they are cut at its first sign.
    this.isWary = queueMs >= QUEUE_MS || nowMs - this.#gapAtMs < WARY_MS;
  }
}
