import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import type { EventSchemas, GameSchemas, OutcomeOf, SettingsOf, StateOf } from "../../game/types.js";
import { describeMetrics, type MetricPlans, plansOf } from "../../metrics/define.js";
import { planSampledMetrics } from "../../metrics/sampled.js";
import { RECORD } from "../../node/check-shape.js";
import { UsageError } from "../../node/usage-error.js";
import { refuseUnknownKeys, show, unknownName } from "../../node/values.js";
import type { DeepReadonly } from "../../schema/t.js";
import { BUILT_IN_METRICS } from "./built-in-metrics.js";
import type { AnyConfig, LoadedConfig } from "./config.js";

/** What `balance` runs: every line-up, under every combination of these settings, on each network. */
export interface Matrix<G extends GameSchemas> {
  /** The values to try of each setting. */
  readonly settings?: { readonly [Name in keyof SettingsOf<G>]?: readonly SettingsOf<G>[Name][] };
  /** Default: the game's fewest, and two where it seats two. */
  readonly players?: readonly number[];
  /** Default: "broadband". */
  readonly networks?: readonly string[];
  /** A match's longest. Default: 300. */
  readonly seconds?: number;
  /** How many matches of each cell must qualify. Default: 10. */
  readonly qualifying?: number;
}

/** Says whether a match counts: true if it does, and otherwise false or a short reason. */
export type Qualifies<G extends GameSchemas> = (match: {
  /** Undefined if the match ran out of time. */
  readonly outcome: DeepReadonly<OutcomeOf<G>> | undefined;
  readonly state: DeepReadonly<StateOf<G>>;
  /** How often each event happened. */
  readonly events: Readonly<Record<keyof EventSchemas<G>, number>>;
  readonly seconds: number;
}) => boolean | string;

/** Bounds on a metric's value, over the players of `profile` in the cells with `players` and `settings`, or else over all. */
export interface Budget {
  readonly min?: number;
  readonly max?: number;
  readonly profile?: string;
  readonly players?: number;
  readonly settings?: Readonly<Record<string, unknown>>;
}

/** How far a metric may move from the baseline. A direction that is left out is free. */
export interface Guard {
  readonly maxRisePct?: number;
  readonly maxFallPct?: number;
}

const bound = v.optional(v.pipe(v.number("a number"), v.finite("a number")));
const share = v.optional(
  v.pipe(v.number("a number from 0"), v.finite("a number from 0"), v.minValue(0, "a number from 0")),
);
const listOf = <Item extends v.GenericSchema>(item: Item, what: string): v.GenericSchema =>
  v.pipe(v.array(item, `a list of ${what}`), v.nonEmpty(`a list of one or more ${what}`));

export const BUDGET = v.object(
  { min: bound, max: bound, profile: v.optional(v.string("a name")), players: bound, settings: v.optional(RECORD) },
  "{ min, max }",
);
export const GUARD = v.object({ maxRisePct: share, maxFallPct: share }, "{ maxRisePct, maxFallPct }");
const MATRIX = v.object({
  settings: v.optional(v.pipe(RECORD, v.record(v.string(), listOf(v.unknown(), "values")))),
  players: v.optional(listOf(v.number("a number"), "numbers")),
  networks: v.optional(listOf(v.string("a name"), "names")),
  seconds: v.optional(v.number("a number")),
  qualifying: v.optional(v.number("a number")),
});

/** The shapes of the config's keys that `balance` reads. Each message completes "must be". */
export const BALANCE_KEYS = {
  matrix: v.optional(v.pipe(RECORD, MATRIX)),
  lineups: v.optional(v.pipe(RECORD, v.record(v.string(), listOf(v.string("a profile"), "profiles")))),
  qualifies: v.optional(v.function("a function of the match")),
  guards: v.optional(v.pipe(RECORD, v.record(v.string(), GUARD))),
};
export const METRIC_BUDGETS = v.optional(
  v.pipe(
    RECORD,
    v.record(
      v.string(),
      v.lazy((given) => (Array.isArray(given) ? v.array(BUDGET) : BUDGET)),
    ),
  ),
);

/** A project's profiles, weakest first. */
export function profilesOf(config: Pick<LoadedConfig, "profiles">): readonly string[] {
  return config.profiles ?? ["default"];
}

/** Throws unless a name is one of the project's profiles. `where` opens the message. */
export function requireProfile(config: Pick<LoadedConfig, "profiles">, profile: string, where: string): void {
  if (!profilesOf(config).includes(profile))
    throw unknownName(`${where}there is no profile`, profile, profilesOf(config));
}

