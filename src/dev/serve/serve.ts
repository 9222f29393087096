import { access, constants, stat } from "node:fs/promises";
import { join } from "node:path";
import { modelOf } from "../../game/model.js";
import type { Game } from "../../game/types.js";
import { makeFolder } from "../../node/make-folder.js";
import { UsageError } from "../../node/usage-error.js";
import { realGlobals } from "../../project/globals/globals.js";
import { loadProject } from "../../project/load.js";
import { type Host, startHost } from "../../server/host.js";
import { SetupError } from "../../server/options.js";
import type { ServerOptions } from "../../server/types.js";
import { roomErrorsTo } from "./room-errors.js";
import { staticFiles } from "./static-files.js";

/** What to serve. The rest are the server's own options. */
export interface ServeOptions
  extends Omit<ServerOptions<Game>, "game" | "replayGame" | "bots" | "metrics" | "onError"> {
  readonly project: string;
  readonly bots: number;
  readonly staticDir: string | undefined;
  /** Told of each room that fails, in words. */
  readonly warn: (message: string) => void;
}

/** Loads a project and serves its game. Whatever is wrong with the call is thrown as one UsageError. */
export async function serve({ project, bots, staticDir, warn, ...options }: ServeOptions): Promise<Host> {
  if (options.recordingsDir !== undefined) await requireWritable(options.recordingsDir);
  const { bundle, factory } = await loadProject(project);
  const recordingsDir = options.recordingsDir ?? join(bundle.root, ".tickproof", "recordings");
  const onRequest = staticDir === undefined ? undefined : await staticFiles(staticDir, bundle, recordingsDir);
  const config = await factory.instantiate(realGlobals());
  const replayer = await factory.instantiate(realGlobals());
  return startHost(
    {
      ...options,
      signalling: modelOf(config.game).hasPeers && options.signalling,
      game: config.game,
      replayGame: replayer.game,
      metrics: config.metrics,
      settings: { ...config.settings, ...options.settings },
      bots: { count: bots, bot: config.bot, profiles: config.profiles, join: config.join },
      recordingsDir,
      onError: roomErrorsTo(warn, bundle),
    },
    { onRequest, codeHash: bundle.hash },
  ).catch((error: unknown) => {
    throw error instanceof SetupError ? new UsageError(error.message, { cause: error }) : error;
  });
}

/** Throws unless the folder can be written to, so that the user learns of it before a crash loses its recording. */
async function requireWritable(folder: string): Promise<void> {
  try {
    await makeFolder(folder);
    if (!(await stat(folder)).isDirectory()) throw new Error(`${folder} is a file.`);
    await access(folder, constants.W_OK);
  } catch (error) {
    throw new UsageError(`--recordings takes a folder that can be written to. ${(error as Error).message}`);
  }
}
