import { availableParallelism } from "node:os";
import { modelOf } from "../../game/model.js";
import { MAX_PEERS, MODES } from "../../game/modes.js";
import type { Mode } from "../../game/types.js";
import { UsageError } from "../../node/usage-error.js";
import { isRecord, refuseUnknownKeys, show, unknownName } from "../../node/values.js";
import { requireProfile } from "../../project/config/balance.js";
import { BUILT_IN_NETWORKS } from "../../project/config/check-config.js";
import type { LoadedConfig } from "../../project/config/config.js";
import { serverOnlyPaths } from "../../project/config/server-only.js";
import type { Description } from "../results/description.js";
import { MAX_MATCHES } from "../results/match-spec.js";
import { TROUBLES } from "./conditions.js";
import { LIVE_DEFAULTS, liveModeOf, matchesAtOnce } from "./live-modes.js";
import type { CheckOptions, Plan } from "./options.js";

/** What a check does unless it is told otherwise. */
export const DEFAULTS = { matches: 50, seconds: 60, seed: 1, shrinkSec: 20 } as const;

const MAX_SECONDS = 86_400;
export const MAX_WORKERS = 256;

const OPTION_NAMES = Object.keys({
  project: true,
  mode: true,
  live: true,
  network: true,
  without: true,
  shrinkSec: true,
  players: true,
  profiles: true,
  matches: true,
  seconds: true,
  seed: true,
  settings: true,
  workers: true,
  out: true,
  for: true,
  shard: true,
  queue: true,
  onProgress: true,
  onNotice: true,
} satisfies Record<keyof CheckOptions, true>);

/** Checks the options against the project, and fills in the defaults. */
export function makePlan(options: CheckOptions, config: LoadedConfig): Plan {
  refuseUnknownKeys(options, OPTION_NAMES, "A check has no option");
  for (const name of ["onProgress", "onNotice"] as const) {
    if (options[name] !== undefined && typeof options[name] !== "function")
      throw new UsageError(`${name} must be a function, not ${show(options[name])}.`);
  }
  const { seats, tickRate } = config.game;
  const modes = chooseModes(options.mode, config);
  const peerMode = modes.find((mode) => mode !== "server");
  const live = liveModeOf(options.live, peerMode !== undefined);
  const defaults = live === null ? DEFAULTS : LIVE_DEFAULTS;
  const profiles = chooseProfiles(options, config);
  const {
    players = profiles?.length ?? defaultPlayers(seats),
    matches = defaults.matches,
    seconds = defaults.seconds,
    seed = DEFAULTS.seed,
    shrinkSec = defaults.shrinkSec,
    workers = live === null ? Math.min(availableParallelism(), MAX_WORKERS) : matchesAtOnce(live, players),
  } = options;
  if (peerMode !== undefined && players > MAX_PEERS) {
    throw new UsageError(
      `${peerMode} is for at most ${MAX_PEERS} players, not ${players}. Use fewer, or --mode server.`,
    );
  }
  if (typeof seconds !== "number" || !(seconds >= 1 / tickRate && seconds <= MAX_SECONDS)) {
    throw new UsageError(`--seconds must be from one tick (1/${tickRate}) to ${MAX_SECONDS}, not ${show(seconds)}.`);
  }
  if (typeof shrinkSec !== "number" || !(shrinkSec >= 0 && shrinkSec <= MAX_SECONDS)) {
    throw new UsageError(`--shrink-sec must be from 0 to ${MAX_SECONDS} seconds, not ${show(shrinkSec)}.`);
  }
  if (live !== null && shrinkSec > 0) {
    throw new UsageError("--shrink-sec plays a match again and again, which --live cannot. Leave out one of them.");
  }
  const networks = [...BUILT_IN_NETWORKS, ...Object.keys(config.networks ?? {})];
  return {
    modes,
    live,
    networks: options.network === undefined ? networks : chooseNames("network", options.network, networks),
    without: options.without === undefined ? [] : chooseNames("without", options.without, TROUBLES),
    shrinkSec,
    players: wholeNumber("--players", players, seats.min, seats.max, " (the game's seats)"),
    profiles,
    matches: wholeNumber("--matches", matches, 1, MAX_MATCHES),
    seconds,
    seed: wholeNumber("--seed", seed, 0, Number.MAX_SAFE_INTEGER),
    settings: resolveSettings(options.settings, config),
    settingsOption: options.settings,
    workers: wholeNumber("--workers", workers, 1, MAX_WORKERS),
  };
}

