import type { Entity } from "../../game/entities.js";
import type { Model } from "../../game/model.js";
import type { ProjectileList } from "../../game/projectiles.js";
import type { Player, State } from "../../game/state.js";
import type { GameSchemas } from "../../game/types.js";
import type { Lerp } from "../../kit/interpolator.js";
import { Smoother } from "../../kit/smoother.js";
import type { ClientEnd } from "../../netcode/client-end.js";
import type { CorrectionGauge } from "../../netcode/correction-gauge.js";
import type { ClientListener, FollowerFactory } from "../../netcode/session/follower.js";
import type { Correction } from "../../netcode/session/prediction.js";
import type { Ops } from "../../schema/compile.js";
import type { CallObserver } from "../../simulate/call.js";
import type { GameEvent } from "../../simulate/tick.js";
import type { ClientDriver } from "../driver.js";
import type { ConnectOptions } from "../types.js";

/** Keeps a blend short of its second state, at which discrete fields would switch to the older one's. */
export const JUST_AFTER = 1e-9;

/** A view without its effects. */
export interface Scene {
  state: State;
  self: Player | undefined;
  ghost: Player | undefined;
  settings: unknown;
  outcome: unknown;
  tick: number;
  timeMs: number;
}

/** A `View` of a game whose types are not known. */
export interface AnyView extends Scene {
  readonly effects: readonly AnyEffect[];
  readonly cancelled: readonly AnyEffect[];
}

/** What a presentation is made with. */
export interface PresentationSetup {
  readonly model: Model;
  readonly nowMs: () => number;
  /** The client's end, which is made after its presentation. */
  readonly end: () => ClientEnd;
  readonly gauge: CorrectionGauge;
  readonly smoothing: NonNullable<ConnectOptions<GameSchemas>["smoothing"]>;
  readonly onDesync: ConnectOptions<GameSchemas>["onDesync"];
  readonly observer?: CallObserver | undefined;
  /** Told where a predicted projectile was and is, when the server first confirms it. */
  readonly onJoin?: (list: ProjectileList, seen: Entity, settled: Entity) => void;
}

/** Makes what is drawn from what a client knows. Nothing in one is ever read by a rule. */
export interface Presentation {
  /** The listener to give to the client's end. */
  readonly listener: ClientListener;
  /** How far behind their arrival snapshots are drawn, in a mode that has them. */
  readonly delayMs: number | null;
  /** How the repairs of desyncs were drawn. */
  readonly repairs: { readonly smoothed: number; readonly snapped: number };
  showsGhost: boolean;
  inputTaken(): void;
  /** Whether the correction that is being told was drawn as a jump. */
  wasSnapped(correction: Correction): boolean;
  view(driver: ClientDriver, outcome: unknown, nowMs: number): AnyView | undefined;
}

/** A mode's own parts of a client. */
export interface ModeSupport {
  readonly follow: FollowerFactory;
  readonly present: (setup: PresentationSetup) => Presentation;
}

export function blankScene({ state }: Model): Scene {
  const nothing = { self: undefined, ghost: undefined, settings: undefined, outcome: undefined };
  return { ...nothing, state: state.create(), tick: 0, timeMs: 0 };
}

export function lerpOf<T>(ops: Ops<T>): Lerp<T> {
  return (into, a, b, alpha) => ops.lerp(into ?? ops.create(), a, b, alpha);
}

export function playerSmoother({ model: { player }, gauge, smoothing }: PresentationSetup): Smoother<Player> {
  return new Smoother({
    lerp: lerpOf(player),
    halfLifeMs: smoothing.halfLifeMs,
    snapAbove: smoothing.snapAbove ?? gauge.snapDistance,
    distance: smoothing.snapAbove === undefined ? player.distance : (a, b) => gauge.sizeOf(a, b),
  });
}

/** Combines two listeners into one that calls both. */
export function both(first: ClientListener, second: ClientListener | undefined): ClientListener {
  const merged = { ...first } as Record<string, (...args: unknown[]) => void>;
  for (const [name, also] of Object.entries(second ?? {})) {
    const own = merged[name];
    merged[name] = (...args) => {
      own?.(...args);
      also(...args);
    };
  }
  return merged;
}

/** An effect of a game whose types are not known. */
export type AnyEffect = GameEvent & { readonly id: number; readonly predicted: boolean };
