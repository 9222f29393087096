import * as v from "valibot";
import { toJson } from "../../game/json-form.js";
import { deriveSeed } from "../../math/random.js";
import { describeMetrics } from "../../metrics/define.js";
import { parseOptions } from "../../node/check-shape.js";
import { UsageError } from "../../node/usage-error.js";
import { isRecord, refuseUnknownKeys, show, unknownName } from "../../node/values.js";
import type { METRIC_BUDGETS } from "../../project/config/balance.js";
import { metricsOf, profilesOf, requireProfile } from "../../project/config/balance.js";
import type { AnyConfig } from "../../project/config/config.js";
import { outlineOf, type ProjectOutline } from "../../project/config/outline.js";
import type { CampaignOptions } from "../plan/campaign-limits.js";
import type { CheckOptions, Plan } from "../plan/options.js";
import {
  CHECK_OPTIONS,
  chooseModes,
  DEFAULTS,
  defaultPlayers,
  describeRun,
  NAMES,
  planFor,
  wholeNumber,
} from "../plan/plan.js";
import { type CellSetup, type Setup, settingText } from "../results/balance-report.js";
import type { CELL, Description } from "../results/description.js";
import { MAX_MATCHES } from "../results/match-spec.js";
import { type Lineup, lineupsOf } from "./lineups.js";

type Names = string | readonly string[];

/** What to run. Each option is the flag of the same name; docs/balance.md has the defaults and limits. */
export interface BalanceOptions
  extends Pick<
      CheckOptions,
      "project" | "mode" | "live" | "network" | "seconds" | "seed" | "workers" | "out" | "onProgress" | "onNotice"
    >,
    CampaignOptions {
  /** Only these line-ups. */
  readonly lineup?: Names;
  /** Only the line-ups that have one of these profiles. */
  readonly lineupsWith?: Names;
  /** In place of the matrix's player counts. */
  readonly players?: number | readonly number[];
  /** Over the config's. One that the matrix varies is held at this value, or at these. */
  readonly settings?: Readonly<Record<string, unknown>>;
  /** Plays exactly this many matches of each cell. */
  readonly matches?: number;
  /** Plays each cell until this many qualify. */
  readonly qualifying?: number;
  /** The most matches that a cell plays to reach `qualifying`. Default: five times as many. */
  readonly attempts?: number;
  /** A quick preset, for use before a merge. */
  readonly scan?: boolean;
  /** An earlier report, or its folder, to compare with. */
  readonly baseline?: string;
}

/** One cell, with the check that plays its matches. */
export interface PlannedCell extends CellSetup {
  readonly plan: Plan;
}

export interface BalancePlan {
  readonly setup: Setup;
  readonly cells: readonly PlannedCell[];
  readonly seed: number;
  readonly workers: number;
}

const BALANCE_DEFAULTS = { network: "broadband", seconds: 300, qualifying: 10, attemptsEach: 5 } as const;
/** Enough short matches to tell a large change from chance, shared among the scan's cells. */
const SCAN = { matches: 54, seconds: 40 } as const;
const LIVE_MATCHES = 2;
const MAX_CELLS = 1000;

const { without: _without, shrinkSec: _shrinkSec, profiles: _profiles, ...SHARED_OPTIONS } = CHECK_OPTIONS;

/** The names of a filter. An entry that is not text is spelled out, so that its error lists the names to choose from. */
const FILTER = v.pipe(
  v.unknown(),
  v.transform((given) => [given].flat().map((entry) => (typeof entry === "string" ? entry : show(entry)))),
  NAMES,
);

/** The shape of each option. Those that are `unknown` here are checked where they are used. */
const BALANCE_OPTIONS = {
  ...SHARED_OPTIONS,
  lineup: FILTER,
  lineupsWith: FILTER,
  qualifying: v.unknown(),
  attempts: v.unknown(),
  scan: v.boolean("true or false"),
  baseline: v.unknown(),
} satisfies Record<keyof BalanceOptions, v.GenericSchema>;

