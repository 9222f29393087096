import { Server as HttpServer } from "node:http";
import { isIP, Server as NetServer } from "node:net";
import * as v from "valibot";
import { resolveJsonSettings } from "../game/json-settings.js";
import { isGame, modelOf } from "../game/model.js";
import { isMetrics } from "../metrics/define.js";
import { didYouMean } from "../text/nearest.js";
import type { IceServer } from "../transport/admission.js";
import { AddressSet } from "./addresses.js";
import { LIMITS, SIGNAL_LIMITS } from "./limits.js";
import type { ServerOptions, SignalServerOptions } from "./types.js";

/** The longest timeout that Node takes, in milliseconds. It is high enough for every other limit too. */
export const MAX_LIMIT = 2 ** 31 - 1;

/** A server cannot start as it was asked to. The message names the cause and the fix. */
export class SetupError extends Error {
  override readonly name = "SetupError";
}

/** One option is wrong. Its parts are kept apart, so that a command can name the flag in place of the option. */
export class OptionError extends SetupError {
  constructor(
    /** Such as "limits.rooms". */
    readonly path: string,
    /** The rest of the sentence, such as "must be a whole number." */
    readonly requirement: string,
  ) {
    super(`The option ${path} ${requirement}`);
  }
}

/** Each schema's message completes "… must be". */
const whole = (min: number, max: number) =>
  v.custom((n) => Number.isInteger(n) && Number(n) >= min && Number(n) <= max, `a whole number from ${min} to ${max}`);
const text = (test: (value: string) => boolean, what: string) =>
  v.custom((value) => typeof value === "string" && test(value), what);
const list = (item: v.GenericSchema) => v.array(item, "a list");
const flag = v.boolean("true or false");
const hook = v.function("a function");
const name = text((value) => value !== "", "a string that is not empty");
const address = text((value) => isIP(value) !== 0, "an IP address");
const game = v.custom(isGame, "a game, as defineGame returns it");
const iceUrl = text((value) => /^(stun|turns?):[^\s/@]+$/.test(value), 'like "stun:stun.example.com:3478"');

function options(required: v.ObjectEntries, optional: Record<string, v.GenericSchema>): v.GenericSchema {
  const entries = { ...required, ...v.partial(v.object(optional)).entries };
  return v.strictObject(entries, ({ expected, input, path }) => {
    if (expected !== "never") return path === undefined ? "an object" : "given";
    return `left out: there is no such option.${didYouMean(String(input), Object.keys(entries))}`;
  });
}

function isRange(value: string): boolean {
  try {
    return Boolean(new AddressSet([value]));
  } catch {
    return false;
  }
}

const iceUrls = v.lazy((urls) => (Array.isArray(urls) ? list(iceUrl) : iceUrl));
/** A browser throws on a TURN server without credentials, and then uses none of the others either. */
const iceList = (server: v.GenericSchema) =>
  list(
    v.pipe(
      server,
      v.check((value) => {
        const { urls, username, credential } = value as IceServer;
        return Boolean(username && credential) || ![urls].flat().some((url) => url.startsWith("turn"));
      }, "given a username and a credential for each turn: or turns: URL"),
    ),
  );
const iceServers = v.lazy((value) =>
  typeof value === "function" ? hook : iceList(options({ urls: iceUrls }, { username: name, credential: name })),
);
/** A TURN service's answer may have fields of its own. They are dropped, so that clients are not told them. */
const login = v.optional(v.string("a string"));
const FETCHED_ICE_SERVERS = iceList(v.object({ urls: iceUrls, username: login, credential: login }, "like { urls }"));
const limitsOf = (table: object) =>
  options({}, Object.fromEntries(Object.keys(table).map((key) => [key, whole(leastOf(key), MAX_LIMIT)])));

/** Where a server listens, and for whom. */
const PLACE = {
  port: whole(0, 65_535),
  host: name,
  // Under Bun, an HTTP server is no `net.Server`.
  server: v.custom(
    (value) => value instanceof NetServer || value instanceof HttpServer,
    "a server of node:http or node:https, such as app.listen() returns",
  ),
  path: text((value) => /^(\/[\w.~-]+)+$/.test(value), 'like "/tickproof"'),
  origins: list(
    text(
      (value) => value === "*" || /^[a-z][a-z\d+.-]*:\/\/[^\s/A-Z*]+$/.test(value),
      'like "https://example.com", in lower case and with no path, or "*"',
    ),
  ),
  trustedProxies: list(text(isRange, 'an address, or a range like "10.0.0.0/8"')),
  authenticate: hook,
  allowCreate: flag,
  onError: hook,
};
const SIGNALLING = { iceServers, limits: limitsOf(SIGNAL_LIMITS) };

