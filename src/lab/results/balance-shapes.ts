// The shapes of the types in balance-report.ts. The HTML report's script imports that file, and must not load valibot.
import * as v from "valibot";
import { BUDGET, GUARD } from "../../project/config/balance.js";
import { CELL_FIELDS, RUN_FIELDS } from "./check-report.js";
import { all, counts, flag, maybe, maybeText, number, numbers, text, texts } from "./shapes.js";

const samples = v.record(text, v.strictTuple([number, v.pipe(number, v.minValue(0))]));
const ESTIMATE = v.object({ value: maybe, low: maybe, high: maybe, matches: number });
const JUDGEMENT = {
  broken: v.nullable(flag),
  reason: v.optional(text),
  skipped: v.optional(flag),
};

export const METRIC = v.object({
  name: text,
  scope: v.picklist(["player", "team"]),
  unit: maybeText,
  absentKey: v.picklist(["zero", "none"]),
  isYesOrNo: flag,
});

export const MEASURED = v.object({
  seed: number,
  setup: v.object({
    game: text,
    seconds: number,
    attempts: number,
    qualifying: maybe,
    scan: flag,
    live: maybeText,
    cells: texts,
  }),
  metrics: v.array(METRIC),
  guards: v.record(text, GUARD),
  budgets: v.array(v.object({ ...BUDGET.entries, metric: text, estimate: ESTIMATE, ...JUDGEMENT })),
  digest: text,
  campaign: RUN_FIELDS.campaign,
  cells: v.array(
    v.object({
      name: text,
      allSettings: v.record(text, v.unknown()),
      profiles: texts,
      network: text,
      mode: text,
      attempts: number,
    }),
  ),
  matches: v.array(
    v.object({
      cell: number,
      seed: number,
      seconds: number,
      failure: maybeText,
      team: samples,
      players: v.array(v.object({ profile: text, values: samples })),
    }),
  ),
});

export const COMPARISON = v.object({
  ...numbers("pairs", "sameSeed"),
  ...all(["changedSettings", "onlyBefore", "onlyAfter"], texts),
  verdict: RUN_FIELDS.verdict,
  game: text,
  canTell: flag,
  budgets: MEASURED.entries.budgets,
  movements: v.array(
    v.object({ ...numbers("before", "after", "p"), metric: text, change: ESTIMATE, changePct: maybe, moved: flag }),
  ),
  guards: v.array(v.object({ ...GUARD.entries, metric: text, ...JUDGEMENT })),
  doubts: v.optional(texts),
});

const CATEGORIES = v.record(text, v.record(text, ESTIMATE));
export const BALANCE_REPORT = v.object({
  ...MEASURED.entries,
  ...RUN_FIELDS,
  ...numbers("attempts", "qualified"),
  out: text,
  unfed: texts,
  comparison: v.nullable(COMPARISON),
  margins: v.array(v.object({ by: text, value: text, categories: CATEGORIES })),
  cells: v.array(
    v.object({
      ...CELL_FIELDS,
      ...numbers("attempts", "qualified"),
      name: text,
      lineup: text,
      profiles: texts,
      settings: v.record(text, v.unknown()),
      failures: counts,
      capped: flag,
      categories: CATEGORIES,
    }),
  ),
});
