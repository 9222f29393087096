// Guesses from a survey how a game's server starts, how its client connects, and what must be stubbed.
import { existsSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { AnyNode } from "acorn";
import { isAccelerator } from "../project/programs/module-names.js";
import { type Call, nameOf, type Possible, possibleValues, propertyOf } from "./init-outline.js";
import { packagesOf, type Source, type Survey } from "./init-survey.js";
import { PLAIN_HTTP, TRANSPORTS, type Transport } from "./init-transports.js";

const MAX_PORT = 65_535;
const WEB_SERVERS = ["http", "https", "express", "fastify", "koa", "restify", "@nestjs/core"];
/** Calls that take a port, or options with a port, and listen on it. */
const SERVER_MAKERS = ["Server", "WebSocketServer", "socket.io"];
/** The scripts that may start a server, the likeliest first. */
const START_SCRIPTS = [/^start/, /serve/, /^(?:dev|play|watch)/];

/**
 * Packages that only a player sees or hears, by kind. A server that imports one computes with it, so it is kept.
 * Phaser is not among them: it calls the game's scenes, so with a stub none of the client would run.
 */
const FOR_PLAYERS = {
  renderer:
    /^(?:pixi[.-].*|@pixi\/.*|three|babylonjs.*|@babylonjs\/.*|playcanvas|excalibur|kaboom|kaplay|p5|konva|melonjs)$/,
  audio: /^(?:howler|tone|soundjs|pizzicato|zzfx)$/,
  UI: /^(?:p?react(?:-.*)?|@react-three\/.*|@reach\/.*|@mui\/.*|vue(?:-.*)?|svelte|solid-js|jquery|nipplejs|dat\.gui|lil-gui|stats\.js)$/,
};
/** Packages that cannot be simulated, by kind. */
const OUTSIDE = {
  database:
    /^(?:(?:better-)?sqlite3?|pg|postgres|mysql2?|mongodb|mongoose|(?:io)?redis|memcached?|knex|sequelize|typeorm|@prisma\/client|firebase-admin|@supabase\/.*)$/,
  "native addon": /^(?:bcrypt|argon2|sharp|canvas)$/,
  "development tool": /^(?:webpack(?:-.*)?|vite|@colyseus\/(?:monitor|playground))$/,
};
/** A bundler's config, which a development server imports with all of its plugins. */
const BUNDLER_CONFIG = /^\..*\/(?:webpack|vite)\.[^/]+$/;
/** Native addons that the lab has a stand-in for. */
const SIMULATED_ADDONS = ["node-datachannel"];

export interface ServerGuess {
  readonly entry: Source;
  /** The entry, and all that it loads. */
  readonly sources: readonly Source[];
  /** The script that starts it. */
  readonly script: string | undefined;
  readonly transport: Transport;
  /** Undefined if the sources do not say. */
  readonly port: number | undefined;
  /** The environment variable that sets the port. */
  readonly portVariable: string | undefined;
  readonly path: string;
  readonly rooms: readonly string[];
}

/** Returns undefined if no source looks like a server. */
export function guessServer(survey: Survey): ServerGuess | undefined {
  const named = namedEntries(survey);
  const listeners = new Set([...survey.sources.values()].filter(listens));
  const candidates = [...survey.sources.values()].flatMap((entry) => {
    const sources = survey.loadedBy(entry);
    if (!sources.some((source) => listeners.has(source)) || survey.sourceAt(entry.path) !== entry) return [];
    const packages = packagesOf(sources);
    const transport = TRANSPORTS.find(({ servers }) => servers.some((name) => packages.includes(name)));
    if (transport === undefined && !WEB_SERVERS.some((name) => packages.includes(name))) return [];
    return { entry, sources, transport };
  });
  const loaded = new Set(candidates.flatMap(({ sources }) => sources.slice(1)));
  // Each sign outweighs all that follow it.
  const score = ({ entry, transport }: (typeof candidates)[number]): number =>
    [transport, named.has(entry), !loaded.has(entry), /server/i.test(entry.path)].reduce<number>(
      (sum, sign) => 2 * sum + (sign ? 1 : 0),
      0,
    );
  const [best] = candidates.sort((a, b) => score(b) - score(a));
  if (best === undefined) return undefined;
  const { entry, sources, transport = PLAIN_HTTP } = best;
  // A server may read its settings from a file that it does not import.
  const settings = [...survey.sources.values()].filter(({ path }) => path.endsWith(".json"));
  const ports = possible([...sources, ...settings], portArguments);
  const port = ports.constants.map(Number).find((each) => Number.isInteger(each) && each > 1 && each <= MAX_PORT);
  const paths = possible(sources, (source) => makerArguments(source).map((options) => propertyOf(options, "path")));
  return {
    entry,
    sources,
    transport,
    script: named.get(entry),
    port: port ?? transport.defaultPort,
    portVariable: ports.variables.find((name) => name === "PORT") ?? ports.variables[0],
    path: paths.constants.map(String).find((path) => path.startsWith("/")) ?? "",
    rooms: roomsOf(sources),
  };
}

/** The sources that a package.json starts or exports, each with its script if it has one. */
function namedEntries(survey: Survey): Map<Source, string | undefined> {
  const named = new Map<Source, string | undefined>();
  for (const manifest of survey.packages) {
    const scripts = START_SCRIPTS.flatMap((pattern) =>
      Object.entries(manifest.scripts).flatMap(([name, script]) => (pattern.test(name) ? script : [])),
    );
    for (const script of [...scripts, undefined]) {
      for (const word of script?.match(/"[^"]+"|[^\s"';&|]+/g) ?? [manifest.main]) {
        const source = survey.sourceBehind(manifest, word.replaceAll('"', ""));
        if (source !== undefined && !named.has(source)) named.set(source, script);
      }
    }
  }
  return named;
}

function listenCalls({ calls, imports }: Source): Call[] {
  return calls.filter(({ name }) => name === "listen" || (name === "bind" && imports.includes("dgram")));
}

function makerArguments({ calls }: Source): AnyNode[] {
  return calls.flatMap(({ name, args }) => (SERVER_MAKERS.includes(name) ? args : []));
}

/** The expressions that may give the port on which a source listens. */
function portArguments(source: Source): AnyNode[] {
  const listened = listenCalls(source).flatMap(({ args }) => args.slice(0, 2));
  return [...listened, ...makerArguments(source)].map((argument) => propertyOf(argument, "port") ?? argument);
}

function listens(source: Source): boolean {
  const isPort = (argument: AnyNode): boolean =>
    propertyOf(argument, "port") !== undefined ||
    argument.type === "LogicalExpression" ||
    /port$|^\d+$/i.test(nameOf(argument));
  return listenCalls(source).length > 0 || makerArguments(source).some(isPort);
}

/** What the chosen expressions of some sources may come to. A name is first looked for in its own file. */
function possible(sources: readonly Source[], choose: (source: Source) => (AnyNode | undefined)[]): Possible {
  const all = sources.flatMap((source) => choose(source).map((node) => possibleValues(node, [source, ...sources])));
  return { constants: all.flatMap((each) => each.constants), variables: all.flatMap((each) => each.variables) };
}

/** The names in Colyseus's `define("name", Room)` and `defineServer({ rooms })`. */
function roomsOf(sources: readonly Source[]): string[] {
  const defined = possible(sources, ({ calls }) =>
    calls.map(({ name, args }) => (name === "define" ? args[0] : undefined)),
  );
  const listed = sources
    .flatMap(({ calls }) => calls.map(({ args }) => propertyOf(args[0], "rooms")))
    .flatMap((rooms) => (rooms?.type === "ObjectExpression" ? rooms.properties : []))
    .flatMap((room) => (room.type === "Property" ? nameOf(room.key) : []));
  const names = [...defined.constants, ...listed].filter((name) => typeof name === "string");
  // Colyseus's own lobby only lists the other rooms.
  return [...new Set(names)].sort((a, b) => Number(a === "lobby") - Number(b === "lobby"));
}

export interface ClientGuess {
  /** The file in which the game's client connects. */
  readonly source: Source | undefined;
  /** The HTML file whose script tags load the game's sources. */
  readonly page: string | undefined;
  readonly platform: "browser" | "node";
  /** Undefined if the platform has all that is needed. */
  readonly library: string | undefined;
  /** The folder of the package from which `library` can be imported. */
  readonly folder: string;
}

export function guessClient(survey: Survey, { sources, transport }: ServerGuess): ClientGuess {
  const others = [...survey.sources.values()].filter((source) => !sources.includes(source));
  const importsLibrary = (source: Source): boolean =>
    packagesOf([source]).some((name) => transport.clients.includes(name));
  const isWebSocket = transport.clients.includes("ws");
  const dials = ({ calls }: Source): boolean =>
    calls.some(({ name }) => (isWebSocket ? name === "WebSocket" : ["io", "Client", "geckos"].includes(name)));
  const source =
    others.find((each) => dials(each) && importsLibrary(each) !== isWebSocket) ??
    others.find(dials) ??
    (isWebSocket ? undefined : others.find(importsLibrary));
  const imported = packagesOf(source ? [source] : []);
  const usesNode = imported.some((name) => ["ws", "readline", "fs", "net", "dgram"].includes(name));
  const platform = transport.platform ?? (usesNode ? "node" : "browser");
  const declares = (name: string) =>
    survey.packages.find(({ dependencies, devDependencies }) => name in dependencies || name in devDependencies);
  const library =
    transport.clients.find((name) => imported.includes(name)) ??
    (isWebSocket && platform === "browser" ? undefined : (transport.clients.find(declares) ?? transport.clients[0]));
  const owner = library !== undefined && !imported.includes(library) ? declares(library) : undefined;
  const [page] =
    [...survey.pages].find(([path, scripts]) => scripts.some((src) => survey.sourceAt(posix.join(path, "..", src)))) ??
    [];
  return { source, page, platform, library, folder: (owner ?? (source && survey.packageOf(source)))?.folder ?? "." };
}

/** The packages and files to stub, each with its kind. */
export function guessStubs(root: string, survey: Survey, server: ServerGuess): Map<string, string> {
  const onServer = packagesOf(server.sources);
  const kindIn = (kinds: Record<string, RegExp>, name: string): string | undefined =>
    Object.entries(kinds).find(([, pattern]) => pattern.test(name))?.[0];
  const isAddon = (name: string): boolean =>
    !SIMULATED_ADDONS.includes(name) &&
    survey.packages.some(({ folder }) => existsSync(join(root, folder, "node_modules", name, "binding.gyp")));
  const stubs = new Map<string, string>();
  for (const name of packagesOf([...survey.sources.values()])) {
    const kind = onServer.includes(name)
      ? (kindIn(OUTSIDE, name) ?? (isAddon(name) ? "native addon" : undefined))
      : kindIn(FOR_PLAYERS, name);
    if (kind !== undefined) stubs.set(name, kind);
  }
  for (const { path, imports } of server.sources) {
    for (const specifier of imports.filter((each) => BUNDLER_CONFIG.test(each)))
      stubs.set(`./${posix.join(posix.dirname(path), specifier)}`, "development tool");
  }
  for (const name of onServer.filter((each) => !stubs.has(each))) {
    const addons = dependenciesOf(name, root, survey).filter((each) => isAddon(each) && !isAccelerator(each));
    for (const addon of addons) if (!stubs.has(addon)) stubs.set(addon, `native addon of ${name}`);
  }
  return stubs;
}

/** What an installed package depends on. */
function dependenciesOf(name: string, root: string, { packages }: Survey): string[] {
  return packages.flatMap(({ folder }) => {
    try {
      const manifest = readFileSync(join(root, folder, "node_modules", name, "package.json"), "utf8");
      return Object.keys(JSON.parse(manifest).dependencies ?? {});
    } catch {
      // It is not installed in this folder.
      return [];
    }
  });
}
