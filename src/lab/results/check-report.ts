import * as v from "valibot";
import { ALL_CAUSES, type AnyCause, CAUSES, type Cause } from "../../explain/explanation.js";
import type { SummaryFigures } from "../../metrics/summary.js";
import { ALLOWED, type Allowed } from "./allowed.js";
import { ANOMALIES, type Anomalies } from "./anomalies.js";
import { NOT_REACHED, type NotReached } from "./not-reached.js";
import { all, cause, counts, flag, maybe, maybeText, number, numbers, PLACE, text, texts } from "./shapes.js";

/** The version of the report's JSON. */
export const REPORT_FORMAT = 1;

/** The kinds of fault that a check names. docs/failures.md explains each. */
export const FINDING_KINDS = [
  "hidden-state",
  "ambient-random",
  "ambient-clock",
  "engine-math",
  "machine-dependent",
  "deferred-write",
  "lent-key",
  "bad-restore",
  "illegal-write",
  "not-in-schema",
  "bad-value",
  "rounded-away",
  "aliasing",
  "bad-comparator",
  "chronic-correction",
  "invariant",
  "threw",
  "hung",
  "slow",
  "unexplained",
  "desync",
  "unplayable",
  "input-reordered",
  "input-dropped",
  "stale-snapshot",
  "standing-delay",
] as const;

/** One of them. */
export type FindingKind = (typeof FINDING_KINDS)[number];

/** What a live check can play over. */
export const LIVE_MODES = ["websocket", "datagrams", "browser"] as const;

/** One of them. */
export type LiveMode = (typeof LIVE_MODES)[number];

/** The `mode` of a cell or a recording whose game has its own netcode. */
export const EXISTING_MODE = "existing";

/** What a diagnosis from `existing.step` needs. A cell that lacks one in all its matches has this entry in its `mustHappen`. */
export const STEP_NEEDS = {
  server: "a call of the step on the server",
  client: "a call of the step on a client",
  "server-input": "a marked input at the server's step",
  "client-input": "a marked input at a client's step",
} as const;

export type StepNeed = keyof typeof STEP_NEEDS;

/** The last lines that one machine of an existing game printed. `atMs` counts from the start of the match. */
export interface MachineLog {
  machine: string;
  lines: { atMs: number; text: string }[];
}

/** One distinct fault. */
export interface Finding {
  kind: FindingKind;
  /** Only errors fail a run. */
  severity: "error" | "warning";
  message: string;
  /** One sentence on how to fix it. */
  fix: string;
  field: string | null;
  /** `file:line`, relative to the project. */
  site: string | null;
  /** The text of that line. */
  source: string | null;
  /** Only if it arises in a dependency: that package. */
  package?: string | undefined;
  /** Only if `site` is in a package: the user's own line that called it, or else the import that leads to it. */
  caller?: { site: string; source: string } | undefined;
  /** The seed of the match that `reproduce` plays, and the first tick at which the fault shows there. */
  seed: number;
  tick: number;
  /** How many matches showed it. */
  count: number;
  /** What else went wrong because of it, by kind, with the number of matches. */
  consequences: Partial<Record<FindingKind, number>>;
  /** A command that shows it again. */
  reproduce: string;
  /** The path of its recording. */
  recording: string | null;
  /** Only for an existing game, whose `tick` is in milliseconds: "server", "seat 0" and so on, or null if unknown. */
  machine?: string | null;
  /** Only for an existing game: what each machine had last printed. Empty if the match was not played again. */
  logs?: MachineLog[];
}

const MACHINE_LOG = v.object({ machine: text, lines: v.array(v.object({ atMs: number, text })) });

const FINDING = v.object({
  ...all(["kind", "message", "fix", "reproduce"], text),
  ...all(["field", "site", "source", "recording"], maybeText),
  ...numbers("seed", "tick", "count"),
  severity: v.picklist(["error", "warning"]),
  consequences: counts,
  package: v.optional(text),
  caller: v.optional(v.object(all(["site", "source"], text))),
  machine: v.optional(maybeText),
  logs: v.optional(v.array(MACHINE_LOG)),
});

