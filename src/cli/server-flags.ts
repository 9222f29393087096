import { type Command, Option } from "commander";
import { SIGNAL_LIMITS, type SignalLimits } from "../server/limits.js";
import { json, repeated, wholeNumberFlag } from "./parse.js";

/** The flag behind each of the server's options that it may find fault with, besides the limits. */
const FLAG_OF: Record<string, string> = {
  origins: "--origin",
  trustedProxies: "--trust-proxy",
  "bots.count": "--bots",
  "datagrams.portRange": "--udp-ports",
  "datagrams.bindAddress": "--udp-host",
  "datagrams.publicAddress": "--public-address",
  iceServers: "--ice-servers",
  "signalling.iceServers": "--ice-servers",
  "datagrams.iceServers": "--ice-servers",
};

/** The flags that `serve` and `signal` share. */
export interface PlaceFlags {
  port: number;
  host: string;
  origin?: string[];
  trustProxy?: string[];
  iceServers?: [];
}

/** Adds the flags that say where a server listens, and for whom. */
export function addPlaceFlags(command: Command): Command {
  return command
    .addOption(numeric("port", "the port; 0 takes a free one", 8080))
    .addOption(
      new Option("--host <address>", "where to listen; 0.0.0.0 is everywhere")
        .default("127.0.0.1")
        .env("TICKPROOF_HOST"),
    )
    .option("--origin <url>", "another origin whose pages may connect, or *; may be repeated", repeated)
    .option("--trust-proxy <range>", "an address or range whose X-Forwarded-For counts; may be repeated", repeated)
    .addOption(
      new Option("--ice-servers <json>", "STUN and TURN servers (default: none)")
        .argParser(json("--ice-servers"))
        .env("TICKPROOF_ICE_SERVERS"),
    );
}

/** Adds a flag for each of signalling's limits. They have a prefix, because `serve` has limits of the same names. */
export function addSignalLimits(command: Command): void {
  for (const [name, [fallback, meaning]] of Object.entries(SIGNAL_LIMITS)) {
    command.addOption(numeric(prefixed(name), meaning, fallback).helpGroup("Signalling limits:"));
  }
}

/** The values of the flags for signalling's limits. */
export function signalLimitsIn(flags: object): Partial<SignalLimits> {
  return Object.fromEntries(Object.keys(SIGNAL_LIMITS).map((name) => [name, Reflect.get(flags, prefixed(name))]));
}

function prefixed(limit: string): string {
  return `signal${limit.replace(/^./, (first) => first.toUpperCase())}`;
}

function flagOf(name: string): string {
  return `--${name.replace(/[A-Z]/g, "-$&").toLowerCase()}`;
}

/** A flag for a whole number, which the environment can also set. */
export function numeric(name: string, meaning: string, fallback: number): Option {
  const flag = flagOf(name);
  const variable = `TICKPROOF_${flag.slice(2).replaceAll("-", "_").toUpperCase()}`;
  const parse = wholeNumberFlag(process.env[variable] === undefined ? flag : `${flag}, or ${variable},`);
  return new Option(`${flag} <n>`, meaning).argParser(parse).default(fallback).env(variable);
}

/** What a message calls the server's option at `path`: the flag that set it, or a place inside that flag's value. */
export function flagAt(path: string): string {
  const known = Object.entries(FLAG_OF).find(([option]) => path.startsWith(option));
  if (known === undefined) return flagOf(path.replace("signalling.limits.", "signal-").replace("limits.", ""));
  const inside = path.slice(known[0].length).replace(/^\.\d+\.?/, "");
  return inside === "" ? known[1] : `In ${known[1]}, ${inside}`;
}
