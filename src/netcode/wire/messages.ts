import type { MessageType, MessageTypes, Model } from "../../game/model.js";
import { type BitReader, BitWriter, MalformedError } from "../../schema/bits.js";
import type { ValueFault } from "../../schema/compile.js";
import { MAX_SEATS } from "../../schema/t.js";
import { settleMessage } from "../../simulate/contexts.js";
import type { Command, GameEvent, Teleport } from "../../simulate/tick.js";
import { MAX_MESSAGE_BYTES } from "./reliable.js";

/** What a reliable message holds. */
export const Topic = {
  event: 0,
  command: 1,
  outcome: 2,
  teleport: 3,
  misprediction: 4,
  explanation: 5,
  repair: 7,
  desync: 8,
  bundles: 9,
  tooLate: 10,
} as const;

/** An explanation is cut to this many characters. */
export const MAX_EXPLANATION_LENGTH = 1000;

const writer = /* @__PURE__ */ new BitWriter();

/** Makes a reliable message. `what` names it if it turns out too large. */
export function message(topic: number, what: string, write: (w: BitWriter) => void): Uint8Array {
  writer.reset();
  writer.varint(topic);
  write(writer);
  if (writer.byteLength > MAX_MESSAGE_BYTES) {
    throw new RangeError(
      `${what} takes ${writer.byteLength} bytes, and the limit is ${MAX_MESSAGE_BYTES}. Split it up.`,
    );
  }
  return writer.finish().slice();
}

export function writeNamed(w: BitWriter, type: MessageType, data: unknown): void {
  w.varint(type.index);
  type.ops.encode(w, data, type.blank);
}

function readNamed(r: BitReader, types: MessageTypes): { name: string; data: unknown } {
  const type = types.all[r.varint()];
  if (type === undefined) throw new MalformedError("it names an event or a command that the game lacks");
  return { name: type.name, data: type.ops.decode(r, type.ops.create(), type.blank) };
}

export function readSeat(r: BitReader): number | null {
  const seat = r.varint() - 1;
  if (seat >= MAX_SEATS) throw new MalformedError("it names an impossible seat");
  return seat < 0 ? null : seat;
}

export function readEvent(r: BitReader, model: Model, tick: number): GameEvent {
  const { name, data } = readNamed(r, model.events);
  return { name, data, seat: readSeat(r), tick };
}

export function readCommand<Seat extends number | null>(r: BitReader, model: Model, seat: Seat): Command<Seat> {
  return { ...readNamed(r, model.commandsOf(seat)), seat };
}

/** A command for the server. Throws if it does not fit its schema. */
export function commandMessage(model: Model, name: string, raw: unknown): Uint8Array {
  return checkedCommand(model.commands, name, raw).message;
}

/** A copy of a command's data, rounded to its schema, and its message. Throws if it does not fit. */
export function checkedCommand(
  types: MessageTypes,
  name: string,
  raw: unknown,
): { data: unknown; message: Uint8Array } {
  const type = types.byName.get(name);
  if (type === undefined) throw new TypeError(`The command ${types.unknown(name)}`);
  const faults: ValueFault[] = [];
  const data = settleMessage(type.ops, raw, faults);
  const fault = faults[0];
  if (fault !== undefined)
    throw new TypeError(`The command "${name}" does not fit its schema. ${fault.path}: ${fault.message}`);
  return { data, message: message(Topic.command, `The command "${name}"`, (w) => writeNamed(w, type, data)) };
}

export function readOutcome(r: BitReader, { outcome: ops }: Model): unknown {
  return r.bool() ? ops.decode(r, ops.create(), ops.create()) : undefined;
}

export function readTeleport(r: BitReader): Teleport & { readonly tick: number } {
  return { tick: r.varint(), by: r.bool() ? "seat" : "id", key: r.varint() };
}

/** Why a correction has no cause. The authority gives the first three, and the client's own end the others. */
export type SkipReason = "budget" | "span" | "failed" | "link" | "size";

/**
 * The server's answer to a misprediction. `tick` is that of the snapshot that brought the correction. If `cause` is
 * empty, `text` is a `SkipReason`.
 */
export interface SharedCause {
  readonly tick: number;
  readonly cause: string;
  readonly text: string;
  /** The part of `text` that gives the reasons. */
  readonly why?: string;
}

export function readExplanation(r: BitReader): SharedCause {
  const string = (): string => r.string(MAX_EXPLANATION_LENGTH);
  return { tick: r.varint(), cause: string(), text: string(), why: string() };
}
