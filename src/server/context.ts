import type { Model } from "../game/model.js";
import type { Game } from "../game/types.js";
import type { HostInternals } from "./internals.js";
import type { Limits } from "./limits.js";
import type { Metrics } from "./metrics.js";
import type { Reporter } from "./reporter.js";
import type { ServerOptions } from "./types.js";

/** What all the parts of one server share. */
export interface Context {
  readonly options: ServerOptions<Game>;
  readonly internals: HostInternals;
  readonly model: Model;
  readonly limits: Limits;
  readonly metrics: Metrics;
  readonly reporter: Reporter;
}
