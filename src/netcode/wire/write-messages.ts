// The half of messages.ts that only an authority writes. A page does without it, and a bundler splits code by whole files.

import type { Model } from "../../game/model.js";
import type { BitWriter } from "../../schema/bits.js";
import type { AnyCommand, GameEvent, Teleport } from "../../simulate/tick.js";
import { MAX_EXPLANATION_LENGTH, message, Topic, writeNamed } from "./messages.js";

export function writeSeat(w: BitWriter, seat: number | null): void {
  w.varint((seat ?? -1) + 1);
}

export function writeEvent(w: BitWriter, model: Model, event: GameEvent): void {
  writeNamed(w, model.events.of(event.name), event.data);
  writeSeat(w, event.seat);
}

export function writeCommand(w: BitWriter, model: Model, { name, data, seat }: AnyCommand): void {
  writeNamed(w, model.commandsOf(seat).of(name), data);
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

/** A teleport, which clients must not interpolate. It travels like an event, so it arrives with the next snapshot. */
export function teleportMessage(tick: number, { by, key }: Teleport): Uint8Array {
  return message(Topic.teleport, "A teleport", (w) => {
    w.varint(tick);
    w.bool(by === "seat");
    w.varint(key);
  });
}

export function explanationMessage(tick: number, cause: string, text: string, why = ""): Uint8Array {
  return message(Topic.explanation, "An explanation", (w) => {
    w.varint(tick);
    w.string(cause);
    w.string(text.slice(0, MAX_EXPLANATION_LENGTH));
    w.string(why.slice(0, MAX_EXPLANATION_LENGTH));
  });
}
