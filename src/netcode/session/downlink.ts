import { MalformedError } from "../../schema/bits.js";
import { Flow } from "../wire/flow.js";
import type { Fragments } from "../wire/fragments.js";
import { MAX_PACKET_BYTES, type Wire } from "../wire/protocol.js";
import { REPEAT_BYTES } from "../wire/reliable.js";
import { type Receipt, sendProbe, Transfer } from "../wire/transfer.js";

/** A snapshot up to this size is sent in plain pieces, since the next one replaces it if a piece is lost. */
const MAX_PLAIN_BYTES = 3 * MAX_PACKET_BYTES;
/** Larger ones are too, once this many in a row have arrived at the first try and about as fast as a small one. */
const CLEAN_TRANSFERS = 3;
const CLEAN_SLACK_MS = 100;
/** Pieces are taken not to get through when none has been acknowledged for a round trip and this long. */
const FAILING_MS = 250;
/** A stream that holds this much of unread snapshots has stalled: more would be superseded before they arrive. */
const MAX_BACKLOG_MS = 500;
/** A stream may always hold this many unread snapshots, because even a healthy one has one in transit. */
const MIN_BACKLOG_SNAPSHOTS = 2;
/** The least wait before a sender that has no room asks whether its packets were lost. */
const PROBE_AFTER_MS = 150;
/** Snapshots go on for this long beside the transfer of a state, so that a small repair makes no pause. */
const BESIDE_STATE_MS = 500;
/** New messages pass once in a round trip, so a snapshot's may take that and this much more of the link's time. */
const MESSAGE_SHARE_MS = 250;
const MAX_MESSAGE_ROOM = 1024 * 1024;

/** Decides when a client is sent a snapshot, and how each packet travels. */
export class Downlink {
  readonly flow = new Flow();
  /** The large packet that is on its way. */
  transfer: Transfer | undefined;
  session = 0;
  /** What the client will acknowledge the last snapshot by. */
  sentMark = -1;
  readonly wire: Wire;
  readonly #fragments: Fragments;
  #transfers = 0;
  /** Whether the transfer holds a state for a peer, and not a packet that the next ones must follow. */
  #isOfState = false;
  #cleanTransfers = 0;
  #mark = -1;
  /** When the first snapshot in pieces was sent that no acknowledgement has followed. */
  #unansweredSinceMs: number | undefined;
  #sequence = 0;
  /** The sizes of the newest snapshots, as many as a stream may hold unread, their sum, and how many were ever sent. */
  readonly #snapshotSizes: Uint32Array;
  #snapshotBytes = 0;
  #snapshots = 0;

  constructor(wire: Wire, fragments: Fragments, snapshotRate: number) {
    this.#snapshotSizes = new Uint32Array(
      Math.max(MIN_BACKLOG_SNAPSHOTS, Math.ceil((snapshotRate * MAX_BACKLOG_MS) / 1000)),
    );
    this.wire = wire;
    this.#fragments = fragments;
  }

  /** Call it for each snapshot that is due. Returns how many bytes of messages it may have, or 0 if it must be left out. */
  room(nowMs: number): number {
    const { flow, transfer } = this;
    if (transfer !== undefined) {
      if (this.#isOfState && nowMs - transfer.startedAtMs < BESIDE_STATE_MS) return MAX_PACKET_BYTES;
      flow.holdBack();
      return 0;
    }
    if (this.#snapshots >= this.#snapshotSizes.length && this.wire.backlogBytes >= this.#snapshotBytes) {
      flow.holdBack();
      return 0;
    }
    if (!flow.takesSnapshot(nowMs)) {
      if (nowMs - flow.sentAtMs >= Math.max(PROBE_AFTER_MS, flow.baseRttMs))
        sendProbe(this.wire, this.session, flow, nowMs);
      return 0;
    }
    const shareBytes = Math.min(MAX_MESSAGE_ROOM, (flow.bytesPerSec * (flow.baseRttMs + MESSAGE_SHARE_MS)) / 1000);
    return Math.max(shareBytes, flow.isLimited ? MAX_PACKET_BYTES / 2 : REPEAT_BYTES);
  }

  /** `isOneOff` is for a snapshot that the next would only repeat: a first one, or one with a backlog of messages. */
  sendSnapshot(packet: Uint8Array, mark: number, isOneOff: boolean, nowMs: number): void {
    const isLarge = packet.length > MAX_PLAIN_BYTES;
    const isFailing = nowMs - (this.#unansweredSinceMs ?? nowMs) > this.flow.baseRttMs + FAILING_MS;
    if (isFailing || !isLarge) this.#cleanTransfers = 0;
    this.sentMark = mark;
    if (packet.length > MAX_PACKET_BYTES && this.transfer === undefined) {
      if (isOneOff || isFailing || (isLarge && this.#cleanTransfers < CLEAN_TRANSFERS)) {
        this.#start(packet, nowMs);
        return;
      }
      this.#unansweredSinceMs ??= nowMs;
    }
    const slot = this.#snapshots++ % this.#snapshotSizes.length;
    this.#snapshotBytes += packet.length - (this.#snapshotSizes[slot] as number);
    this.#snapshotSizes[slot] = packet.length;
    this.flow.send(packet.length, nowMs, mark);
    this.#fragments.send(this.wire, this.session, packet);
  }

  /** Sends a peer a whole state. No transfer may be running. */
  sendState(packet: Uint8Array, nowMs: number): void {
    this.#start(packet, nowMs, true);
  }

  /** Sends a welcome or a refusal, each time that the client asks. */
  sendAnswer(packet: Uint8Array, nowMs: number): void {
    if (packet.length <= MAX_PLAIN_BYTES) this.#fragments.send(this.wire, this.session, packet);
    else if (this.#transfers === 0) this.#start(packet, nowMs);
  }

  /** Takes what a packet of inputs acknowledges. */
  acknowledge(mark: number, sequence: number, heldMs: number, nowMs: number): void {
    this.#sequence = Math.max(this.#sequence, sequence);
    this.flow.acknowledgeMark(mark, heldMs, nowMs);
    if (mark > this.#mark) this.#unansweredSinceMs = undefined;
    this.#mark = mark;
    if (this.transfer !== undefined) this.#finishIfDone(this.transfer, nowMs);
  }

  receive(receipt: Receipt, nowMs: number): void {
    const { flow, transfer } = this;
    if (receipt.serial > flow.serial) throw new MalformedError("a receipt is for a packet that was never sent");
    if (transfer === undefined) flow.acknowledge(receipt.serial, 0, nowMs);
    else {
      transfer.receive(receipt, nowMs);
      transfer.pump(nowMs);
      this.#finishIfDone(transfer, nowMs);
    }
  }

  #start(packet: Uint8Array, nowMs: number, isOfState = false): void {
    this.#isOfState = isOfState;
    this.#unansweredSinceMs = undefined;
    this.transfer = new Transfer(++this.#transfers, packet.slice(), this, nowMs);
    this.transfer.pump(nowMs);
  }

  /** The next snapshot is a delta against what the client acknowledges, so it waits for the inputs that follow the last part. */
  #finishIfDone(
    { finishedAtSequence = Number.POSITIVE_INFINITY, hasResent, startedAtMs }: Transfer,
    nowMs: number,
  ): void {
    if (finishedAtSequence > this.#sequence) return;
    const isClean = !hasResent && nowMs - startedAtMs < this.flow.baseRttMs + CLEAN_SLACK_MS;
    this.#cleanTransfers = isClean ? this.#cleanTransfers + 1 : 0;
    this.transfer = undefined;
  }
}
