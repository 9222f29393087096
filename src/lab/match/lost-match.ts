import { unwatched } from "../detectors/anomalies.js";
import type { MatchResult } from "./judge.js";

/** The result of a match whose thread or process hung or died after this tick, and took all else with it. */
export function lostMatch(kind: "hung" | "threw", message: string, tick: number): MatchResult {
  const where = { field: null, site: null, tick: tick + 1 };
  const faults = [{ kind, severity: "error", key: `${kind} worker`, message, ...where }] as const;
  return { ticks: tick, digest: 0, events: {}, seats: [], patterns: [], faults, anomalies: unwatched() };
}
