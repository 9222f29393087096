import { availableParallelism } from "node:os";
import * as v from "valibot";
import { toJson } from "../../game/json-form.js";
import { MAX_PEERS, MODES } from "../../game/modes.js";
import type { Mode } from "../../game/types.js";
import { parseFlag, parseOptions, RECORD } from "../../node/check-shape.js";
import { UsageError } from "../../node/usage-error.js";
import { refuseUnknownKeys, show, unknownName } from "../../node/values.js";
import { requireProfile } from "../../project/config/balance.js";
import { BUILT_IN_NETWORKS } from "../../project/config/check-config.js";
import type { AnyConfig } from "../../project/config/config.js";
import { outlineOf, type ProjectOutline } from "../../project/config/outline.js";
import type { Description } from "../results/description.js";
import { MAX_MATCHES } from "../results/match-spec.js";
import { TROUBLES } from "./conditions.js";
import { LIVE_DEFAULTS, liveModeOf, matchesAtOnce } from "./live-modes.js";
import type { CheckOptions, Plan } from "./options.js";

/** What a check does unless it is told otherwise. */
export const DEFAULTS = { matches: 50, seconds: 60, seed: 1, shrinkSec: 20 } as const;

const MAX_SECONDS = 86_400;
export const MAX_WORKERS = 256;

/** The shape of an option that takes any number of names. */
export const NAMES = namesOr("a name or a list of names");

/** The shape of each option of a check. Those that are `unknown` here are checked where they are used. */
export const CHECK_OPTIONS = {
  project: v.unknown(),
  mode: v.unknown(),
  live: v.unknown(),
  network: v.unknown(),
  without: v.unknown(),
  churn: v.boolean("true or false"),
  shrinkSec: numberIn(0, MAX_SECONDS, `from 0 to ${MAX_SECONDS} seconds`),
  players: v.unknown(),
  profiles: v.lazy((given) => (Array.isArray(given) ? v.array(v.string("a list of names")) : NAMES)),
  matches: wholeNumberIn(1, MAX_MATCHES),
  seconds: v.unknown(),
  seed: wholeNumberIn(0, Number.MAX_SAFE_INTEGER),
  settings: v.custom<Record<string, unknown>>(RECORD.check, "an object of settings by name"),
  workers: wholeNumberIn(1, MAX_WORKERS),
  out: v.unknown(),
  for: v.unknown(),
  shard: v.unknown(),
  queue: v.unknown(),
  onProgress: v.function("a function"),
  onNotice: v.function("a function"),
} satisfies Record<keyof CheckOptions, v.GenericSchema>;

/** Checks the options against a project's config, and fills in the defaults. */
export function makePlan(options: CheckOptions, config: AnyConfig): Plan {
  return planFor(options, outlineOf(config));
}

/** Checks the options against a project's outline, and fills in the defaults. */
export function planFor(options: CheckOptions, project: ProjectOutline): Plan {
  refuseUnknownKeys(options, Object.keys(CHECK_OPTIONS), "A check has no option");
  const given = parseOptions(CHECK_OPTIONS, options);
  const { seats, tickRate } = project;
  const modes = chooseModes(given.mode, project);
  const peerMode = modes.find((mode) => mode !== "server");
  if (given.live && project.liveRefusal !== null) throw new UsageError(project.liveRefusal);
  const live = liveModeOf(given.live, peerMode !== undefined);
  const defaults = live === null ? DEFAULTS : LIVE_DEFAULTS;
  const {
    profiles,
    players: askedPlayers = profiles?.length ?? defaultPlayers(seats),
    matches = defaults.matches,
    seconds = defaults.seconds,
    seed = DEFAULTS.seed,
    shrinkSec = defaults.shrinkSec,
  } = given;

  for (const profile of profiles ?? []) requireProfile(project, profile, "--profiles: ");
  if (profiles !== undefined && askedPlayers !== profiles.length) {
    throw new UsageError(
      `--profiles names ${profiles.length} seats, and --players is ${askedPlayers}. Leave out --players.`,
    );
  }
  const players = wholeNumber("--players", askedPlayers, seats.min, seats.max, " (the game's seats)");
  if (peerMode !== undefined && players > MAX_PEERS) {
    throw new UsageError(
      `${peerMode} is for at most ${MAX_PEERS} players, not ${players}. Use fewer, or --mode server.`,
    );
  }
  if (live !== null && shrinkSec > 0) {
    throw new UsageError("--shrink-sec plays a match again and again, which --live cannot. Leave out one of them.");
  }
  if (given.churn && (live !== null || project.isExisting)) {
    const what = live === null ? "An existing game" : "A live run";
    throw new UsageError(`${what} has no --churn. For late joins and leaves, use --network chaos with more --players.`);
  }
  const matchLength = numberIn(1 / tickRate, MAX_SECONDS, `from one tick (1/${tickRate}) to ${MAX_SECONDS}`);
  const own = Object.keys(project.networks);
  const networks = [...BUILT_IN_NETWORKS.filter((name) => !own.includes(name)), ...own];
  return {
    isExisting: project.isExisting,
    modes,
    live,
    networks: given.network === undefined ? networks : chooseNames("network", given.network, networks),
    without: given.without === undefined ? [] : chooseNames("without", given.without, TROUBLES),
    ...(given.churn && { churn: true }),
    shrinkSec,
    players,
    profiles,
    matches,
    seconds: parseFlag("--seconds", matchLength, seconds),
    seed,
    settings: resolveSettings(given.settings, project),
    settingsOption: toJson(given.settings) as Plan["settingsOption"],
    workers:
      given.workers ?? (live === null ? Math.min(availableParallelism(), MAX_WORKERS) : matchesAtOnce(live, players)),
  };
}

