import * as v from "valibot";
import type { GameSchemas, InputOf, PlayerOf, StateOf } from "../../game/types.js";
import { checkConfigShape } from "../../node/check-shape.js";
import { isRecord, refuseUnknownKeys } from "../../node/values.js";
import type { DeepReadonly } from "../../schema/t.js";

/** A place, in world units. */
export interface Position {
  readonly x: number;
  readonly y?: number;
  readonly z?: number;
}

/** When the detectors fire. Lengths are in world units. */
export interface Thresholds {
  /** A player within this distance of where it stopped is still in that spot. Default: 0.25. */
  readonly spotRadius: number;
  /** How long in one spot, with no reason, is a stall. Default: 5. */
  readonly stallSec: number;
  /** How long in one spot, with no reason and with health lost, is a frozen drain. Default: 2. */
  readonly frozenDrainSec: number;
  /** How long in one spot, while asking to move, is a held key. Default: 1.5. */
  readonly heldKeySec: number;
  /** How long a path is looked at for oscillation. Default: 4. */
  readonly oscillationSec: number;
  /** A path that gets further than this from its start is going somewhere. Default: 2. */
  readonly oscillationRadius: number;
  /** How many times as long as the furthest that it got from its start a path must be. Default: 4. */
  readonly oscillationRatio: number;
  /** By how much a turn may exceed the one that was asked for. Default: 0.02. */
  readonly rotationRadians: number;
  /** How long a client's skew must have been measured for its trend to be judged. Default: 10. */
  readonly skewSec: number;
}

/** How the detectors read a game's players. A detector that lacks a reader reports null. */
export interface Detectors<G extends GameSchemas>
  extends DetectorsOf<DeepReadonly<PlayerOf<G>>, DeepReadonly<StateOf<G>>, DeepReadonly<InputOf<G>>> {}

/** The readers and thresholds of the detectors, for any types of player, state and input. */
export interface DetectorsOf<Player, State, Input> {
  /** For stall, frozen drain, held key and oscillation. */
  readonly position?: (player: Player, state: State) => Position;
  /** In radians. For rotation. */
  readonly heading?: (player: Player) => number;
  /** For frozen drain. */
  readonly health?: (player: Player, state: State) => number;
  /** Whether standing still is intended: the player is dead, stunned or at work. Default: never. */
  readonly rests?: (player: Player, state: State) => boolean;
  /** Whether it is in a fight, where holding ground and dodging to and fro are intended. Default: never. */
  readonly fights?: (player: Player, state: State) => boolean;
  /** For held key. */
  readonly asksToMove?: (input: Input, player: Player) => boolean;
  /** The turn that an input asks of the player as it was before the move, in radians. For rotation. */
  readonly asksToTurn?: (input: Input, player: Player) => number;
  readonly thresholds?: Partial<Thresholds>;
}

/** The default thresholds suit a world in which a player is about one unit wide. */
export const DEFAULT_THRESHOLDS: Thresholds = {
  spotRadius: 0.25,
  stallSec: 5,
  frozenDrainSec: 2,
  heldKeySec: 1.5,
  oscillationSec: 4,
  oscillationRadius: 2,
  oscillationRatio: 4,
  rotationRadians: 0.02,
  skewSec: 10,
};

/** Limits `oscillationSec`, because the detector keeps that much of a path and walks it at every sample. */
const MAX_OSCILLATION_SEC = 60;

const reader = (signature: string): v.GenericSchema => v.optional(v.function(`a function: ${signature}`));

function threshold(name: string): v.GenericSchema {
  const least = name === "oscillationRatio" ? 1 : 0;
  const most = name === "oscillationSec" ? MAX_OSCILLATION_SEC : Number.MAX_VALUE;
  const wanted = `a number above ${least}${most < Number.MAX_VALUE ? `, up to ${most}` : ""}`;
  return v.exactOptional(v.pipe(v.number(wanted), v.gtValue(least, wanted), v.maxValue(most, wanted)));
}

const THRESHOLDS = Object.fromEntries(Object.keys(DEFAULT_THRESHOLDS).map((name) => [name, threshold(name)]));

const KEYS = {
  position: reader("(player, state) => ({ x, y })"),
  heading: reader("(player) => radians"),
  health: reader("(player, state) => a number"),
  rests: reader("(player, state) => true or false"),
  fights: reader("(player, state) => true or false"),
  asksToMove: reader("(input, player) => true or false"),
  asksToTurn: reader("(input, player) => radians"),
  thresholds: v.optional(
    v.pipe(v.custom<Record<string, unknown>>(isRecord, "an object of numbers by name"), v.object(THRESHOLDS)),
  ),
} satisfies Record<keyof Detectors<GameSchemas>, v.GenericSchema>;

const DETECTORS = v.pipe(
  v.custom<Record<string, unknown>>(isRecord, "an object, such as { position: (player) => player }"),
  v.object(KEYS),
);

/** Throws at the first thing that is wrong with a config's `detectors`. */
export function checkDetectors(detectors: unknown): void {
  checkConfigShape(v.object({ detectors: v.optional(DETECTORS) }), { detectors });
  const given = (detectors ?? {}) as Detectors<GameSchemas>;
  refuseUnknownKeys(given, Object.keys(KEYS), "detectors has no key");
  refuseUnknownKeys(given.thresholds ?? {}, Object.keys(THRESHOLDS), "detectors.thresholds has no key");
}
