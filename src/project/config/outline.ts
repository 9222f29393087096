import { modelOf } from "../../game/model.js";
import { MAX_PEERS, MODES } from "../../game/modes.js";
import type { Mode } from "../../game/types.js";
import type { Network } from "../../transport/simulated/network.js";
import { profilesOf } from "./balance.js";
import type { LoadedConfig } from "./config.js";
import { serverOnlyPaths } from "./server-only.js";

/** All that planning and describing a run need to know of a project. It does not depend on there being a `Game`. */
export interface ProjectOutline {
  readonly name: string;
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
  /** Returns a match's complete settings: the project's, with `overrides` on top. Throws if one is wrong. */
  resolveSettings(overrides: Readonly<Record<string, unknown>> | undefined): unknown;
}

/** Derives the outline of a project from its config. */
export function outlineOf(config: LoadedConfig): ProjectOutline {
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
    resolveSettings: (overrides) =>
      model.resolveSettings(...[settings, overrides].filter((part) => part !== undefined)),
  };
}
