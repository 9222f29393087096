import type { Sample } from "../../metrics/collector.js";
import type { MetricInfo } from "../../metrics/define.js";
import type { Budget, Guard } from "../../project/config/balance.js";
import type { Allowed } from "./allowed.js";
import type { CampaignFigures, Cell, Finding } from "./check-report.js";

/** The version of the JSON of a balance report, and of a comparison. */
export const BALANCE_FORMAT = 1;
const MAX_NAMED = 3;

/** A figure with its 95% interval. No data is null, and so is the interval of a single match. */
export interface Estimate {
  value: number | null;
  low: number | null;
  high: number | null;
  /** How many matches it comes from. */
  matches: number;
}

/** What two runs must have in common to be compared. The seed, and the settings that are not varied, may differ. */
export interface Setup {
  game: string;
  seconds: number;
  /** For each cell: the cap on attempts, and how many must qualify. With null, all the attempts are played. */
  attempts: number;
  qualifying: number | null;
  scan: boolean;
  live: string | null;
  /** The names of the cells. */
  cells: string[];
}

/** One combination of conditions. */
export interface CellSetup {
  name: string;
  lineup: string;
  /** By seat. */
  profiles: readonly string[];
  /** The settings that the matrix varies. */
  settings: Readonly<Record<string, unknown>>;
  network: string;
  mode: string;
}

/** By category, and then by the metric's name, with `[key]` for one of its keys. */
export type Categories = Record<string, Record<string, Estimate & { byProfile?: Record<string, Estimate> }>>;

export interface BalanceCell
  extends CellSetup,
    Pick<Cell, "netcodeHealth" | "closeUp" | "anomalies" | "isolation" | "barren"> {
  /** Every setting of its matches. */
  allSettings: Readonly<Record<string, unknown>>;
  attempts: number;
  qualified: number;
  /** Why the others did not, with counts. */
  failures: Record<string, number>;
  /** Whether it ran out of attempts before enough had qualified. */
  capped: boolean;
  categories: Categories;
}

/** One match. A value is `sum / weight`; adding the pairs of several and then dividing gives their pooled figure. */
export interface MatchRow {
  /** The index of its cell. */
  cell: number;
  seed: number;
  seconds: number;
  /** Null if it qualified. */
  failure: string | null;
  team: Record<string, Sample>;
  /** By seat. */
  players: { profile: string; values: Record<string, Sample> }[];
}

/** How a budget or a guard fared. */
export interface Judgement {
  /** Null if it was not judged. The verdict is then not "pass", unless it is `skipped`. */
  broken: boolean | null;
  /** Why it was not judged. */
  reason?: string;
  /** True if it does not apply: the run has none of a budget's cells, or a guard's metric is newer than the baseline. */
  skipped?: boolean;
}

/** One declared budget, and how it fared. */
export interface BudgetResult extends Budget, Judgement {
  metric: string;
  estimate: Estimate;
}

/** What `compare` needs of a report. */
export interface Measured {
  seed: number;
  setup: Setup;
  metrics: MetricInfo[];
  guards: Record<string, Guard>;
  budgets: BudgetResult[];
  digest: string;
  /** Null for a live run. */
  campaign: CampaignFigures | null;
  cells: Pick<BalanceCell, "name" | "allSettings" | "profiles" | "network" | "mode" | "attempts">[];
  /** Up to 10,000: the first of each cell. matches.csv and the campaign's results have them all. */
  matches: MatchRow[];
}

/** The result of `balance`. */
export interface BalanceReport extends Measured {
  format: typeof BALANCE_FORMAT;
  kind: "balance";
  /**
   * "invalid" if nothing failed, and no match qualified, a cell was barren, the campaign is unfinished, a budget
   * lacks data or the comparison is invalid.
   */
  verdict: "pass" | "fail" | "invalid";
  attempts: number;
  qualified: number;
  simulatedSec: number;
  wallSec: number;
  out: string;
  /** The paths of the game's `t.serverOnly` fields, whose values a page masks. Absent in a report from 0.1.0. */
  serverOnly?: string[];
  /** The metrics that no match fed. */
  unfed: string[];
  /** Over the whole matrix: for each profile, and for each value of each setting that it varies. */
  margins: { by: string; value: string; categories: Categories }[];
  findings: Finding[];
  /** Each entry of the config's `allow`. Absent if it has none. */
  allowed?: Allowed[] | undefined;
  cells: BalanceCell[];
  /** With a baseline. */
  comparison: Comparison | null;
}

/** How one metric differs between two runs, over all of their pairs of matches. */
export interface Movement {
  metric: string;
  before: number;
  after: number;
  /** `after − before`, with its own 95% interval. */
  change: Estimate;
  /** Null where `before` is 0. */
  changePct: number | null;
  /** The chance that, with nothing changed, any metric at all would differ as clearly as this. */
  p: number;
  moved: boolean;
}

/** The result of `compare`. */
export interface Comparison {
  format: typeof BALANCE_FORMAT;
  kind: "comparison";
  /** "invalid" if nothing is broken, and a guard or a budget lacks data or there are `doubts`. */
  verdict: "pass" | "fail" | "invalid";
  game: string;
  /** How many pairs of matches there were, and how many of those had the same seed. */
  pairs: number;
  sameSeed: number;
  /** Whether there were enough for any change to count as sure. */
  canTell: boolean;
  /** Why the pairs do not stand for the two runs, in sentences. A stored comparison may lack it. */
  doubts?: string[];
  /** The settings that differ, as "name: before → after". */
  changedSettings: string[];
  /** The surest first. */
  movements: Movement[];
  /** Metrics that have data in only one of the runs. */
  onlyBefore: string[];
  onlyAfter: string[];
  /** The guards of the later run. */
  guards: (Guard & Judgement & { metric: string })[];
  budgets: BudgetResult[];
}

/** A setting's value, as it reads in the name of a cell or a margin. */
export function settingText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** Whether a budget or a guard applies to a run that lacks the data to judge it. */
export function isUnproven({ broken, skipped }: Judgement): boolean {
  return broken === null && !skipped;
}

/** How many matches a run played, whether or not its report lists them. */
export function playedIn({ cells }: Pick<Measured, "cells">): number {
  return cells.reduce((sum, { attempts }) => sum + attempts, 0);
}

/** The first few names in quotes, and how many more there are. */
export function someOf(names: readonly string[]): string {
  const named = names.slice(0, MAX_NAMED).map((name) => `"${name}"`);
  return `${named.join(", ")}${names.length > MAX_NAMED ? ` and ${names.length - MAX_NAMED} more` : ""}`;
}
