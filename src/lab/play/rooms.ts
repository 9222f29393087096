import type { Server as HttpServer } from "node:http";
import type { Game } from "../../game/types.js";
import { checkOptions } from "../../server/check-options.js";
import { startHost } from "../../server/host.js";
import { mount } from "../../server/mount.js";
import type { ServerOptions } from "../../server/types.js";
import { resolveSettings, wholeNumber } from "../plan.js";
import type { Project } from "../project/load.js";
import { realGlobals } from "../serve/real-globals.js";
import { roomErrorsTo } from "../serve/room-errors.js";
import type { PlayOptions } from "./options.js";
import { hostGuard } from "./site.js";

/** Opens a build's rooms on an HTTP server, and returns what closes them. */
export type OpenRooms = (http: HttpServer) => Promise<() => Promise<void>>;

/** Does all that can fail, so that the rooms of the last build are closed only if these can take their place. */
export async function prepareRooms(
  project: Project,
  flags: PlayOptions,
  onError: (message: string) => void,
): Promise<OpenRooms> {
  const instance = () => project.factory.instantiate(realGlobals());
  const config = await instance();
  const { game, bot, join, profiles } = config;
  const { seats } = game;
  const { watch = false, players = Math.min(Math.max(seats.min, 2), seats.max) } = flags;
  wholeNumber("--players", players, watch ? seats.min : 1, seats.max, " (the game's seats)");

  const options: ServerOptions<Game> = {
    game,
    replayGame: (await instance()).game,
    settings: resolveSettings(flags.settings, config) as object,
    bots: { count: watch ? players : players - 1, bot, join, profiles },
    shareCauses: true,
    onError: roomErrorsTo(onError, project.bundle),
  };
  checkOptions(options);

  return async (http) => {
    const host = await startHost({ ...options, server: http }, { codeHash: project.bundle.hash });
    // What is mounted last sees a request first.
    const unguard = mount(http, hostGuard(flags.host));
    return () => {
      unguard();
      return host.close();
    };
  };
}
