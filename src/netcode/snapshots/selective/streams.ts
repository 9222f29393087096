/*
 * A selective snapshot carries things one by one. Each has a small handle for as long as the client holds it:
 *
 *   tick, number, the width of a handle
 *   1, handle                          for each thing that is gone; then 0
 *   1, handle, age, [stream, key], delta    for each that is sent; then 0
 *   whether nothing was left out
 *
 * A delta is against the thing as it was in the snapshot `age` before this one, which the client has acknowledged. With
 * age 0 the thing is new, and the delta is against a blank. An age is one bit where it repeats the last.
 */
import type { Model } from "../../../game/model.js";
import { compile, type Ops } from "../../../schema/compile.js";
import { schemaOf, t } from "../../../schema/t.js";

/** Snapshots that an acknowledgement may still be about. About three seconds. */
export const REMEMBERED_SNAPSHOTS = 64;
export const HANDLE_WIDTH_BITS = 5;
export const MAX_HANDLE_BITS = 20;
/** The indexes of the fixed streams in `streamsOf`. The lists of entities follow them. */
export const COMMONS = 0;
export const PLAYERS = 1;

/** A player, as it is sent in a game whose remotes are predicted. */
export interface DrivenPlayer {
  seat: number;
  player: unknown;
  input: unknown;
}

/** One sort of thing that a snapshot carries. */
export interface Stream {
  readonly ops: Ops<unknown>;
  /** Null for the stream whose only item is the world without its entities. */
  readonly key: "id" | "seat" | null;
  readonly maxLength: number;
  /** Made when `blankOf` is first asked. */
  blank?: unknown;
}

export function streamsOf(model: Model): Stream[] {
  const { game, playerSchema, netcode } = model;
  const driven = netcode.remotes === "predict" && t.struct({ seat: t.seat(), player: playerSchema, input: game.input });
  return [
    { ops: model.world, key: null, maxLength: 1 },
    { ops: compile<unknown>(driven || playerSchema), key: "seat", maxLength: game.seats.max },
    ...model.entityLists.map(({ item, maxLength }): Stream => ({ ops: compile(schemaOf(item)), key: "id", maxLength })),
  ];
}

/** What a new thing's delta is against. The next call reuses it. */
export function blankOf(stream: Stream, key: number): unknown {
  stream.blank ??= stream.ops.create();
  if (stream.key !== null) (stream.blank as Record<string, number>)[stream.key] = key;
  return stream.blank;
}
