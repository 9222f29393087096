import { hasServerOnlyParts } from "../../game/hidden-fields.js";
import { type Model, modelOf } from "../../game/model.js";
import type { Game } from "../../game/types.js";
import type { Clock } from "../../kit/clock.js";
import { chooseClock } from "../clock.js";
import { hostClock, RoomGuard } from "../guard/room-guard.js";
import { SharedTimer } from "../guard/shared-timer.js";
import { LIMITS, type Limits, withDefaults } from "../limits.js";
import { ServerMetrics } from "../monitoring/metrics.js";
import { Reporter } from "../monitoring/reporter.js";
import type { ServerOptions } from "../types.js";
import type { HostInternals } from "./internals.js";

/** What all the parts of one server share. */
export interface ServerContext {
  readonly options: ServerOptions<Game>;
  readonly internals: HostInternals;
  readonly model: Model;
  /** Whether `shareCauses` must censor explanations, and withhold recordings. */
  readonly keepsSecrets: boolean;
  readonly limits: Limits;
  readonly metrics: ServerMetrics;
  readonly reporter: Reporter;
  readonly clock: Clock;
  /** The same time as `clock`, with one wake-up for all rooms, under `limits.ruleMs`. */
  readonly roomClock: Clock;
}

/** The context for options that have been checked. */
export function newContext(options: ServerOptions<Game>, internals: HostInternals): ServerContext {
  const clock = hostClock(chooseClock(internals.clock));
  const limits = withDefaults(LIMITS, options.limits);
  const model = modelOf(options.game);
  const metrics = new ServerMetrics();
  const reporter = new Reporter(options, limits, metrics, clock);
  return {
    options,
    internals,
    model,
    // Peers simulate server-only fields too.
    keepsSecrets: !internals.sharesSecrets && (model.hides || (!model.hasPeers && hasServerOnlyParts(options.game))),
    limits,
    metrics,
    reporter,
    clock,
    roomClock: new SharedTimer(clock, (turn) => RoomGuard.limit(limits.ruleMs, turn)),
  };
}