/** Checks the options against the project, and lists the cells. */
export function planBalance(options: BalanceOptions, config: AnyConfig): BalancePlan {
  refuseUnknownKeys(options, Object.keys(BALANCE_OPTIONS), "balance has no option");
  const {
    seed = DEFAULTS.seed,
    scan = false,
    lineup,
    lineupsWith,
    settings: overrides,
  } = parseOptions(BALANCE_OPTIONS, options);
  const project = outlineOf(config);
  const { matrix = {} } = config;
  const { live, workers, onProgress, onNotice } = options;
  const longest = matrix.seconds ?? BALANCE_DEFAULTS.seconds;
  const seconds = options.seconds ?? (scan ? Math.min(SCAN.seconds, longest) : longest);
  const allNetworks = matrix.networks ?? [BALANCE_DEFAULTS.network];
  const { networks } = planFor({ network: options.network ?? (scan ? allNetworks.slice(0, 1) : allNetworks) }, project);
  const modes = chooseModes(options.mode, project);
  if (live && project.liveRefusal !== null) throw new UsageError(project.liveRefusal);
  const lineups = chooseLineups({ players: options.players, scan, lineup, lineupsWith }, config, project);
  const { fixed, combinations } = chooseSettings(overrides, config);
  const count = modes.length * networks.length * lineups.length * combinations.length;
  if (count > MAX_CELLS) throw tooMany();
  if (lineups.length === 0)
    throw new UsageError("--lineup and --players leave no line-up. Give each one or more, or leave it out.");
  if (live && count > 1)
    throw new UsageError(
      `--live plays one cell, and this matrix has ${count}. Choose one with --lineup, --settings and --network.`,
    );

  const sampling = chooseSampling(options, matrix.qualifying, count);
  const cells = modes.flatMap((mode) =>
    networks.flatMap((network) =>
      combinations.flatMap((settings) =>
        lineups.map(({ name: lineup, profiles }): PlannedCell => {
          const varied = Object.entries(settings).map(([key, value]) => `${key}=${settingText(value)}`);
          const name = [lineup, ...varied, network, ...(project.isExisting ? [] : [mode])].join(" ");
          // Each cell has seeds of its own, so that one lucky level does not weigh on them all.
          const own = {
            network,
            profiles,
            seed: deriveSeed(seed, name),
            settings: { ...fixed, ...settings },
            ...(!project.isExisting && { mode }),
          };
          const plan = planFor(
            { ...own, seconds, matches: sampling.attempts, shrinkSec: 0, live, workers, onProgress, onNotice },
            project,
          );
          return { name, lineup, profiles, settings, network, mode, plan };
        }),
      ),
    ),
  );
  const { plan } = cells[0] as PlannedCell;
  const setup = {
    game: project.name,
    seconds,
    ...sampling,
    scan,
    live: plan.live,
    cells: cells.map(({ name }) => name),
  };
  return { setup, cells, seed, workers: plan.workers };
}

/** The plan of a saved campaign, from its description and its saved options. */
export function describedPlan(
  { game, balance, existing = false }: Description,
  options: Readonly<Record<string, unknown>>,
  workers: number,
): BalancePlan {
  if (balance === undefined)
    throw new UsageError("The campaign is damaged: it describes no cells. Name another folder.");
  const { seed, seconds, attempts, qualifying, scan } = balance;
  const given = Object.entries(isRecord(options.settings) ? options.settings : {});
  const cells = balance.cells.map(({ allSettings, ...cell }): PlannedCell => {
    const fixed = Object.fromEntries(given.filter(([name]) => !Object.hasOwn(cell.settings, name)));
    const plan: Plan = {
      isExisting: existing,
      modes: [cell.mode],
      live: null,
      networks: [cell.network],
      without: [],
      shrinkSec: 0,
      players: cell.profiles.length,
      profiles: cell.profiles,
      matches: attempts,
      seconds,
      seed: deriveSeed(seed, cell.name),
      settings: allSettings,
      settingsOption: { ...fixed, ...cell.settings },
      workers,
    };
    return { ...cell, plan };
  });
  const setup = {
    game: game.name,
    seconds,
    attempts,
    qualifying,
    scan,
    live: null,
    cells: cells.map(({ name }) => name),
  };
  return { setup, cells, seed, workers };
}

function tooMany(): UsageError {
  return new UsageError(`The matrix has more than ${MAX_CELLS} cells. Vary fewer settings, or filter it with flags.`);
}

/** The options that choose among the line-ups, with their names parsed. */
interface LineupFilter {
  readonly players: BalanceOptions["players"];
  readonly scan: boolean;
  readonly lineup: readonly string[] | undefined;
  readonly lineupsWith: readonly string[] | undefined;
}

