import { type Command, Option } from "commander";
import { UsageError } from "../node/usage-error.js";
import { isRecord, show } from "../node/values.js";
import type { Host } from "../server/host.js";
import { LIMITS, type Limits } from "../server/limits.js";
import { loadWebRtc } from "../server/webrtc/library.js";
import { type Print, printError } from "./output.js";
import { json } from "./parse.js";
import { addPlaceFlags, addSignalLimits, flagAt, numeric, type PlaceFlags, signalLimitsIn } from "./server-flags.js";
import { signalled } from "./signalled.js";

const AFTER_HELP = `
SIGTERM or Ctrl+C lets the running matches finish. A second one stops at once.

Example:
  tickproof serve my-game --host 0.0.0.0 --port 8080 --static my-game/public --bots 1`;

interface ServeFlags extends PlaceFlags, Partial<Limits> {
  bots: number;
  settings?: unknown;
  allowSettings?: boolean;
  allowCodes?: boolean;
  address?: string;
  static?: string;
  shareCauses?: boolean;
  recordings?: string;
  fullRecordings?: boolean;
  metricsRoute?: boolean;
  datagrams: boolean;
  udpHost?: string;
  udpPorts?: [number, number];
  publicAddress?: string;
  signalling: boolean;
}

/** Adds `tickproof serve`. */
export function addServe(program: Command, print: Print): void {
  const command = program
    .command("serve")
    .description("host the game's rooms for real players")
    .argument("[project]", "a folder with tickproof.config.ts, or that file", ".");
  addPlaceFlags(command)
    .addOption(numeric("bots", "the most bots in a room's empty seats", 0))
    .option("--settings <json>", "settings, over the config's and the game's", json("--settings"))
    .option("--allow-settings", "let a client that makes a room choose its settings")
    .option("--allow-codes", "let a client that makes a room choose its code")
    .addOption(
      new Option("--address <url>", "this process's own URL, which its clients dial to reconnect").env(
        "TICKPROOF_ADDRESS",
      ),
    )
    .option("--static <dir>", "also serve this folder: the game's page")
    .option("--share-causes", "give clients causes and, unless the game hides something, recordings")
    .option("--recordings <dir>", "for those of failed rooms (default: the project's .tickproof/recordings)")
    .option("--full-recordings", "record the state of every tick, for rules that use Math.random or a clock")
    .option("--metrics-route", "answer /tickproof/metrics to anyone (default: only on loopback)")
    .option("--no-metrics-route", "answer it to nobody")
    .option("--no-datagrams", "use WebSocket only")
    .option("--udp-host <address>", "where datagrams listen (default: as --host)")
    .option("--udp-ports <first-last>", "their ports, one for each connection (default: any)", portRange)
    .option("--public-address <address>", "the IP address to tell clients for datagrams, if it is forwarded here")
    .option("--no-signalling", "do not bring together peers who play a lockstep or rollback game by themselves")
    .addHelpText("after", AFTER_HELP)
    .action((project: string, flags: ServeFlags) => run(project, flags, print));
  for (const [name, [fallback, meaning]] of Object.entries(LIMITS)) {
    command.addOption(numeric(name, meaning, fallback).helpGroup("Limits:"));
  }
  addSignalLimits(command);
}

async function run(project: string, flags: ServeFlags, print: Print): Promise<void> {
  const { port, host, bots, settings, allowSettings, shareCauses, publicAddress, iceServers } = flags;
  const datagrams = { bindAddress: flags.udpHost, portRange: flags.udpPorts, publicAddress, iceServers };
  const asksForDatagrams = Object.values(datagrams).some((value) => value !== undefined);
  if (settings !== undefined && !isRecord(settings))
    throw new UsageError(`--settings takes a JSON object, not ${show(settings)}.`);
  // Help and a mistyped flag need not wait for the bundler to load.
  const { serve } = await import("../dev/serve/serve.js");
  const { OptionError } = await import("../server/options.js");
  const server = await serve({
    project,
    port,
    host,
    bots,
    settings,
    allowSettings,
    allowCodes: flags.allowCodes,
    address: flags.address,
    shareCauses,
    origins: flags.origin,
    trustedProxies: flags.trustProxy,
    staticDir: flags.static,
    recordingsDir: flags.recordings,
    fullRecordings: flags.fullRecordings,
    metricsRoute: flags.metricsRoute,
    datagrams: flags.datagrams && (asksForDatagrams ? datagrams : undefined),
    limits: Object.fromEntries(Object.keys(LIMITS).map((name) => [name, flags[name as keyof Limits]])),
    signalling: flags.signalling && { iceServers, limits: signalLimitsIn(flags) },
    warn: printError,
  }).catch((error: unknown) => {
    const cause = error instanceof UsageError ? error.cause : undefined;
    throw cause instanceof OptionError ? new UsageError(`${flagAt(cause.path)} ${cause.requirement}`) : error;
  });
  const library = flags.datagrams ? await loadWebRtc() : "datagrams are off";
  const stopped = untilStopped(server, flags.drainMs as number, print);
  if (flags.static !== undefined) print(`The page is at ${new URL("/", server.url)}\n`);
  print(
    `Serving rooms on ${server.url}, over WebSocket ${typeof library === "string" ? `only: ${library}` : "and datagrams"}.\n`,
  );
  if (server.signals) print("Peers can also meet there, and play browser to browser.\n");
  await stopped;
}

async function untilStopped(server: Host, drainMs: number, print: Print): Promise<void> {
  await signalled();
  print(`Draining: matches on ${server.url} have up to ${drainMs / 1000} s to finish. Signal again to stop now.\n`);
  await Promise.race([server.drain(), signalled().then(() => server.close())]);
}

function portRange(text: string): [number, number] {
  const [, first, last] = /^(\d+)-(\d+)$/.exec(text) ?? [];
  if (last === undefined) throw new UsageError(`--udp-ports takes a range such as 50000-50999, not ${show(text)}.`);
  return [Number(first), Number(last)];
}
