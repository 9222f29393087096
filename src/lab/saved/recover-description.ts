// A folder from 0.1.0 has no description. This makes one from the report that the folder holds, and where that is
// absent or silent, from the text of the folder's code.
import { join } from "node:path";
import * as v from "valibot";
import { readJson } from "../../node/saved-files.js";
import { UsageError } from "../../node/usage-error.js";
import type { ProjectCode } from "../../project/bundle.js";
import { isBuiltIn } from "../../project/config/built-in-metrics.js";
import {
  Constants,
  type FoldedCall,
  LazyMembers,
  memberOf,
  membersOf,
  NotConstantError,
  notConstant,
  type Value,
} from "../../project/source/constants.js";
import { type BalanceOptions, chooseSampling } from "../balance/plan.js";
import { SETTING_KEY } from "../campaign/differences.js";
import type { Manifest } from "../campaign/manifest.js";
import { Results } from "../campaign/results.js";
import { serverOnlyInCode } from "../inspect/server-only.js";
import { MEASURED } from "../results/balance-shapes.js";
import { DESCRIPTION_SHAPE, type Description } from "../results/description.js";
import { counts, maybe, number, text, texts } from "../results/shapes.js";

/** The default in 0.1.0. */
const GRACE_MS = 60_000;
/** What 0.1.0 added to the grace period, in `removalDueMs`. */
const TIMEOUT_MS = 5000;

const CELL = {
  closeUp: v.nullish(v.object({ tickRate: number })),
  isolation: v.nullable(v.object({ removalDueMs: number })),
};
const CHECKED = v.object({
  campaign: v.object({}),
  game: text,
  events: counts,
  cells: v.array(v.object({ ...CELL, mustHappen: v.array(v.object({ event: text, matchesPct: maybe })) })),
});
const BALANCED = v.object({
  ...v.omit(MEASURED, ["matches"]).entries,
  campaign: v.object({}),
  margins: v.array(v.object({ by: text, value: text })),
  cells: v.array(v.looseObject({ ...CELL, name: text, profiles: texts })),
});
type Balanced = v.InferOutput<typeof BALANCED>;

/** `folders` are the campaign's, or those of all its shards. Throws a UsageError that ends in `fix` if they do not tell. */
export async function recoverDescription(
  folders: readonly string[],
  manifest: Manifest,
  bundle: ProjectCode,
  fix: string,
): Promise<Description> {
  const checks: v.InferOutput<typeof CHECKED>[] = [];
  const balances: Balanced[] = [];
  for (const folder of folders) {
    const saved = await readJson(join(folder, "report.json"), "").catch(() => undefined);
    if (manifest.command === "check" && v.is(CHECKED, saved)) checks.push(saved);
    if (manifest.command === "balance" && v.is(BALANCED, saved)) balances.push(saved);
  }
  const [[check], [balance]] = [checks, balances];
  const cells = [...checks, ...balances].flatMap((report) => [...report.cells]);
  const unreadable = (what: string): UsageError =>
    new UsageError(`${folders[0]} is from tickproof 0.1.0, and only its code can tell ${what}. ${fix}`);
  let constants: Constants | undefined;
  const read: ReadConstant = (path, take = (value) => constants?.plain(value)) => {
    try {
      constants ??= new Constants(bundle.code, LIBRARY);
      const value = path
        .split(".")
        .reduce<Value>((holder, key) => (holder === undefined ? holder : memberOf(holder, key)), constants.config);
      return value === undefined ? value : take(value);
    } catch (error) {
      const isOfTheCode =
        error instanceof NotConstantError || error instanceof SyntaxError || error instanceof RangeError;
      throw isOfTheCode ? unreadable(`the config's ${path}`) : error;
    }
  };
  const keysOf = (value: Value): string[] => (value instanceof LazyMembers ? [...value.keys()] : notConstant());
  const isCheck = manifest.command === "check";
  const events = check
    ? Object.keys(check.events)
    : isCheck
      ? ((read("game.events", keysOf) as string[] | undefined) ?? [])
      : [];
  const removalDueMs = cells.find(({ isolation }) => isolation)?.isolation?.removalDueMs;
  const hasIsolation = folders.some((folder) => new Results(folder).hasSeries("isolation"));
  // A cell in which no match began opens its list with an entry that is no event.
  const demands = check?.cells[0]?.mustHappen.filter(({ event }) => events.includes(event));
  const description = {
    game: {
      name: check?.game ?? balance?.setup.game ?? read("game.name"),
      tickRate: cells.find(({ closeUp }) => closeUp)?.closeUp?.tickRate ?? read("game.tickRate"),
      events: Object.fromEntries(events.map((event) => [event, null])),
    },
    graceMs:
      removalDueMs === undefined
        ? ((hasIsolation ? read("game.netcode.graceMs") : undefined) ?? GRACE_MS)
        : removalDueMs - TIMEOUT_MS,
    serverOnly: serverOnlyInCode(bundle),
    mustHappen:
      demands?.map((demand) => (demand.matchesPct === null ? demand.event : demand)) ??
      (isCheck ? read("mustHappen") : undefined) ??
      [],
    ...(!isCheck && { balance: recoverBalance(manifest, balance, read) }),
  };
  const result = v.safeParse(DESCRIPTION_SHAPE, description, { abortEarly: true });
  if (result.success) return result.output;
  throw unreadable(`its ${v.getDotPath(result.issues[0])}`);
}

/** Gives the config's value at a dotted path, as plain data or through `take`. Undefined if the config has none. */
type ReadConstant = (path: string, take?: (value: Value) => unknown) => unknown;

