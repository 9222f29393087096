import { type Desync, type DesyncEvidence, readDesync, writeDesync } from "../netcode/wire/desync.js";
import { readSeat } from "../netcode/wire/messages.js";
import { writeSeat } from "../netcode/wire/write-messages.js";
import type { BitReader, BitWriter } from "../schema/bits.js";

/** The desync for which a recording was saved. */
export interface RecordedDesync {
  /** Whose ticks the recording holds. The delta in `evidence` is the other machine's state. */
  readonly recordedBy: "sequencer" | "peer";
  /** Null for a spectator. */
  readonly seat: number | null;
  readonly desync: Desync;
  readonly evidence: DesyncEvidence;
}

export function writeRecordedDesync(w: BitWriter, { recordedBy, seat, desync, evidence }: RecordedDesync): void {
  w.bool(recordedBy === "peer");
  writeSeat(w, seat);
  writeDesync(w, desync, evidence);
}

export function readRecordedDesync(r: BitReader): RecordedDesync {
  return { recordedBy: r.bool() ? "peer" : "sequencer", seat: readSeat(r), ...readDesync(r) };
}