/** The fates of inputs. The five after `sent` add up to it; `filled` counts turns run on a substitute. */
export interface InputTotals {
  sent: number;
  applied: number;
  lost: number;
  late: number;
  evicted: number;
  pending: number;
  filled: number;
}

export const INPUT_COUNTS = ["sent", "applied", "lost", "late", "evicted", "pending", "filled"] as const;

/** The fates of inputs in a report. A count that the run did not measure is null. */
export type InputFigures = Record<keyof InputTotals, number | null>;

const INPUTS = v.object(all(INPUT_COUNTS, maybe));

/** How many corrections there were. Each count is null if the run did not measure corrections. */
export interface CorrectionCounts {
  total: number | null;
  abnormal: number | null;
  /** The causes that only an existing game can have are there if it had them. */
  byCause: Record<Cause, number | null> & Partial<Record<AnyCause, number | null>>;
}

/** Corrections that share their causes, fields and evidence. */
export interface CorrectionPattern {
  /** The earliest of `causes`. */
  cause: AnyCause;
  causes: AnyCause[];
  count: number;
  /** The fields that were mispredicted: the player's, and under rollback the world's, such as `world.ball.x`. */
  fields: string[];
  evidence: {
    /** The player's fields that `step` or `leave` wrote, and that the replay needed. */
    wrote: string[];
    /** The events of those calls. */
    events: string[];
    /** What `move` read where the client had another value. Only for `stale-view` and `roster`. */
    read?: string[];
    /** The fields of another player's input that were guessed wrong. Only for `remote-input`. */
    guessed?: string[];
    /** Other fields of the player that it saw change, and that cannot be eased, such as an enum. Only in `server` mode. */
    seen?: string[];
    /** The lines of the server's writes, as `file:line`. Only for `authority` in an existing game. */
    sites?: string[];
  };
  /** The first of them. `explanation` reads like "action: predicted slash, was massive; step set … (parry)". */
  example: { seed: number; tick: number; seat: number; network: string; mode: string; explanation: string };
}

export const PATTERN = v.object({
  cause,
  causes: v.array(cause),
  count: number,
  fields: texts,
  evidence: v.object({ wrote: texts, events: texts, ...all(["read", "guessed", "seen", "sites"], v.optional(texts)) }),
  example: v.object({ ...PLACE, network: text, explanation: text }),
});

/** One seat's connection, over all matches of a cell. */
export interface NetcodeHealth {
  rttMs: SummaryFigures;
  /** Only under `--live browser`: the round trip that WebRTC measures, beneath the imposed network. */
  transportRttMs?: SummaryFigures | undefined;
  /** Only for an existing game with a `step`: from an input's arrival to the server's step. */
  queueWaitMs?: SummaryFigures | undefined;
  /** Ticks on which the server had no input of this seat to apply. */
  missedTicks: number | null;
  missedTickPct: number | null;
  correctionsPerMin: number | null;
  /** `smoothed` and `snapped` are what a client's default smoothing makes of their sizes. */
  corrections: CorrectionCounts & { smoothed: number | null; snapped: number | null; size: SummaryFigures };
  /** How far the client's ticks run ahead of (+) or behind (−) the schedule that the server steers it to. */
  tickSkewMs: SummaryFigures;
  /** Ticks on which the sequencer held this seat's last input. Null in `server` mode. */
  heldInputs: number | null;
  /** From an input to its showing on the player's own machine. */
  inputDelayMs: SummaryFigures;
  /** How many ticks each rollback ran again. */
  rollbackTicks: SummaryFigures;
  inputs: InputFigures;
  bytesPerSec: { up: number | null; down: number | null };
  /** The share of the seat's time for which a slow link held packets back. Null for an existing game, absent from 0.1.0. */
  limitedPct?: number | null | undefined;
}