function recoverBalance({ options, conditions }: Manifest, report: Balanced | undefined, read: ReadConstant): unknown {
  const cells = report?.cells ?? cellsIn(conditions, read);
  const needsDefault = !options.scan && options.matches === undefined && options.qualifying === undefined;
  const qualifying = needsDefault ? (report?.setup.qualifying ?? read("matrix.qualifying")) : undefined;
  const budgets = new Map<string, object[]>();
  for (const { metric, estimate, broken, ...budget } of report?.budgets ?? [])
    budgets.set(metric, [...(budgets.get(metric) ?? []), budget]);
  return {
    seed: options.seed,
    seconds: options.seconds,
    ...chooseSampling(options as BalanceOptions, qualifying as number | undefined, cells.length),
    scan: options.scan ?? false,
    cells,
    profiles: report?.margins.filter(({ by }) => by === "profile").map(({ value }) => value) ??
      read("profiles") ?? ["default"],
    metrics: report?.metrics.filter(({ name }) => !isBuiltIn(name)) ?? read("metrics") ?? [],
    guards: report?.guards ?? read("guards") ?? {},
    budgets: report ? Object.fromEntries(budgets) : read("budgets.metrics"),
  };
}

/** The conditions have each cell as "LINEUP KEY=VALUE… NETWORK MODE (PROFILES)", and the first cell's settings. */
function cellsIn(conditions: Manifest["conditions"], read: ReadConstant): object[] {
  const namesAt = (path: string): string[] =>
    (read(path, (value) => (value instanceof LazyMembers ? [...value.keys()] : notConstant())) as
      | string[]
      | undefined) ?? [];
  const [axes, networks] = [namesAt("matrix.settings"), namesAt("networks")];
  const entries = Object.entries(conditions);
  const first = Object.fromEntries(
    entries.flatMap(([name, value]) =>
      name.startsWith(SETTING_KEY) ? [[name.slice(SETTING_KEY.length), parsed(value)]] : [],
    ),
  );
  return entries
    .filter(([key]) => /^cell \d+$/.test(key))
    .map(([, cell]) => {
      const [, start = "", mode = "", profiles = ""] = /^(.*) (server|lockstep|rollback) \((.*)\)$/s.exec(cell) ?? [];
      const network = networks.find((own) => start.endsWith(` ${own}`)) ?? start.slice(start.lastIndexOf(" ") + 1);
      let lineup = start.slice(0, -network.length - 1);
      const varied: [string, unknown][] = [];
      for (const axis of axes.toReversed()) {
        const at = lineup.lastIndexOf(` ${axis}=`);
        varied.unshift([axis, parsed(lineup.slice(at + axis.length + 2))]);
        lineup = lineup.slice(0, at);
      }
      const settings = Object.fromEntries(varied);
      return {
        name: `${start} ${mode}`,
        lineup,
        profiles: profiles.split(","),
        settings,
        network,
        mode,
        allSettings: { ...first, ...settings },
      };
    });
}

/** A string was written as it is, and any other value as JSON. */
function parsed(value: string): unknown {
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

// What the metrics builder of 0.1.0 said of each metric, with none of the measuring.

interface Info {
  readonly scope: string;
  readonly unit: Value;
  readonly absentKey: string;
  readonly isYesOrNo: boolean;
  readonly isKeyed: boolean;
}

const infos = new WeakMap<LazyMembers, Info>();
const infoOf = (value: Value): Info => (value instanceof LazyMembers && infos.get(value)) || notConstant();

function metric(info: Info): LazyMembers {
  const members = membersOf({ unit: (unit) => metric({ ...info, unit }), upTo: () => members });
  infos.set(members, info);
  return members;
}

function series(scope: string, isKeyed = false): LazyMembers {
  const fold =
    (absentKey: string, unit: Value = null, isYesOrNo = false): FoldedCall =>
    () =>
      metric({ scope, unit, absentKey, isYesOrNo, isKeyed });
  const same: FoldedCall = () => series(scope, isKeyed);
  const [total, average] = [fold("zero"), fold("none")];
  return membersOf({
    where: same,
    each: same,
    by: () => series(scope, true),
    count: total,
    sum: total,
    distinct: total,
    distance: total,
    mean: average,
    min: average,
    max: average,
    seconds: fold("zero", "s"),
    secondsUntil: fold("none", "s"),
    percentOfTime: fold("zero", "%"),
    percentOfMatches: fold("none", "%", true),
  });
}

const side = (scope: string): LazyMembers =>
  membersOf({ on: () => series(scope), ticks: series(scope), end: series(scope) });
const quotient =
  (unit: Value): FoldedCall =>
  (part, whole) =>
    metric({ ...infoOf(part), unit, absentKey: infoOf(whole).isKeyed ? "none" : "zero" });
const BUILDER = membersOf({
  player: side("player"),
  team: side("team"),
  ratio: quotient(null),
  percent: quotient("%"),
  perMinute: (total) => metric({ ...infoOf(total), unit: `${infoOf(total).unit ?? ""}/min` }),
});

function defineMetrics(_game: Value, declare: Value): Value {
  const named = (value: Value): [string, () => Value][] => (value instanceof LazyMembers ? [...value] : notConstant());
  return named(typeof declare === "function" ? declare(BUILDER) : undefined).flatMap(([category, metrics]) =>
    named(metrics()).map(([name, one]) => membersOf({ ...infoOf(one()), name: `${category}.${name}` })),
  );
}

const LIBRARY = new Map<string, FoldedCall>([
  ["defineConfig", (config) => config],
  ["defineGame", (game) => game],
  ["defineMetrics", defineMetrics],
]);
