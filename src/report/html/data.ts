import type { BudgetResult, Comparison } from "../../lab/results/balance-report.js";
import type {
  Cell,
  CorrectionPattern,
  Finding,
  InputFigures,
  NetcodeHealth,
  Report,
} from "../../lab/results/check-report.js";
import type { InspectionSet } from "../../lab/results/inspection.js";
import type { UnreachedLines } from "../../lab/results/not-reached.js";
import type { Gap } from "../terminal/not-reached.js";

/** The id of the element that holds a page's data. */
export const DATA_ID = "tickproof-data";

/** All that a page shows. A recording's page has inspections alone. */
export interface PageData {
  game: string;
  command: "check" | "balance" | "compare" | "recording";
  /** Whether the game has its own netcode. Its page shows only what was measured. */
  isExisting: boolean;
  /** Null for a recording. */
  headline: Headline | null;
  /** `inspect` is a link into the inspector. */
  findings: (Finding & { replay: string | null; inspect: string | null })[];
  allowed?: Report["allowed"];
  /** Null where no match was played. */
  play: PlayView | null;
  /** Null where it was not measured. */
  notReached: NotReachedView | null;
  cells: CellView[];
  balance: BalanceView | null;
  comparison: Comparison | null;
  /** `broken` is null in a shard. */
  budgets: BudgetResult[];
  /** The matches that can be stepped through. Their script is kept in an element of its own. */
  inspections: InspectionSet;
  /** Sentences on what the page lacks, to stay small. */
  leftOut: string[];
}

export interface NotReachedView {
  gaps: Gap[];
  lines: UnreachedLines[];
}

export interface Headline {
  verdict: Report["verdict"];
  conclusion: string;
  scope: string;
  /** Reasons to read the figures with care. */
  cautions: string[];
  matches: number;
  facts: { label: string; value: string; remark: string }[];
}

/** What happened, over all cells. */
export interface PlayView {
  corrections: Omit<Report["corrections"], "patterns">;
  /** The patterns, most frequent first. Those marked as telling are shown at once, and the rest on request. */
  patterns: (CorrectionPattern & { isTelling: boolean; inspect: string | null })[];
  inputs: InputFigures;
  events: [name: string, count: number][];
  /** What `mustHappen` asks. `unmet` names the cells that fell short. */
  demands: { event: string; matchesPct: number | null; matches: number; unmet: string[] }[];
  /** Whether `mustHappen` is judged only after the shards are merged. */
  isShard: boolean;
  /** Why matches did not qualify. */
  failures: [reason: string, count: number][];
}

export interface CellView extends Pick<Cell, "closeUp" | "anomalies" | "isolation" | "barren"> {
  label: string;
  matches: number;
  /** Whether it also played wide matches, which `matches` and the figures leave out. */
  hasWide: boolean;
  players: number;
  hasPeers: boolean;
  /** The mean for each player. */
  means: Record<
    "rttMs" | "missedTickPct" | "correctionsPerMin" | "tickSkewMs" | "inputDelayMs" | "up" | "down" | "limitedPct",
    number | null
  >;
  /** The first seats. */
  seats: (NetcodeHealth & { profile: string | null })[];
}

/** An `Estimate`, in few bytes. Null is no data. */
export type Packed = [value: number, low: number | null, high: number | null, matches: number] | null;

/** How one profile's matches are spread. `bins` divide the range of its metric evenly. */
export interface Spread {
  profile: string;
  isBefore: boolean;
  matches: number;
  quartiles: [min: number, first: number, median: number, third: number, max: number];
  bins: number[];
}

export interface MetricView {
  path: string;
  unit: string | null;
  scope: "player" | "team";
  /** Parallel to the page's cells, and to the margins. */
  byCell: Packed[];
  byMargin: Packed[];
  spreads: Spread[];
}

export interface BalanceView {
  /** Parallel to the page's cells: where each goes in the heat map. */
  places: { row: string; column: string; qualified: number }[];
  /** What the columns vary. */
  columnsBy: string;
  margins: { by: string; value: string }[];
  metrics: MetricView[];
  /** The metric to open with. */
  first: string;
  unfed: string[];
  /** How many matches the spreads are drawn from. */
  keptMatches: number;
}
