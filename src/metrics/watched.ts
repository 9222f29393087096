// The little that metrics and detectors need of a game and of its ticks. A `Model` and a `Tick` have it all.
import type { Player, State } from "../game/state.js";

interface Copier<Value> {
  create(): Value;
  copy(into: Value, from: Value): Value;
  clone(value: Value): Value;
  equal(a: Value, b: Value): boolean;
}

export interface WatchedModel {
  readonly game: { readonly tickRate: number };
  readonly tickMs: number;
  ticksIn(ms: number): number;
  readonly state: Copier<State>;
  readonly player: Copier<Player>;
  readonly input: Copier<unknown>;
  readonly outcome: Copier<unknown>;
  readonly events: { of(name: string): { readonly ops: Copier<unknown> } };
}

export interface WatchedTick {
  readonly number: number;
  readonly state: State;
  readonly events: readonly { readonly name: string; readonly data: unknown; readonly seat?: number | null }[];
  readonly joins: readonly { readonly seat: number }[];
  readonly teleports: readonly { readonly by: string; readonly key: number }[];
  readonly ended: boolean;
  readonly outcome?: unknown;
}
