import type { BitReader } from "../../schema/bits.js";
import { message, Topic } from "./messages.js";

const MAX_TEXT = 400;

/** A peer's confirmed state differed from the sequencer's. */
export interface Desync {
  /** The first tick at which the states differed. */
  readonly tick: number;
  /** The first field that differed. Null if the sequencer no longer had that tick. */
  readonly field: string | null;
  /** Such as "world.gold: the peer has 3, the sequencer 4". */
  readonly explanation: string;
}

export function desyncMessage({ tick, field, explanation }: Desync): Uint8Array {
  return message(Topic.desync, "A desync", (w) => {
    w.varint(tick);
    w.string((field ?? "").slice(0, MAX_TEXT));
    w.string(explanation.slice(0, MAX_TEXT));
  });
}

export function readDesync(r: BitReader): Desync {
  return { tick: r.varint(), field: r.string(MAX_TEXT) || null, explanation: r.string(MAX_TEXT) };
}
