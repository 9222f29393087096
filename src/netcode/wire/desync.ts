import type { Model } from "../../game/model.js";
import type { State } from "../../game/state.js";
import { type BitReader, BitWriter, MalformedError } from "../../schema/bits.js";
import { message, Topic } from "./messages.js";

const MAX_TEXT = 400;
const MAX_ENGINE_LENGTH = 200;
/** With the texts, this fits one reliable message. */
const MAX_DELTA_BYTES = 12 * 1024;

/** A peer's confirmed state differed from the sequencer's. */
export interface Desync {
  /** The first tick at which the states differed. */
  readonly tick: number;
  /** The first field that differed. Null if the sequencer no longer had that tick. */
  readonly field: string | null;
  /** Such as "world.gold: the peer has 3, the sequencer 4". */
  readonly explanation: string;
}

/** One machine's state at the wrong tick, coded against the other's at `baseTick`. A server never decodes it. */
export interface StateDelta {
  readonly baseTick: number;
  readonly bytes: Uint8Array;
}

/** What helps to explain a desync. It is the peer's own word. */
export interface DesyncEvidence {
  /** The peer's user agent, or "". */
  readonly engine: string;
  readonly delta?: StateDelta | undefined;
}

/** Undefined if the states differ in too much. A `t.opaque` takes only its digest, because the base has one too. */
export function stateDelta(model: Model, state: State, base: State, baseTick: number): StateDelta | undefined {
  const w = new BitWriter();
  model.state.encode(w, state, base);
  return w.byteLength > MAX_DELTA_BYTES ? undefined : { baseTick, bytes: w.finish() };
}

export function desyncMessage(desync: Desync, evidence: DesyncEvidence = { engine: "" }): Uint8Array {
  return message(Topic.desync, "A desync", (w) => writeDesync(w, desync, evidence));
}

export function writeDesync(
  w: BitWriter,
  { tick, field, explanation }: Desync,
  { engine, delta }: DesyncEvidence,
): void {
  w.varint(tick);
  w.string((field ?? "").slice(0, MAX_TEXT));
  w.string(explanation.slice(0, MAX_TEXT));
  w.string(engine.slice(0, MAX_ENGINE_LENGTH));
  w.bool(delta !== undefined);
  if (delta === undefined) return;
  w.varint(delta.baseTick);
  w.varint(delta.bytes.length);
  w.bytes(delta.bytes);
}

export function readDesync(r: BitReader): { desync: Desync; evidence: DesyncEvidence } {
  const desync = { tick: r.varint(), field: r.string(MAX_TEXT) || null, explanation: r.string(MAX_TEXT) };
  const engine = r.string(MAX_ENGINE_LENGTH);
  if (!r.bool()) return { desync, evidence: { engine } };
  const [baseTick, size] = [r.varint(), r.varint()];
  if (size > MAX_DELTA_BYTES) throw new MalformedError("a desync's state is too large");
  return { desync, evidence: { engine, delta: { baseTick, bytes: new Uint8Array(r.bytes(size)) } } };
}