/** Throws unless a name, with or without a key, is one of `known`. */
export function requireMetric(name: string, known: readonly string[], where: string): void {
  const total = name.replace(/\[.*\]$/s, "");
  if (!known.includes(total)) throw unknownName(`${where}there is no metric`, total, known);
}

/** A project's own metrics. Throws if an existing game declares them wrongly. */
export function metricsOf({ metrics }: AnyConfig): MetricPlans | undefined {
  return typeof metrics === "function" ? planSampledMetrics(metrics) : metrics;
}

/** The names of all metrics of a project, the built-in ones last. */
export function metricNamesOf(config: AnyConfig): string[] {
  const metrics = metricsOf(config);
  return [...(metrics === undefined ? [] : describeMetrics(metrics)), ...BUILT_IN_METRICS].map(({ name }) => name);
}

/**
 * Checks the names and values in the keys that `balance` reads against the game. Their shapes must already be right.
 */
export function checkBalanceConfig(
  config: AnyConfig,
  game: {
    readonly seats: { readonly min: number; readonly max: number };
    resolveSettings(settings: Readonly<Record<string, unknown>>): unknown;
  },
): void {
  const metrics = metricsOf(config);
  const { matrix = {}, lineups = {}, guards = {}, budgets } = config;
  const known = metricNamesOf(config);
  // A key that cannot occur would count as zero, and its gate would never break.
  const requireGated = (name: string, where: string): void => {
    requireMetric(name, known, where);
    const [, total, key] = /^(.*?)\[(.*)\]$/s.exec(name) ?? [];
    if (total === undefined) return;
    if (metrics === undefined || !plansOf(metrics).get(total)?.isKeyed)
      throw new UsageError(`${where}${total} has no keys. Leave out [${key}], or give its series a by().`);
    if (key === "*") throw new UsageError(`${where}there are no wildcards. Name each key, or ${total} for the total.`);
  };
  const checkSettings = (settings: Readonly<Record<string, unknown>>, where: string): void => {
    try {
      game.resolveSettings(settings);
    } catch (error) {
      throw new UsageError(`${where}: ${(error as Error).message}`);
    }
  };
  refuseUnknownKeys(matrix, Object.keys(MATRIX.entries), "matrix has no key");
  const axes = new Map(Object.entries((matrix.settings ?? {}) as Record<string, unknown[]>));
  for (const [name, values] of axes) {
    for (const value of values) checkSettings({ [name]: value }, "matrix.settings");
  }
  for (const [name, profiles] of Object.entries(lineups)) {
    if (name === "" || name.includes(",") || name !== name.trim()) {
      throw new UsageError(`--lineup could not name ${show(name)}. Use a name with no comma or outer space.`);
    }
    for (const profile of profiles) requireProfile(config, profile, `lineups.${name}: `);
    if (profiles.length < game.seats.min || profiles.length > game.seats.max) {
      throw new UsageError(
        `lineups.${name} has ${profiles.length} players, and the game seats ${game.seats.min} to ${game.seats.max}.`,
      );
    }
  }
  for (const [name, guard] of Object.entries(guards)) {
    requireGated(name, "guards: ");
    refuseUnknownKeys(guard, Object.keys(GUARD.entries), `The guard of ${name} has no key`);
    if (guard.maxRisePct === undefined && guard.maxFallPct === undefined)
      throw new UsageError(`The guard of ${name} needs maxRisePct or maxFallPct.`);
  }
  for (const [name, given] of Object.entries(budgets?.metrics ?? {})) {
    requireGated(name, "budgets.metrics: ");
    for (const budget of [given].flat()) {
      const { min = Number.NEGATIVE_INFINITY, max = Number.POSITIVE_INFINITY, profile, players, settings } = budget;
      refuseUnknownKeys(budget, Object.keys(BUDGET.entries), `The budget of ${name} has no key`);
      if (min > max || (budget.min ?? budget.max) === undefined)
        throw new UsageError(`The budget of ${name} needs a min, a max, or both in that order.`);
      if (profile !== undefined) requireProfile(config, profile, `The budget of ${name}: `);
      if (
        players !== undefined &&
        !(Number.isInteger(players) && players >= game.seats.min && players <= game.seats.max)
      )
        throw new UsageError(
          `The budget of ${name} has ${players} players, and the game seats ${game.seats.min} to ${game.seats.max}.`,
        );
      if (settings !== undefined) checkSettings(settings, `The budget of ${name}`);
      for (const [setting, value] of Object.entries(settings ?? {})) {
        if (axes.get(setting)?.some((each) => isDeepStrictEqual(each, value)) !== false) continue;
        throw new UsageError(
          `The budget of ${name} is for ${setting} ${show(value)}, which matrix.settings never plays. Add that value, or remove the budget.`,
        );
      }
    }
  }
}