function chooseLineups(options: LineupFilter, config: AnyConfig, project: ProjectOutline): Lineup[] {
  const { seats } = project;
  const given = options.players ?? config.matrix?.players ?? defaultPlayers(seats);
  const where = options.players === undefined ? "matrix.players" : "--players";
  const sizes = [...new Set([given].flat())].map((size) =>
    wholeNumber(where, size, seats.min, seats.max, " (the game's seats)"),
  );
  const own = Object.entries(config.lineups ?? {}).map(([name, profiles]) => ({ name, profiles }));
  const all = [...sizes.flatMap((size) => lineupsOf(project.profiles, size)), ...own];
  let lineups = [...new Map(all.map((lineup) => [lineup.name, lineup])).values()];
  if (options.players !== undefined) lineups = lineups.filter(({ profiles }) => sizes.includes(profiles.length));
  if (options.lineup !== undefined) {
    const [wanted, known] = [options.lineup, lineups.map(({ name }) => name)];
    for (const name of wanted) if (!known.includes(name)) throw unknownName("There is no line-up", name, known);
    lineups = lineups.filter(({ name }) => wanted.includes(name));
  } else if (options.scan) {
    lineups = lineupsOf(project.profiles, Math.min(...sizes)).filter(({ profiles }) => new Set(profiles).size === 1);
  }
  if (options.lineupsWith === undefined) return lineups;
  const wanted = options.lineupsWith;
  for (const profile of wanted) requireProfile(project, profile, "--lineups-with: ");
  lineups = lineups.filter(({ profiles }) => profiles.some((profile) => wanted.includes(profile)));
  if (lineups.length > 0) return lineups;
  throw new UsageError(`None of the chosen line-ups has ${wanted.join(" or ")}. Leave out --lineup or --lineups-with.`);
}

type Settings = Readonly<Record<string, unknown>>;

function chooseSettings(asked: Settings = {}, config: AnyConfig): { fixed: Settings; combinations: Settings[] } {
  const option = toJson(asked) as Settings;
  const axes = toJson(config.matrix?.settings ?? {}) as Readonly<Record<string, readonly unknown[]>>;
  let combinations: Settings[] = [{}];
  for (const [name, all] of Object.entries(axes)) {
    const given = option[name];
    // A setting that is a list itself has lists as its values, and is given as one of them.
    const values = given === undefined ? all : Array.isArray(given) && !Array.isArray(all[0]) ? given : [given];
    const distinct = [...new Map(values.map((value) => [JSON.stringify(value), value])).values()];
    if (distinct.length === 0)
      throw new UsageError(`--settings gives ${name} no value. Give one, or a list of several.`);
    if (combinations.length * distinct.length > MAX_CELLS) throw tooMany();
    combinations = combinations.flatMap((others) => distinct.map((value) => ({ ...others, [name]: value })));
  }
  return {
    fixed: Object.fromEntries(Object.entries(option).filter(([name]) => !Object.hasOwn(axes, name))),
    combinations,
  };
}

/** How many matches each of `cells` cells plays. `matrixQualifying` is the config's. */
export function chooseSampling(
  options: BalanceOptions,
  matrixQualifying: number | undefined,
  cells: number,
): Pick<Setup, "attempts" | "qualifying"> {
  const preset = options.scan ? Math.max(2, Math.ceil(SCAN.matches / cells)) : options.live ? LIVE_MATCHES : undefined;
  const matches = options.matches ?? preset;
  if (matches !== undefined) {
    if (options.qualifying === undefined && options.attempts === undefined) {
      return { attempts: wholeNumber("--matches", matches, 1, MAX_MATCHES), qualifying: null };
    }
    throw new UsageError(
      "--matches, --scan and --live play a fixed count, so they take no --qualifying or --attempts.",
    );
  }
  const flag = options.qualifying === undefined ? "matrix.qualifying" : "--qualifying";
  const qualifying = wholeNumber(
    flag,
    options.qualifying ?? matrixQualifying ?? BALANCE_DEFAULTS.qualifying,
    1,
    MAX_MATCHES,
  );
  const attempts = options.attempts ?? Math.min(MAX_MATCHES, BALANCE_DEFAULTS.attemptsEach * qualifying);
  return { qualifying, attempts: wholeNumber("--attempts", attempts, qualifying, MAX_MATCHES) };
}

/** Describes a project and its matrix for the report of a balance run. */
export function describeBalance(config: AnyConfig, { seed, setup, cells }: BalancePlan): Description {
  const { seconds, attempts, qualifying, scan } = setup;
  const metrics = metricsOf(config);
  const balance: Description["balance"] = {
    seed,
    seconds,
    attempts,
    qualifying,
    scan,
    cells: cells.map(({ plan, ...cell }) => ({ ...cell, allSettings: plan.settings })) as v.InferOutput<typeof CELL>[],
    profiles: [...profilesOf(config)],
    metrics: metrics === undefined ? [] : describeMetrics(metrics),
    guards: { ...config.guards },
    budgets: toJson({ ...config.budgets?.metrics }) as v.InferOutput<typeof METRIC_BUDGETS>,
  };
  return { ...describeRun(config), balance };
}
