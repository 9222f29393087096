import { toJson } from "../../game/json-form.js";
import { resolveJsonSettings } from "../../game/json-settings.js";
import { modelOf } from "../../game/model.js";
import { MAX_PEERS, MODES } from "../../game/modes.js";
import type { Mode } from "../../game/types.js";
import { UsageError } from "../../node/usage-error.js";
import { refuseUnknownKeys } from "../../node/values.js";
import type { Network } from "../../transport/simulated/network.js";
import { profilesOf } from "./balance.js";
import type { AnyConfig, LoadedConfig } from "./config.js";
import { EXISTING_TICK_RATE, type ExistingConfig, isExisting } from "./existing.js";
import { serverOnlyPaths } from "./server-only.js";

/** All that planning and describing a run need to know of a project. It does not depend on there being a `Game`. */
export interface ProjectOutline {
  readonly name: string;
  /** Whether the game has its own server and netcode. */
  readonly isExisting: boolean;
  readonly seats: { readonly min: number; readonly max: number };
  /** How many ticks make a second. No match is shorter than one tick. */
  readonly tickRate: number;
  /** The mode that is played unless `--mode` names others. */
  readonly mode: Mode;
  /** For each mode that the project cannot be played in, the message that says why. */
  readonly modeRefusals: Readonly<Partial<Record<Mode, string>>>;
  /** The message that says why the project has no live runs, or null if it has them. */
  readonly liveRefusal: string | null;
  /** The project's own networks, without the built-in ones. */
  readonly networks: Readonly<Record<string, Network>>;
  /** The kinds of bot, weakest first. */
  readonly profiles: readonly string[];
  /** The names of the events that a match can have. */
  readonly events: readonly string[];
  readonly mustHappen: readonly (string | { readonly event: string; readonly matchesPct: number })[];
  /** How long a seat is kept for a player who lost the connection. */
  readonly graceMs: number;
  /** The paths of the fields whose values a report's page must mask. */
  readonly serverOnly: readonly string[];
  /** Returns a match's complete settings as JSON: the project's, with `overrides` on top. Throws if one is wrong. */
  resolveSettings(overrides: Readonly<Record<string, unknown>> | undefined): unknown;
}

/** Derives the outline of a project from its config. */
export function outlineOf(config: AnyConfig): ProjectOutline {
  return isExisting(config) ? outlineOfExisting(config) : outlineOfGame(config);
}

function outlineOfExisting(config: ExistingConfig): ProjectOutline {
  const { existing, settings = {}, networks = {}, mustHappen = [], profiles = ["default"] } = config;
  const ownNetcode = "An existing game has its own netcode. Leave out --mode.";
  return {
    name: existing.name,
    isExisting: true,
    seats: existing.seats,
    tickRate: EXISTING_TICK_RATE,
    mode: "server",
    modeRefusals: Object.fromEntries(MODES.map((mode) => [mode, ownNetcode])),
    liveRefusal: "An existing game is played only in simulation. Leave out --live.",
    networks,
    profiles,
    events: mustHappen.map((entry) => (typeof entry === "string" ? entry : entry.event)),
    mustHappen,
    graceMs: 0,
    serverOnly: [],
    resolveSettings(overrides = {}) {
      if (Object.keys(settings).length === 0 && Object.keys(overrides).length > 0)
        throw new UsageError("The config has no settings. Add each one there, with its usual value.");
      refuseUnknownKeys(overrides, Object.keys(settings), "The config has no setting");
      return { ...settings, ...overrides };
    },
  };
}

function outlineOfGame(config: LoadedConfig): ProjectOutline {
  const { game, settings, networks = {}, mustHappen = [] } = config;
  const model = modelOf(game);
  const modeRefusals: Partial<Record<Mode, string>> = {};
  for (const mode of MODES.filter((each) => each !== "server")) {
    if (model.hides)
      modeRefusals[mode] = `In ${mode} every peer knows the whole state, and this game hides some. Use --mode server.`;
    else if (game.seats.min > MAX_PEERS)
      modeRefusals[mode] = `${mode} is for at most ${MAX_PEERS} players, and the game needs ${game.seats.min}.`;
  }
  return {
    name: game.name,
    isExisting: false,
    seats: game.seats,
    tickRate: game.tickRate,
    mode: model.netcode.mode,
    modeRefusals,
    liveRefusal: null,
    networks,
    profiles: profilesOf(config),
    events: Object.keys(game.events ?? {}),
    mustHappen,
    graceMs: model.netcode.graceMs,
    serverOnly: serverOnlyPaths(game),
    resolveSettings: (overrides) => toJson(resolveJsonSettings(model, settings, overrides)),
  };
}
