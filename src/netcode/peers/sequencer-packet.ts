import type { Model } from "../../game/model.js";
import { type BitReader, MalformedError } from "../../schema/bits.js";
import { InputCodec } from "../wire/input-codec.js";
import { MAX_INPUT_NUMBER } from "../wire/protocol.js";
import { LINEAGE_BITS } from "./bundle-log.js";

/** What one packet of a sequencer says, after its messages. Its byte arrays are views of that packet. */
export class SequencerPacket {
  /** The sequencer's newest tick, or −1 before the match. */
  tick = -1;
  /** Whether a new host is still waiting for the peers, and the last tick of the hosts before it. */
  isGathering = false;
  resumedTick = 0;
  /** One bit for each seat whose player has no link. */
  awaySeats = 0;
  fairDelayTicks = 0;
  targetTicks = 0;
  /** The bundles of the ticks from `firstTick` on. */
  firstTick = 0;
  /** The checksum of the history up to the tick before `firstTick`, if the sequencer still has it. */
  lineage: number | undefined;
  bundleCount = 0;
  /** By seat: inputs that wait on the sequencer. `count` is 0 where there are none. */
  readonly early: InputCodec[];
  packet: Uint8Array = new Uint8Array(0);
  readonly #model: Model;
  /** Where each bundle starts and ends in the packet. Most are repeats, which nobody looks at. */
  readonly #bounds: number[] = [];

  constructor(model: Model) {
    this.#model = model;
    const seats = model.netcode.mode === "rollback" ? model.maxSeats : 0;
    this.early = Array.from({ length: seats }, () => new InputCodec(model.input));
  }

  /** Where in `packet` the bundle of tick `firstTick + index` starts. */
  startOf(index: number): number {
    return this.#bounds[2 * index] as number;
  }

  endOf(index: number): number {
    return this.#bounds[2 * index + 1] as number;
  }

  /** Throws a `MalformedError`. */
  read(r: BitReader): void {
    this.bundleCount = 0;
    this.packet = r.source;
    for (const codec of this.early) codec.count = 0;
    this.tick = r.bool() ? r.varint() : -1;
    if (this.tick < 0) return;
    this.isGathering = r.bool();
    this.resumedTick = r.varint();
    this.awaySeats = r.bool() ? r.bits(this.#model.maxSeats) : 0;
    const most = this.#model.ticksIn(1000);
    this.fairDelayTicks = Math.min(most, r.varint());
    this.targetTicks = Math.min(most, r.varint());
    this.firstTick = r.varint();
    this.lineage = r.bool() ? r.bits(LINEAGE_BITS) : undefined;
    for (let size = r.varint(); size > 0; size = r.varint()) {
      const start = r.skipBytes(size);
      const at = 2 * this.bundleCount++;
      this.#bounds[at] = start;
      this.#bounds[at + 1] = start + size;
    }
    if (this.tick >= MAX_INPUT_NUMBER) throw new MalformedError("the sequencer's tick is out of range");
    if (this.early.length === 0) return;
    r.align();
    for (let seat = r.varint() - 1; seat >= 0; seat = r.varint() - 1) {
      const codec = this.early[seat];
      if (codec === undefined) throw new MalformedError("an early input has an impossible seat");
      codec.read(r, -1);
      if (codec.count > codec.newest) throw new MalformedError("an early input is for a tick before the match");
    }
  }
}
