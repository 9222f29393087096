// Congestion control by delay. Loss alone never slows a sender, because a game's links lose packets at any rate of sending.
import { QueueSign } from "./queue-sign.js";

/** A last round trip this far above the shortest may be the start of a queue. */
const WARY_MS = 100;
/** Jitter keeps a round trip nearer than this to the shortest. */
const QUEUE_MS = 200;
/** What may be in flight, beyond a round trip's worth: on a link that keeps up, on one that queues, and in a transfer. */
const FREE_SLACK_MS = 500;
const TIGHT_SLACK_MS = 150;
const BULK_SLACK_MS = 300;
/** On a link that keeps up, this much more may be in flight, so that a small game never notices an outage. */
const FREE_BYTES = 4096;
const FIRST_BULK_BYTES = 14_400;
const LEAST_BULK_BYTES = 2400;
/** The link has recovered once fewer than this share of snapshots are held back. */
const RECOVERED_SHARE = 0.2;
const SHARE_GAIN = 1 / 32;
/** The rate is the highest of the last one to two spans. A sample covers at least `MIN_SAMPLE_MS`. */
const RATE_SPAN_MS = 500;
const MIN_SAMPLE_MS = 50;
/** A queue that never empties hides a change in the shortest round trip, so it is emptied this often. */
const DRAIN_EVERY_MS = 10_000;
/**
 * A round trip that stays long for this time without growing is taken for a longer link. If that happens again soon, it may
 * be a queue that grows slowly, and is emptied to see.
 */
const STEADY_MS = 700;
const MAX_HELD_MS = 1000;
const HELD_DECAY = 0.9;
/** A client that never answers its probes cannot make the list grow. */
const MAX_RECORDS = 8192;

/** A packet that is not yet acknowledged. */
interface Sent {
  readonly atMs: number;
  readonly bytes: number;
  /** What the client will acknowledge a snapshot by. Undefined for a part of a transfer, and for a probe. */
  readonly mark: number | undefined;
  /** How much had been delivered when it was sent, and by when. */
  readonly delivered: number;
  readonly deliveredAtMs: number;
  readonly wasAlone: boolean;
}

/** What one link carries towards a client, and how much more may be sent. */
export class Flow {
  /** Whether snapshots are being held back because the link queues. */
  isLimited = false;
  /** How many snapshots have been held back, for any reason. */
  skipped = 0;
  /** The number of the last packet sent, from 1, and when that was. */
  serial = 0;
  sentAtMs = Number.NEGATIVE_INFINITY;
  readonly #sent: Sent[] = [];
  #inFlightBytes = 0;
  #snapshotBytes = 0;
  #mark = -1;
  #delivered = 0;
  #deliveredAtMs = 0;
  #rate = 0;
  #earlierRate = 0;
  #rateSinceMs = 0;
  #baseMs = Number.POSITIVE_INFINITY;
  #baseAtMs = 0;
  /** The last round trip, if its packet had the link to itself. */
  #aloneMs: number | undefined;
  readonly #sign = new QueueSign(QUEUE_MS);
  /** While the link queues: the recent share of snapshots that were held back. Otherwise 0. */
  #heldShare = 0;
  #stretchAtMs = 0;
  /** How long the client has lately waited before it acknowledges. */
  #heldMs = 0;
  /** When a round trip was last near the shortest. */
  #calmAtMs = 0;
  #raisedAtMs = Number.NEGATIVE_INFINITY;
  #isDraining = false;