const SUMMARY = v.object({ ...all(["min", "mean", "max", "p95"], maybe), samples: number });
const CORRECTIONS = {
  ...all(["total", "abnormal"], maybe),
  byCause: v.object({ ...all(ALL_CAUSES, v.optional(maybe)), ...all(CAUSES, maybe) }),
};
const HEALTH = v.object({
  ...all(["rttMs", "tickSkewMs", "inputDelayMs", "rollbackTicks"], SUMMARY),
  ...all(["missedTickPct", "correctionsPerMin", "heldInputs"], maybe),
  ...all(["transportRttMs", "queueWaitMs"], v.optional(SUMMARY)),
  missedTicks: maybe,
  limitedPct: v.optional(maybe),
  corrections: v.object({ ...CORRECTIONS, ...all(["smoothed", "snapped"], maybe), size: SUMMARY }),
  inputs: INPUTS,
  bytesPerSec: v.object({ up: maybe, down: maybe }),
});

/** One direction of a player's traffic. What the fields leave of `bytesPerSec` is headers and repeats. */
export interface Traffic {
  bytesPerSec: number;
  /** The costliest first, estimated from samples. A path reads like `players[].x`, `input.aim` or `event hit`. */
  fields: { path: string; bytesPerSec: number }[];
  /** The sum of the fields that did not fit the list. */
  otherFieldsBytesPerSec: number;
}

const TRAFFIC = v.object({
  ...numbers("bytesPerSec", "otherFieldsBytesPerSec"),
  fields: v.array(v.object({ path: text, bytesPerSec: number })),
});

/** A correction, and what the monitor held it against. None is judged while the monitor warms up. */
export interface CorrectionPoint {
  tick: number;
  size: number;
  threshold: number;
  verdict: "unjudged" | "normal" | "abnormal";
  cause: Cause;
}

const POINT = v.object({
  ...numbers("tick", "size", "threshold"),
  verdict: v.picklist(["unjudged", "normal", "abnormal"]),
  cause,
});

/** The first match of a cell, in more detail than sums can keep. */
export interface CloseUp {
  seed: number;
  tickRate: number;
  ticks: number;
  down: Traffic;
  up: Traffic;
  /** `points` are the first of a seat's corrections. */
  seats: { corrections: number; points: CorrectionPoint[] }[];
}

export const CLOSE_UP = v.object({
  ...numbers("seed", "tickRate", "ticks"),
  ...all(["up", "down"], TRAFFIC),
  seats: v.array(v.object({ corrections: number, points: v.array(POINT) })),
});

/** How the others fare when one player's machine vanishes. */
export interface Isolation {
  /** From 0 to 100, where they notice nothing. */
  score: number;
  seed: number;
  /** Who vanished. */
  seat: number;
  /** The longest that a bystander waited for a new confirmed tick. */
  longestGapMs: number;
  /** The corrections of all bystanders together. */
  corrections: number;
  /** The same two, in the match where nobody vanished. */
  control: { longestGapMs: number; corrections: number };
  /** Null if the match ended first. */
  removedAfterMs: number | null;
  /** When the removal is due: the link's timeout, and then the game's grace period. */
  removalDueMs: number;
}

const DISTURBANCE = numbers("longestGapMs", "corrections");
const ISOLATION = v.object({ score: number, ...DISTURBANCE, control: v.object(DISTURBANCE), removedAfterMs: maybe });

/** One combination of conditions. */
export interface Cell {
  /** "server", "lockstep" or "rollback", or "existing" for a game that has its own netcode. */
  mode: string;
  network: string;
  players: number;
  matches: number;
  simulatedSec: number;
  events: Record<string, number>;
  /** `matches` is how many had the event; `matchesPct` is the share asked for, or null for "at least once". */
  mustHappen: { event: string; matches: number; matchesPct: number | null; met: boolean }[];
  /** By seat. */
  netcodeHealth: Record<string, NetcodeHealth>;
  /** Those of `matches` that had churn, more players or more time. They add nothing to the health or to a share. */
  wide?: { matches: number; mostPlayers: number; longestSec: number } | undefined;
  /** Null where its first match is missing, as in most shards. */
  closeUp: CloseUp | null;
  /** By detector. They never change the verdict. */
  anomalies: Anomalies;
  /** Null where the scenario was not played, as below three players. */
  isolation: Isolation | null;
  /** Whether it was given up, after ten matches in a row that hung, ended their worker or never began. */
  barren: boolean;
}

