// Metrics for a game that has no schemas, and reports through `probe.emit` and `probe.sample`.
import { builderOf, type Owner } from "./builder.js";
import { type MetricPlans, planMetrics } from "./define.js";
import { TEAM } from "./run.js";
import type { SampledMetrics } from "./sampled-types.js";

/** Marks a player or a state whose samples have not begun. Its time counts as played, and no series has it. */
export const UNSAMPLED = Symbol("unsampled");

const isSampled = (item: object): boolean => !(UNSAMPLED in item);
const planned = new WeakMap<object, MetricPlans>();

/** Runs a config's `metrics` function, once. */
export function planSampledMetrics(declare: SampledMetrics): MetricPlans {
  const metrics = planned.get(declare) ?? planMetrics(declare(builder() as never), "What metrics returns");
  planned.set(declare, metrics);
  return metrics;
}

function builder(): object {
  const all = builderOf({ fieldsOfEvent, ownerOf });
  const { player, team } = all;
  // A game that takes no samples can still ask, at the end, which seat the outcome names.
  const isCounted = (item: object, { state }: { state: { players: object[] } }): boolean =>
    isSampled(item) || !state.players.some(isSampled);
  return {
    ...all,
    player: { ...player, ticks: player.ticks.where(isSampled), end: player.end.where(isCounted) },
    team: { ...team, ticks: team.ticks.where(isSampled) },
  };
}

function fieldsOfEvent(event: unknown): undefined {
  if (typeof event !== "string" || event === "") throw new TypeError("on() takes a name that probe.emit is given.");
}

function ownerOf(event: string, given: unknown): Owner {
  if (typeof given === "string") return (data) => (data as Record<string, unknown>)[given];
  if (given !== undefined) throw new TypeError(`The owner of "${event}" must be a field's name or a function.`);
  return (data, _at, emitter) => {
    const seat = emitter === TEAM ? (data as { seat?: unknown }).seat : emitter;
    if (seat !== undefined) return seat;
    throw new TypeError(
      `the server emitted "${event}" for no seat. Write probe.emit("${event}", { seat }), or use m.team.on.`,
    );
  };
}
