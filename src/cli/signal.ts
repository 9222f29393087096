import type { Command } from "commander";
import { UsageError } from "../node/usage-error.js";
import type { Print } from "./output.js";
import { addPlaceFlags, addSignalLimits, flagAt, type PlaceFlags, signalLimitsIn } from "./server-flags.js";
import { signalled } from "./signalled.js";

const AFTER_HELP = `
It needs no project: one server does for any number of games. SIGTERM or Ctrl+C stops it.

Example:
  tickproof signal --host 0.0.0.0 --origin https://my-game.example`;

/** Adds `tickproof signal`. */
export function addSignal(program: Command, print: Print): void {
  const command = program.command("signal").description("bring together peers who play browser to browser");
  addPlaceFlags(command)
    .addHelpText("after", AFTER_HELP)
    .action((flags: PlaceFlags) => run(flags, print));
  addSignalLimits(command);
}

async function run(flags: PlaceFlags, print: Print): Promise<void> {
  const { port, host, iceServers, origin: origins, trustProxy: trustedProxies } = flags;
  const { OptionError, SetupError } = await import("../server/options.js");
  const { startSignalServer } = await import("../server/signalling/standalone.js");
  const limits = signalLimitsIn(flags);
  const server = await startSignalServer({ port, host, iceServers, origins, trustedProxies, limits }).catch((error) => {
    if (!(error instanceof SetupError)) throw error;
    if (!(error instanceof OptionError)) throw new UsageError(error.message);
    throw new UsageError(`${flagAt(error.path.replace(/^limits\./, "signalling.limits."))} ${error.requirement}`);
  });
  const stopped = signalled();
  print(`Signalling on ${server.url}\n`);
  if (origins === undefined) print("Pages on other origins are refused. Allow your game's with --origin.\n");
  if (!iceServers?.length)
    print("With no --ice-servers, only peers that can reach each other directly will connect.\n");
  await stopped;
  await server.close();
}
