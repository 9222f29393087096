import { type Model, modelOf } from "../game/model.js";
import { hasServerOnlyParts } from "../game/sight/owner-only.js";
import type { Game } from "../game/types.js";
import type { Clock } from "../kit/clock.js";
import { systemClock } from "../transport/system-clock.js";
import type { HostInternals } from "./internals.js";
import { LIMITS, type Limits, withDefaults } from "./limits.js";
import { Metrics } from "./metrics.js";
import { Reporter } from "./reporter.js";
import { RoomGuard } from "./room-guard.js";
import { SharedTimer } from "./shared-timer.js";
import type { ServerOptions } from "./types.js";

/** What all the parts of one server share. */
export interface Context {
  readonly options: ServerOptions<Game>;
  readonly internals: HostInternals;
  readonly model: Model;
  /** Whether `shareCauses` must censor explanations, and withhold recordings. */
  readonly keepsSecrets: boolean;
  readonly limits: Limits;
  readonly metrics: Metrics;
  readonly reporter: Reporter;
  /** The system's time, with one wake-up for all rooms, under `limits.ruleMs`. */
  readonly roomClock: Clock;
}

/** The context for options that have been checked. */
export function newContext(options: ServerOptions<Game>, internals: HostInternals): Context {
  const limits = withDefaults(LIMITS, options.limits);
  const model = modelOf(options.game);
  const metrics = new Metrics();
  const reporter = new Reporter(options, limits, metrics);
  return {
    options,
    internals,
    model,
    // Peers simulate server-only fields too.
    keepsSecrets: !internals.sharesSecrets && (model.hides || (!model.hasPeers && hasServerOnlyParts(options.game))),
    limits,
    metrics,
    reporter,
    roomClock: new SharedTimer(systemClock, (turn) => RoomGuard.limit(limits.ruleMs, turn)),
  };
}
