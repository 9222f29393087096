import type { MessageType, MessageTypes, Model } from "../../game/model.js";
import { type BitReader, BitWriter, MalformedError } from "../../schema/bits.js";
import type { ValueFault } from "../../schema/compile.js";
import { MAX_SEATS } from "../../schema/t.js";
import { settleMessage } from "../../simulate/contexts.js";
import type { AnyCommand, Command, GameEvent, Teleport } from "../../simulate/tick.js";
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
const MAX_EXPLANATION_LENGTH = 1000;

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

function writeNamed(w: BitWriter, type: MessageType, data: unknown): void {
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

export function writeSeat(w: BitWriter, seat: number | null): void {
  w.varint((seat ?? -1) + 1);
}

export function writeEvent(w: BitWriter, model: Model, event: GameEvent): void {
  writeNamed(w, model.events.of(event.name), event.data);
  writeSeat(w, event.seat);
}

export function readEvent(r: BitReader, model: Model, tick: number): GameEvent {
  const { name, data } = readNamed(r, model.events);
  return { name, data, seat: readSeat(r), tick };
}

export function writeCommand(w: BitWriter, model: Model, { name, data, seat }: AnyCommand): void {
  writeNamed(w, model.commandsOf(seat).of(name), data);
}

export function readCommand<Seat extends number | null>(r: BitReader, model: Model, seat: Seat): Command<Seat> {
  return { ...readNamed(r, model.commandsOf(seat)), seat };
}

/** A confirmed event for clients. `inputNumber` is that of the move that emitted it, or 0. */
export function eventMessage(model: Model, event: GameEvent, inputNumber: number): Uint8Array {
  const { ops } = model.events.of(event.name);
  return message(Topic.event, `The event "${event.name}"`, (w) => {
    w.varint(event.tick);
    w.varint(inputNumber);
    writeEvent(w, model, { ...event, data: ops.copyVisible(ops.create(), event.data) });
  });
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

/** Says that the commands from this message number on reached the server after the last tick. */
export function tooLateMessage(firstNumber: number): Uint8Array {
  return message(Topic.tooLate, "A notice of late commands", (w) => w.varint(firstNumber));
}

/** The end of a match. `outcome` is undefined if it was stopped from outside. */
export function outcomeMessage({ outcome: ops }: Model, outcome: unknown): Uint8Array {
  return message(Topic.outcome, "The outcome", (w) => {
    w.bool(outcome !== undefined);
    if (outcome !== undefined) ops.encode(w, ops.copyVisible(ops.create(), outcome), ops.create());
  });
}

export function readOutcome(r: BitReader, { outcome: ops }: Model): unknown {
  return r.bool() ? ops.decode(r, ops.create(), ops.create()) : undefined;
}

/** A teleport, which clients must not interpolate. It travels like an event, so it arrives with the next snapshot. */
export function teleportMessage(tick: number, { by, key }: Teleport): Uint8Array {
  return message(Topic.teleport, "A teleport", (w) => {
    w.varint(tick);
    w.bool(by === "seat");
    w.varint(key);
  });
}

export function readTeleport(r: BitReader): Teleport & { readonly tick: number } {
  return { tick: r.varint(), by: r.bool() ? "seat" : "id", key: r.varint() };
}

/** The server's answer to a misprediction. `tick` is that of the snapshot that brought the correction. */
export interface SharedCause {
  readonly tick: number;
  readonly cause: string;
  readonly text: string;
}

export function explanationMessage(tick: number, cause: string, text: string): Uint8Array {
  return message(Topic.explanation, "An explanation", (w) => {
    w.varint(tick);
    w.string(cause);
    w.string(text.slice(0, MAX_EXPLANATION_LENGTH));
  });
}

export function readExplanation(r: BitReader): SharedCause {
  return { tick: r.varint(), cause: r.string(MAX_EXPLANATION_LENGTH), text: r.string(MAX_EXPLANATION_LENGTH) };
}