  /** The delivery rate. It is a lower bound while the game sends less than the link can carry. */
  get bytesPerSec(): number {
    return Math.max(this.#rate, this.#earlierRate);
  }

  /** The round trip with no queue, or 0 before the first. */
  get baseRttMs(): number {
    return Number.isFinite(this.#baseMs) ? this.#baseMs : 0;
  }

  /** Whether a part of a transfer may be sent. */
  get hasBulkRoom(): boolean {
    const { baseRttMs } = this;
    const isTight = this.#heldShare > 0;
    const window = this.#bytesIn(baseRttMs + Math.max(BULK_SLACK_MS, isTight ? 0 : baseRttMs));
    return this.#inFlightBytes < Math.max(window, isTight ? LEAST_BULK_BYTES : FIRST_BULK_BYTES);
  }

  /** Whether a snapshot that is due may be sent. Ask once for each. */
  takesSnapshot(nowMs: number): boolean {
    const isTight = this.#heldShare > 0;
    const hasRoom =
      this.#inFlightBytes === 0 || (!this.#isDraining && (isTight ? this.#hasTightRoom(nowMs) : this.#hasFreeRoom()));
    // While a probe is out, the wait is more likely for a lost packet than for a queue.
    if (!hasRoom) this.holdBack(this.#sent.at(-1)?.bytes !== 0);
    else if (isTight) {
      this.#heldShare *= 1 - SHARE_GAIN;
      if (this.#heldShare < RECOVERED_SHARE) this.#heldShare = 0;
      this.isLimited &&= this.#heldShare > 0;
    }
    return hasRoom;
  }

  /** Notes a snapshot that was due and is not sent. */
  holdBack(isForQueue = false): void {
    this.skipped++;
    if (this.#heldShare === 0) return;
    this.isLimited = true;
    if (isForQueue) this.#heldShare += SHARE_GAIN * (1 - this.#heldShare);
  }

  /** Notes a packet, and returns its serial number. A probe has no bytes. */
  send(bytes: number, nowMs: number, mark?: number): number {
    const wasAlone = this.#inFlightBytes === 0;
    if (wasAlone) this.#deliveredAtMs = nowMs;
    if (this.#sent.length >= MAX_RECORDS) this.#inFlightBytes -= (this.#sent.shift() as Sent).bytes;
    this.#sent.push({
      atMs: nowMs,
      bytes,
      mark,
      delivered: this.#delivered,
      deliveredAtMs: this.#deliveredAtMs,
      wasAlone,
    });
    this.#inFlightBytes += bytes;
    if (mark !== undefined) this.#snapshotBytes = bytes;
    this.sentAtMs = nowMs;
    return ++this.serial;
  }

  /** The client has the first snapshot with this mark, and had it for `heldMs` before it said so. */
  acknowledgeMark(mark: number, heldMs: number, nowMs: number): void {
    if (mark === this.#mark) return;
    this.#heldMs = Math.max(Math.min(heldMs, MAX_HELD_MS), HELD_DECAY * this.#heldMs);
    this.#mark = mark;
    const sent = this.#sent;
    for (let index = 0; index < sent.length; index++) {
      if ((sent[index] as Sent).mark !== mark) continue;
      this.#settle(index, nowMs, heldMs);
      return;
    }
  }

  /**
   * The packet with this serial number has arrived, so the earlier ones have arrived or are lost. `partBytes` of a transfer
   * are newly known to have arrived. Returns when the packet was sent, unless this is old news.
   */
  acknowledge(serial: number, partBytes: number, nowMs: number): number | undefined {
    this.#delivered += partBytes;
    const index = this.#sent.length - 1 - (this.serial - serial);
    const atMs = this.#sent[index]?.atMs;
    if (atMs !== undefined) this.#settle(index, nowMs);
    return atMs;
  }

  #bytesIn(durationMs: number): number {
    return (this.bytesPerSec * (durationMs + this.#heldMs)) / 1000;
  }

  #hasFreeRoom(): boolean {
    const isWary = this.#sign.extraMs > WARY_MS;
    const window = isWary
      ? this.#bytesIn(this.baseRttMs + QUEUE_MS)
      : FREE_BYTES + this.#bytesIn(this.baseRttMs + FREE_SLACK_MS);
    return this.#inFlightBytes <= window;
  }

  #hasTightRoom(nowMs: number): boolean {
    const window = this.#bytesIn(this.baseRttMs + TIGHT_SLACK_MS);
    if (this.#inFlightBytes + this.#snapshotBytes <= window) return true;
    // The window follows the rate, so with few packets in flight only one packet too many can show that there is more room.
    if (this.#inFlightBytes >= window || nowMs < this.#stretchAtMs) return false;
    this.#stretchAtMs = nowMs + RATE_SPAN_MS + this.baseRttMs;
    return true;
  }

  #settle(index: number, nowMs: number, heldMs = 0): void {
    let packet!: Sent;
    for (let left = index; left >= 0; left--) {
      packet = this.#sent.shift() as Sent;
      this.#inFlightBytes -= packet.bytes;
      if (packet.mark !== undefined) this.#delivered += packet.bytes;
    }
    this.#deliveredAtMs = nowMs;
    if (this.#delivered > packet.delivered)
      this.#noteRate(
        (1000 * (this.#delivered - packet.delivered)) / Math.max(MIN_SAMPLE_MS, nowMs - packet.deliveredAtMs),
        nowMs,
      );
    this.#noteRoundTrip(Math.max(0, nowMs - packet.atMs - heldMs), packet.wasAlone, nowMs);
  }

  #noteRate(bytesPerSec: number, nowMs: number): void {
    if (nowMs - this.#rateSinceMs >= RATE_SPAN_MS + this.baseRttMs) {
      this.#earlierRate = this.#rate;
      this.#rate = 0;
      this.#rateSinceMs = nowMs;
    }
    this.#rate = Math.max(this.#rate, bytesPerSec);
  }

  #noteRoundTrip(sampleMs: number, wasAlone: boolean, nowMs: number): void {
    const isFresh = wasAlone && (this.#isDraining || this.#aloneMs !== undefined);
    if (isFresh || sampleMs <= this.#baseMs) {
      this.#baseMs = Math.min(sampleMs, this.#aloneMs ?? sampleMs);
      this.#baseAtMs = nowMs;
    }
    this.#aloneMs = wasAlone ? sampleMs : undefined;
    const wasCalm = this.#sign.extraMs <= WARY_MS;
    if (this.#sign.shows(sampleMs - this.#baseMs, nowMs)) this.#heldShare = 1;
    if (this.#sign.extraMs <= WARY_MS || wasCalm) this.#calmAtMs = nowMs;
    const isTight = this.#heldShare > 0;
    const isSteady = !isTight && nowMs - this.#calmAtMs > STEADY_MS;
    if (isSteady && nowMs - this.#raisedAtMs > DRAIN_EVERY_MS) {
      this.#baseMs = sampleMs;
      this.#raisedAtMs = this.#calmAtMs = nowMs;
    } else this.#isDraining = isSteady || (isTight && nowMs - this.#baseAtMs > DRAIN_EVERY_MS);
  }
}