/** Describes a project for the report of a check. */
export function describeRun(config: AnyConfig): Description {
  const { name, isExisting, tickRate, events, graceMs, serverOnly, mustHappen } = outlineOf(config);
  return {
    game: { name, tickRate, events: Object.fromEntries(events.map((event) => [event, null])) },
    ...(isExisting && { existing: true }),
    graceMs,
    serverOnly: [...serverOnly],
    mustHappen: [...mustHappen],
    ...(config.allow && { allow: [...config.allow] }),
  };
}

/** The default number of players: the game's fewest, but at least two if it seats two. */
export function defaultPlayers(seats: ProjectOutline["seats"]): number {
  return Math.min(Math.max(seats.min, 2), seats.max);
}

/** The modes that `--mode` names, or the project's own. */
export function chooseModes(option: unknown, project: ProjectOutline): Mode[] {
  if (option === undefined) return [project.mode];
  const modes = chooseNames("mode", option, MODES) as Mode[];
  for (const mode of modes) {
    const refusal = project.modeRefusals[mode];
    if (refusal !== undefined) throw new UsageError(refusal);
  }
  return modes;
}

/** The project's settings, with those of `--settings` on top. */
export function resolveSettings(option: unknown, project: ProjectOutline): unknown {
  const overrides = parseFlag("--settings", v.optional(CHECK_OPTIONS.settings), option);
  try {
    return project.resolveSettings(overrides);
  } catch (error) {
    throw new UsageError(`${option === undefined ? "" : "--settings: "}${(error as Error).message}`);
  }
}

/** Returns a flag's value, or throws if it is not a whole number in this range. */
export function wholeNumber(flag: string, value: unknown, min: number, max: number, why = ""): number {
  return parseFlag(flag, wholeNumberIn(min, max, why), value);
}

function numberIn(min: number, max: number, wanted: string): v.GenericSchema<number> {
  return v.pipe(v.number(wanted), v.minValue(min, wanted), v.maxValue(max, wanted));
}

function wholeNumberIn(min: number, max: number, why = ""): v.GenericSchema<number> {
  const wanted = `${min === max ? min : `a whole number from ${min} to ${max}`}${why}`;
  // Adding zero turns −0 into 0.
  return v.pipe(
    numberIn(min, max, wanted),
    v.integer(wanted),
    v.transform((value) => value + 0),
  );
}

/** Takes names as a list, as text with commas, or as a list of such texts. Anything else must be what is `wanted`. */
function namesOr(wanted: string): v.GenericSchema<string | string[], string[]> {
  return v.pipe(
    v.union([v.string(), v.array(v.string(wanted))], wanted),
    v.transform((given) => [given].flat().flatMap((entry) => entry.split(",").map((name) => name.trim()))),
  );
}

const NOUNS = {
  network: ["network", "wifi,mobile"],
  without: ["trouble", "loss,pause"],
  mode: ["mode", "server,rollback"],
} as const;

function chooseNames(flag: keyof typeof NOUNS, option: unknown, known: readonly string[]): string[] {
  const [noun, example] = NOUNS[flag];
  const wanted = `one or more of ${known.join(", ")}`;
  const names = parseFlag(`--${flag}`, v.pipe(namesOr(wanted), v.nonEmpty(wanted)), option);
  for (const name of names) {
    if (name === "") throw new UsageError(`--${flag} has an empty name in ${show(option)}. Write it like ${example}.`);
    if (!known.includes(name)) throw unknownName(`There is no ${noun}`, name, known);
  }
  return [...new Set(names)];
}
