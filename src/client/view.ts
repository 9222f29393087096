import type { GameSchemas, PlayerOf, SettingsOf, StateOf } from "../game/types.js";
import type { DeepReadonly } from "../schema/t.js";

/** What to draw in one frame. Its objects are reused, so copy what you want to remember. */
export interface View<G extends GameSchemas> {
  readonly state: DeepReadonly<StateOf<G>>;
  /** This machine's player, which is also in `state.players`. Undefined for a spectator. */
  readonly self: DeepReadonly<PlayerOf<G>> | undefined;
  readonly settings: DeepReadonly<SettingsOf<G>>;
  /** The tick at which the world and the other players are drawn. It has a fraction. */
  readonly tick: number;
  /** This machine's time, for animations. */
  readonly timeMs: number;
}

/** An `HTMLCanvasElement`, in a project that has the DOM's types. */
type Canvas = typeof globalThis extends { HTMLCanvasElement: { prototype: infer Element } } ? Element : unknown;

/** Takes a canvas, and returns the function that draws each frame on it. */
export type Renderer<G extends GameSchemas> = (canvas: Canvas) => (view: View<G>) => void;
