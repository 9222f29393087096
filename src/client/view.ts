import type { EventOf, GameSchemas, OutcomeOf, PlayerOf, SettingsOf, StateOf } from "../game/types.js";
import type { DeepReadonly } from "../schema/t.js";

/** An event, as something to show or to sound. */
export type Effect<G extends GameSchemas> = EventOf<G> & {
  /** The same when the effect starts and when it is cancelled. */
  readonly id: number;
  /** Whether this machine's own move emitted it, ahead of the server. Only these can be cancelled. */
  readonly predicted: boolean;
};

/** What to draw in one frame. Its objects are reused, so copy what you want to remember. */
export interface View<G extends GameSchemas> {
  /** The world and the other players, between two snapshots; this machine's player, predicted and smoothed, as are its projectiles and any predicted remotes. */
  readonly state: DeepReadonly<StateOf<G>>;
  /** This machine's player, which is also in `state.players`. Undefined for a spectator. */
  readonly self: DeepReadonly<PlayerOf<G>> | undefined;
  /** That player in the server's newest snapshot, while the overlay asks for it to be drawn. */
  readonly ghost: DeepReadonly<PlayerOf<G>> | undefined;
  /** The effects to start in this frame. Reading this takes them: no other view has the same ones. */
  readonly effects: readonly Effect<G>[];
  /** Effects that were started, and that the server says never happened. Reading this takes them too. */
  readonly cancelled: readonly Effect<G>[];
  readonly settings: DeepReadonly<SettingsOf<G>>;
  /** What `ctx.end` was given, once the match is over. */
  readonly outcome: DeepReadonly<OutcomeOf<G>> | undefined;
  /** The tick at which the world and the other players are drawn. It has a fraction. */
  readonly tick: number;
  /** This machine's time, for animations. */
  readonly timeMs: number;
}

/** An `HTMLCanvasElement`, in a project that has the DOM's types. */
type Canvas = typeof globalThis extends { HTMLCanvasElement: { prototype: infer Element } } ? Element : unknown;

/** Takes a canvas, and returns the function that draws each frame on it. */
export type Renderer<G extends GameSchemas> = (canvas: Canvas) => (view: View<G>) => void;