/** The game's fewest, and two if it seats two. */
export function defaultPlayers(seats: { readonly min: number; readonly max: number }): number {
  return Math.min(Math.max(seats.min, 2), seats.max);
}

/** Returns a flag's value, or throws if it is not a whole number in this range. */
export function wholeNumber(flag: string, value: number, min: number, max: number, why = ""): number {
  // Adding zero turns −0 into 0.
  if (Number.isInteger(value) && value >= min && value <= max) return value + 0;
  const allowed = min === max ? `${min}` : `a whole number from ${min} to ${max}`;
  throw new UsageError(`${flag} must be ${allowed}${why}, not ${show(value)}.`);
}

/** The modes that `--mode` names, or the game's own. */
export function chooseModes(option: CheckOptions["mode"], { game }: LoadedConfig): Mode[] {
  if (option === undefined) return [modelOf(game).netcode.mode];
  const modes = chooseNames("mode", option, MODES) as Mode[];
  const peerMode = modes.find((mode) => mode !== "server");
  if (peerMode !== undefined && modelOf(game).hides)
    throw new UsageError(
      `In ${peerMode} every peer knows the whole state, and this game hides some. Use --mode server.`,
    );
  if (peerMode === undefined || game.seats.min <= MAX_PEERS) return modes;
  throw new UsageError(`${peerMode} is for at most ${MAX_PEERS} players, and the game needs ${game.seats.min}.`);
}

function chooseProfiles({ profiles: option, players }: CheckOptions, config: LoadedConfig): string[] | undefined {
  if (option === undefined) return undefined;
  const profiles = typeof option === "string" ? option.split(",").map((name) => name.trim()) : [...option];
  for (const profile of profiles) requireProfile(config, profile, "--profiles: ");
  if (players === undefined || players === profiles.length) return profiles;
  throw new UsageError(`--profiles names ${profiles.length} seats, and --players is ${players}. Leave out --players.`);
}

const NOUNS = {
  network: ["network", "wifi,mobile"],
  without: ["trouble", "loss,pause"],
  mode: ["mode", "server,rollback"],
} as const;

function chooseNames(flag: keyof typeof NOUNS, option: string | readonly string[], known: readonly string[]): string[] {
  const [noun, example] = NOUNS[flag];
  const given: unknown[] = [option].flat();
  if (given.length === 0 || !given.every((entry) => typeof entry === "string")) {
    throw new UsageError(`--${flag} must name one or more of ${known.join(", ")}, not ${show(option)}.`);
  }
  const names = given.flatMap((entry) => entry.split(",")).map((name) => name.trim());
  for (const name of names) {
    if (name === "") throw new UsageError(`--${flag} has an empty name in ${show(option)}. Write it like ${example}.`);
    if (!known.includes(name)) throw unknownName(`There is no ${noun}`, name, known);
  }
  return [...new Set(names)];
}

/** The game's defaults, then the config's settings, then those of `--settings`. */
export function resolveSettings(option: CheckOptions["settings"], config: LoadedConfig): unknown {
  if (option !== undefined && !isRecord(option)) {
    throw new UsageError(`--settings must be an object of settings by name, not ${show(option)}.`);
  }
  try {
    return modelOf(config.game).resolveSettings(...[config.settings, option].filter((part) => part !== undefined));
  } catch (error) {
    throw new UsageError(`${option === undefined ? "" : "--settings: "}${(error as Error).message}`);
  }
}

/** Describes a project for the report of a check. */
export function describeRun(config: LoadedConfig): Description {
  const { name, tickRate, events = {} } = config.game;
  return {
    game: { name, tickRate, events: Object.fromEntries(Object.keys(events).map((event) => [event, null])) },
    graceMs: modelOf(config.game).netcode.graceMs,
    serverOnly: serverOnlyPaths(config.game),
    mustHappen: [...(config.mustHappen ?? [])],
  };
}