/** The fields that the cells of a check and of a balance run both have. */
export const CELL_FIELDS = {
  ...all(["mode", "network"], text),
  netcodeHealth: v.record(text, HEALTH),
  wide: v.optional(v.object(all(["matches", "mostPlayers", "longestSec"], number))),
  closeUp: v.nullish(CLOSE_UP),
  anomalies: ANOMALIES,
  isolation: v.nullable(ISOLATION),
  barren: flag,
};
const DEMAND = v.object({ event: text, matches: number, matchesPct: maybe, met: flag });
const CELL = v.object({ ...CELL_FIELDS, ...numbers("players", "matches"), mustHappen: v.array(DEMAND) });

/** How far a report's campaign had come. */
export interface CampaignFigures {
  /** False while matches are missing. The verdict is then never "pass". */
  finished: boolean;
  /** How many of the matches were read from the folder, and not played in this run. */
  resumedMatches: number;
  /** Such as "2/8". A shard leaves `mustHappen` and budgets to the merge. */
  shard: string | null;
}

const CAMPAIGN = v.object({ finished: flag, resumedMatches: number, shard: maybeText });

/** The result of a check: the one source of the terminal's view and of `--json`. */
export interface Report {
  format: typeof REPORT_FORMAT;
  game: string;
  /** What the matches were played over in real time. Null if they were simulated. */
  live: LiveMode | null;
  verdict: "pass" | "fail" | "invalid";
  seed: number;
  matches: number;
  simulatedSec: number;
  /** The time spent in all the runs of its campaign. */
  wallSec: number;
  /** Ticks that a live run's servers and clients never ran. Above 0, the machine did not keep up. */
  droppedTicks: number;
  /** Only in a live run: the WebRTC links between peers that its signalling servers brought about. */
  signalledLinks?: number;
  /** Of all matches: the same for the same seed, at any worker count, unless they were live. */
  digest: string;
  /** The folder that holds this report. Null for a scenario's, which is not saved. */
  out: string | null;
  /** Null for a live run and for a scenario. */
  campaign: CampaignFigures | null;
  /** The paths of the game's `t.serverOnly` fields, whose values a page masks. Absent in a scenario's, and from 0.1.0. */
  serverOnly?: string[];
  /** Confirmed events, by name. */
  events: Record<string, number>;
  /** Only from a simulated check of a game from `defineGame`, and not if 0.1.0 played any of its matches. */
  notReached?: NotReached;
  inputs: InputFigures;
  corrections: CorrectionCounts & {
    /** The most frequent first. */
    patterns: CorrectionPattern[];
  };
  /** Errors first. */
  findings: Finding[];
  /** Each entry of the config's `allow`. Absent if it has none. */
  allowed?: Allowed[] | undefined;
  cells: Cell[];
}

/** The fields that the reports of a check and of a balance run both have. */
export const RUN_FIELDS = {
  ...numbers("seed", "simulatedSec", "wallSec"),
  verdict: v.picklist(["pass", "fail", "invalid"]),
  digest: text,
  campaign: v.nullable(CAMPAIGN),
  findings: v.array(FINDING),
  allowed: v.optional(ALLOWED),
};

export const CHECK_REPORT = v.object({
  ...RUN_FIELDS,
  ...numbers("matches", "droppedTicks"),
  game: text,
  live: v.nullable(v.picklist(LIVE_MODES)),
  out: maybeText,
  events: counts,
  notReached: v.optional(NOT_REACHED),
  inputs: INPUTS,
  corrections: v.object({ ...CORRECTIONS, patterns: v.array(PATTERN) }),
  cells: v.array(CELL),
});

/** Whether a report is of a game that has its own netcode. */
export function isOfExisting({ cells }: { readonly cells: readonly Pick<Cell, "mode">[] }): boolean {
  return cells.some(({ mode }) => mode === EXISTING_MODE);
}

/** Whether nothing passed between the machines of an existing game in any match of a cell. */
export function hadNoTraffic({ mode, matches, simulatedSec }: Cell): boolean {
  return mode === EXISTING_MODE && matches > 0 && simulatedSec === 0;
}
