// What an entity's id says about the call that created it.

import { MAX_SEATS } from "../schema/t.js";
import { CALL_SLOTS, CallKind, MAX_CREATIONS } from "./contexts.js";

/** The seat whose `move` created an entity, or undefined if another rule did. */
export function creatorOf(id: number): number | undefined {
  const slot = Math.floor(id / MAX_CREATIONS) % CALL_SLOTS;
  return slot < CallKind.spawn ? slot % MAX_SEATS : undefined;
}

/** Whether a `move` on the idle input created an entity. Its id then holds a tick in place of an input's number. */
export function isFromFill(id: number): boolean {
  return Math.floor(id / MAX_CREATIONS) % CALL_SLOTS >= CallKind.fill;
}

/** The number of the input whose `move` created an entity. */
export function inputNumberOf(id: number): number {
  return Math.floor(id / (MAX_CREATIONS * CALL_SLOTS));
}
