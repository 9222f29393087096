import type { Server as HttpServer } from "node:http";
import { join as joinPath } from "node:path";
import { showsSeatsDifferently } from "../../game/hidden-fields.js";
import { modelOf, withMode } from "../../game/model.js";
import type { Game, Mode } from "../../game/types.js";
import { chooseModes, defaultPlayers, resolveSettings, wholeNumber } from "../../lab/plan/plan.js";
import { UsageError } from "../../node/usage-error.js";
import { outlineOf } from "../../project/config/outline.js";
import { realGlobals } from "../../project/globals/globals.js";
import type { Project } from "../../project/load.js";
import { Host } from "../../server/host.js";
import { describeDesync } from "../../server/monitoring/reporter.js";
import { mount } from "../../server/mount.js";
import { checkOptions, MAX_LIMIT } from "../../server/options.js";
import type { Room, ServerOptions } from "../../server/types.js";
import { roomErrorsTo } from "../serve/room-errors.js";
import { hostGuard } from "./dev-page.js";
import type { PlayOptions } from "./options.js";

/** Opens a build's rooms on an HTTP server, and returns what closes them. */
export type OpenRooms = (http: HttpServer) => Promise<() => Promise<void>>;

/** The mode that `--mode` names, or the game's own. */
export function modeOf({ config }: Project, flags: PlayOptions): Mode {
  const [mode, ...more] = chooseModes(flags.mode, outlineOf(config));
  if (mode === undefined || more.length > 0)
    throw new UsageError("play takes one --mode: server, lockstep or rollback.");
  return mode;
}

/** The same game, except that spectators see what it hides. Its players are sent no more than in production. */
function openToSpectators(game: Game): Game {
  if (!showsSeatsDifferently(game)) return game;
  return modelOf({ ...game, visibility: { ...game.visibility, spectators: "all" } } as Game).game;
}

const REMATCH_POLL_MS = 100;

/** Starts a rematch once every player who is still there has said that they are ready. */
function rematchWhenAsked(room: Room): void {
  const timer = setInterval(() => {
    const players = room.players.filter(({ bot, connected }) => connected && !bot);
    const isAsked = room.phase === "ended" && players.length > 0 && players.every(({ ready }) => ready);
    if (isAsked || room.phase !== "ended") clearInterval(timer);
    if (isAsked) room.rematch();
  }, REMATCH_POLL_MS).unref();
}

/** Does all that can fail, so that the rooms of the last build are closed only if these can take their place. */
export async function prepareRooms(
  project: Project,
  flags: PlayOptions,
  onError: (message: string) => void,
): Promise<OpenRooms> {
  const instance = () => project.factory.instantiate(realGlobals());
  const config = await instance();
  const { bot, join, profiles } = config;
  const mode = modeOf(project, flags);
  const game = openToSpectators(withMode(config.game, mode));
  const seats = { min: game.seats.min, max: modelOf(game).maxSeats };
  const { watch = false, players = defaultPlayers(seats) } = flags;
  const why = seats.max < game.seats.max ? ` (the most in ${mode})` : " (the game's seats)";
  wholeNumber("--players", players, watch ? seats.min : 1, seats.max, why);

  const options: ServerOptions<Game> = {
    game,
    replayGame: withMode((await instance()).game, mode),
    settings: resolveSettings(flags.settings, outlineOf(config)) as object,
    bots: { count: watch ? players : players - 1, bot, join, profiles },
    shareCauses: true,
    // These limits keep strangers from slowing a server down. A developer wants every cause, even on a busy machine.
    limits: { explainMsPerSec: MAX_LIMIT, explainSpanMs: MAX_LIMIT },
    fullRecordings: true,
    recordingsDir: joinPath(project.bundle.root, ".tickproof", "recordings"),
    onDesync: (room, desync) => onError(describeDesync(room, desync)),
    onEnd: rematchWhenAsked,
    onError: roomErrorsTo(onError, project.bundle),
  };
  checkOptions(options);

  return async (http) => {
    const internals = { codeHash: project.bundle.hash, sharesSecrets: true, rooms: { keepsJournal: true } };
    const host = new Host({ ...options, server: http }, internals, http);
    // What is mounted last sees a request first.
    const unguard = mount(http, hostGuard(flags.host));
    return () => {
      unguard();
      return host.close();
    };
  };
}
