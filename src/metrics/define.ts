import { isGame, modelOf } from "../game/model.js";
import type { GameSchemas } from "../game/types.js";
import { builderFor } from "./builder.js";
import { Measure, type MetricPlan } from "./measure.js";
import type { Metric, MetricsBuilder } from "./types.js";

/** Category names that reports use for the library's own figures. */
const RESERVED = ["netcodeHealth", "anomalies", "sampling"];
const NAME = /^[^.[\]\p{C}]{1,64}$/u;
const MAX_METRICS = 512;

/** What `defineMetrics` returns. */
export interface Metrics<G extends GameSchemas = GameSchemas> {
  readonly kind: "metrics";
  readonly game: G;
}

/** What a report needs to know of a metric. */
export interface MetricInfo {
  /** "category.name". */
  readonly name: string;
  readonly scope: "player" | "team";
  readonly unit: string | null;
  /** Whether a key with no sample stands for 0 at the total's weight, or for no data. */
  readonly absentKey: "zero" | "none";
  /** Whether it is declared a yes or no, which has Wilson's interval whatever its values are. */
  readonly isYesOrNo: boolean;
}

/** The metrics of either kind of game. */
export type MetricPlans = Pick<Metrics, "kind">;

interface Defined extends MetricPlans {
  readonly plans: ReadonlyMap<string, MetricPlan>;
}

/** Declares what to measure in a game's matches, by category and name. docs/balance.md has the builder. */
export function defineMetrics<G extends GameSchemas>(
  game: G,
  declare: (m: MetricsBuilder<NoInfer<G>>) => Readonly<Record<string, Readonly<Record<string, Metric>>>>,
): Metrics<G> {
  if (!isGame(game) || typeof declare !== "function") {
    throw new TypeError("Call defineMetrics(game, (m) => ({ category: { name: … } })), with what defineGame returns.");
  }
  const declared = declare(builderFor(modelOf(game)) as MetricsBuilder<G>);
  return Object.freeze({ ...planMetrics(declared, "What defineMetrics' function returns"), game });
}

/** Checks metrics that are declared by category and name. `subject` names them in a message. */
export function planMetrics(declared: unknown, subject: string): MetricPlans {
  const plans = new Map<string, MetricPlan>();
  for (const [category, metrics] of named(declared, subject, "categories")) {
    if (RESERVED.includes(category))
      throw new TypeError(`The category "${category}" is tickproof's own. Rename yours.`);
    for (const [name, metric] of named(metrics, `The category "${category}"`, "metrics")) {
      if (!(metric instanceof Measure)) {
        throw new TypeError(
          `${category}.${name} is not a metric. End a series with count(), sum(), mean() or the like.`,
        );
      }
      plans.set(`${category}.${name}`, metric.plan);
    }
  }
  if (plans.size > MAX_METRICS) throw new RangeError(`A game may have ${MAX_METRICS} metrics, not ${plans.size}.`);
  return Object.freeze({ kind: "metrics", plans });
}

function named(value: unknown, subject: string, what: string): [string, unknown][] {
  if (typeof value !== "object" || value === null || Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value)) {
    throw new TypeError(`${subject} must be an object of ${what} by name.`);
  }
  const entries = Object.entries(value);
  for (const [name] of entries) {
    if (NAME.test(name)) continue;
    throw new TypeError(
      `The name ${JSON.stringify(name)} must be 1 to 64 printable characters, without ".", "[" or "]".`,
    );
  }
  return entries;
}

/** Whether `defineMetrics` made this. It goes by shape, since that may belong to another copy of this module. */
export function isMetrics(value: unknown): value is Metrics {
  const { kind, plans } = (value ?? {}) as Partial<Defined>;
  return kind === "metrics" && typeof plans?.get === "function";
}

/** Each metric by "category.name", in the order declared. */
export function plansOf(metrics: MetricPlans): ReadonlyMap<string, MetricPlan> {
  return (metrics as Defined).plans;
}

/** The metrics, in the order declared. */
export function describeMetrics(metrics: MetricPlans): MetricInfo[] {
  return [...plansOf(metrics)].map(([name, { scope, unit, absentKey, isYesOrNo }]) => ({
    name,
    scope,
    unit,
    absentKey,
    isYesOrNo,
  }));
}
