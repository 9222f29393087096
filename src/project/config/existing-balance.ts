import type { GameSchemas } from "../../game/types.js";
import type {
  ProbeType,
  ProbeTypes,
  SampledMetrics,
  SampledMoment,
  SampledPlayer,
  SampledState,
} from "../../metrics/sampled-types.js";
import type { Budget, Guard, Matrix } from "./balance.js";
import type { DetectorsOf } from "./detectors.js";

/** The keys of an existing game's config that `balance` and the detectors read. docs/existing-reference.md has them. */
export interface ExistingBalance<T extends ProbeTypes = ProbeTypes> {
  /** What `balance` measures, from `probe.emit`, `probe.sample` and `probe.end`. */
  readonly metrics?: SampledMetrics<T>;
  /** How the detectors read a seat's samples, and what it gave `probe.input`. */
  readonly detectors?: DetectorsOf<SampledPlayer<T>, SampledState<T>, ProbeType<T, "input">>;
  readonly matrix?: Omit<Matrix<GameSchemas>, "settings"> & {
    /** The values to try of each of the config's settings. */
    readonly settings?: Readonly<Record<string, readonly unknown[]>>;
  };
  /** Line-ups of your own, beside those that `balance` makes: by name, a profile for each seat. */
  readonly lineups?: Readonly<Record<string, readonly string[]>>;
  /** Says whether a match counts: true if it does, and otherwise false or a short reason. `events` holds counts. */
  readonly qualifies?: (
    match: SampledMoment<T> & { readonly events: Readonly<Record<string, number>> },
  ) => boolean | string;
  /** By metric: how far it may move from a baseline. */
  readonly guards?: Readonly<Record<string, Guard>>;
  readonly budgets?: {
    /** By metric: the bounds that `balance` holds its value to. */
    readonly metrics?: Readonly<Record<string, Budget | readonly Budget[]>>;
  };
}
