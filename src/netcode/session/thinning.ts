/** Round trips this far above the shortest show a queue. It is more than the server lets stand on its own side. */
const QUEUE_SIGN_MS = 350;
const SIGN_SAMPLES = 2;
const CLEAR_MS = 200;
const FIRST_GAP_MS = 50;
const MAX_GAP_MS = 250;
/** The gap grows at most this often, and shrinks by this share of the time that passes. */
const GROW_EVERY_MS = 300;
const SHRINK_RATE = 0.02;
/** How fast the shortest round trip is forgotten, for a link that has become longer. */
const BASE_DRIFT = 0.02;

/** Has a client send its inputs in fewer packets while its link queues. */
export class Thinning {
  /** The least time between two packets of inputs. With 0, each input is sent at once. */
  gapMs = 0;
  #baseMs = Number.POSITIVE_INFINITY;
  #highSamples = 0;
  #atMs = 0;
  #grewAtMs = 0;

  measure(roundTripMs: number, nowMs: number): void {
    const elapsedMs = nowMs - this.#atMs;
    this.#atMs = nowMs;
    this.#baseMs = Math.min(roundTripMs, this.#baseMs + BASE_DRIFT * elapsedMs);
    const queueMs = roundTripMs - this.#baseMs;
    if (queueMs < CLEAR_MS) this.gapMs = Math.max(0, this.gapMs - SHRINK_RATE * elapsedMs);
    if (queueMs < QUEUE_SIGN_MS) this.#highSamples = 0;
    // After a stall, the packets that waited arrive together.
    else if (elapsedMs > 0 && ++this.#highSamples > SIGN_SAMPLES && nowMs - this.#grewAtMs >= GROW_EVERY_MS) {
      this.gapMs = Math.min(MAX_GAP_MS, Math.max(FIRST_GAP_MS, 2 * this.gapMs));
      this.#grewAtMs = nowMs;
    }
  }
}