const DATAGRAMS = options(
  {},
  {
    bindAddress: address,
    publicAddress: address,
    portRange: v.pipe(
      v.strictTuple([whole(1, 65_535), whole(1, 65_535)], "[first, last]"),
      v.check(([first, last]) => Number(first) <= Number(last), "[first, last], in that order"),
    ),
    iceServers,
  },
);

const OPTIONS = options(
  { game },
  {
    replayGame: game,
    settings: v.unknown(),
    ...PLACE,
    address: text(
      (value) => /^(https?|wss?):\/\/[^\s/\\@#]+(\/[^\s#]*)?$/.test(value) && URL.canParse(value),
      'a URL like "https://eu1.example.com/tickproof", with no user, password or #',
    ),
    lobby: flag,
    joinAs: hook,
    identityKey: hook,
    onJoin: hook,
    onLeave: hook,
    allowCodes: flag,
    allowTags: hook,
    allowSettings: v.union([flag, list(name)], "true, false or a list of names"),
    bots: options(
      { count: whole(0, MAX_LIMIT) },
      { bot: hook, join: hook, profiles: v.pipe(list(name), v.nonEmpty("a list of one name or more")) },
    ),
    datagrams: v.lazy((value) => (typeof value === "boolean" ? flag : DATAGRAMS)),
    signalling: v.lazy((value) => (typeof value === "boolean" ? flag : options({}, SIGNALLING))),
    shareCauses: flag,
    metrics: v.custom(isMetrics, "what defineMetrics returns"),
    metricsRoute: flag,
    recordingsDir: name,
    fullRecordings: flag,
    limits: limitsOf(LIMITS),
    onEvent: hook,
    onEnd: hook,
    onCorrection: hook,
    onDesync: hook,
  },
);

function leastOf(limit: string): number {
  // A frame must hold a packet, and a browser's offer.
  if (limit === "frameBytes" || limit === "bodyBytes") return 2048;
  return [
    "spectatorsPerRoom",
    "drainMs",
    "explainMsPerSec",
    "savedRecordings",
    "recordingsPerMin",
    "chatsPerMin",
  ].includes(limit)
    ? 0
    : 1;
}

function checkAgainst(
  schema: v.GenericSchema,
  given: Pick<ServerOptions, "server" | "port" | "host">,
  caller: string,
): void {
  const issue = v.safeParse(schema, given, { abortEarly: true }).issues?.[0];
  if (issue !== undefined) {
    const path = v.getDotPath(issue);
    const requirement = `must be ${issue.message}${/[.?]$/.test(issue.message) ? "" : "."}`;
    throw path === null ? new SetupError(`${caller}'s argument ${requirement}`) : new OptionError(path, requirement);
  }
  if (given.server !== undefined && (given.port !== undefined || given.host !== undefined)) {
    throw new SetupError(
      "Give either server, or port and host. A server that you attach to listens where you tell it.",
    );
  }
}

/** The list that a function for `iceServers` returned. Throws a TypeError if it is wrong, without quoting any secret. */
export function readIceServers(returned: unknown): readonly IceServer[] {
  const result = v.safeParse(FETCHED_ICE_SERVERS, returned, { abortEarly: true });
  if (result.success) return result.output as IceServer[];
  const path = v.getDotPath(result.issues[0]);
  const subject = path === null ? "What iceServers returned" : `In what iceServers returned, ${path}`;
  throw new TypeError(`${subject} must be ${result.issues[0].message}.`);
}

/** Throws a `SetupError` for the first of a signalling server's options that is wrong. */
export function checkSignalOptions(given: SignalServerOptions): void {
  checkAgainst(options({}, { ...PLACE, ...SIGNALLING }), given, "createSignalServer");
}

/** Throws a `SetupError` for the first option that is wrong. */
export function checkOptions(given: ServerOptions, caller = "createServer"): void {
  checkAgainst(OPTIONS, given, caller);
  const model = modelOf(given.game);
  if (given.replayGame !== undefined && modelOf(given.replayGame).schemaHash !== model.schemaHash) {
    throw new SetupError("replayGame has other schemas than game. Load both from the same code.");
  }
  if (given.metrics !== undefined && modelOf(given.metrics.game).schemaHash !== model.schemaHash) {
    throw new SetupError("metrics were defined for another game. Pass defineMetrics the game that you serve.");
  }
  const allowed = Array.isArray(given.allowSettings) ? given.allowSettings : [];
  try {
    resolveJsonSettings(model, given.settings, Object.fromEntries(allowed.map((key) => [key, undefined])));
  } catch (error) {
    throw new SetupError((error as Error).message);
  }
}
