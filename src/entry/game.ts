export { defineGame } from "../game/define-game.js";
export { derived } from "../game/derived.js";
export { acos, asin, atan, atan2, cos, exp, hypot, log, pow, sin, tan } from "../game/exact/index.js";
export { defineMetrics, type Metrics } from "../game/metrics/define.js";
export type { MetricsBuilder } from "../game/metrics/types.js";
export { createRandom } from "../game/random.js";
export type { Visibility } from "../game/sight/types.js";
export type {
  CommandOf,
  Context,
  EventOf,
  Game,
  GameSchemas,
  InputOf,
  JoinOf,
  Mode,
  NetcodeOptions,
  OutcomeOf,
  PlayerOf,
  SettingsOf,
  SpawnContext,
  StateOf,
  StepContext,
} from "../game/types.js";
export { type DeepReadonly, type Infer, type Schema, t } from "../schema/t.js";
