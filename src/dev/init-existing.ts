import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { basename, join, posix, resolve } from "node:path";
import { UsageError } from "../node/usage-error.js";
import { escapeControls } from "../text/figures.js";
import { type Started, upFrom, writeAllOrNone } from "./init.js";
import { type ClientGuess, guessClient, guessServer, guessStubs, type ServerGuess } from "./init-guess.js";
import { packagesOf, Survey } from "./init-survey.js";

/** For a server whose sources name no port. */
const FALLBACK_PORT = 3000;

/** What `init --existing` did. */
export interface SetUp extends Started {
  /** The bot's path inside the folder. */
  readonly bot: string;
  readonly guesses: readonly (readonly [about: string, guess: string])[];
  /** What the user must see to before a first check. */
  readonly warnings: readonly string[];
}

interface Plan {
  readonly name: string;
  readonly server: ServerGuess;
  readonly client: ClientGuess;
  /** The folder of the server's package. */
  readonly home: string;
  readonly port: number;
  readonly stubs: ReadonlyMap<string, string>;
  readonly bot: string;
}

/** Writes a config and a bot for the game in a folder. It runs none of the game's code, and replaces no file. */
export async function initExisting(given: string): Promise<SetUp> {
  const folder = resolve(given);
  const names = await readdir(folder).catch(({ code }: NodeJS.ErrnoException) => {
    throw new UsageError(`Cannot read ${folder} as a folder (${code}). Name the folder that holds the game.`);
  });
  const taken = names.find((name) => /^tickproof\.config\.[cm]?[jt]s$/.test(name));
  if (taken !== undefined)
    throw new UsageError(`${folder} already has ${taken}. Edit it, or remove it and run this again.`);

  const survey = await Survey.of(folder);
  const omitted = survey.omissions.size === 0 ? [] : [`These were not read: ${[...survey.omissions].join(", ")}.`];
  const server = guessServer(survey);
  if (server === undefined) {
    const fix = "Name the folder that holds the server's sources, or write the config as in docs/existing-game.md.";
    throw new UsageError([`No source in ${folder} starts a server that listens on a port.`, ...omitted, fix].join(" "));
  }
  const client = guessClient(survey, server);
  const extension = /\.[cm]?tsx?$/.test(server.entry.path) ? "ts" : "mjs";
  const plan: Plan = {
    name: survey.packages.find((each) => each.folder === ".")?.name || basename(folder) || "game",
    server,
    client,
    home: survey.packageOf(server.entry)?.folder ?? ".",
    port: server.port ?? FALLBACK_PORT,
    stubs: guessStubs(folder, survey, server),
    bot: posix.join(client.folder, `lab/bot.${extension}`),
  };

  const files = new Map([[`tickproof.config.${extension}`, configText(plan)]]);
  const kept = existsSync(join(folder, plan.bot)) ? [plan.bot] : [];
  if (kept.length === 0) files.set(plan.bot, botText(plan));
  await writeAllOrNone(folder, files);
  const warnings = [...omitted, ...missingPackages(folder, plan)];
  return { folder, written: [...files.keys()], kept, bot: plan.bot, guesses: guessesOf(plan), warnings };
}

const quoted = JSON.stringify;

function configText({ name, server, client, home, port, stubs, bot }: Plan): string {
  const mode = /\bNODE_ENV=(\w+)/.exec(server.script ?? "")?.[1];
  const env = Object.entries({ [server.portVariable ?? "PORT"]: `${port}`, ...(mode && { NODE_ENV: mode }) })
    .map(([key, value]) => `${/^[A-Z_]+$/.test(key) ? key : quoted(key)}: ${quoted(value)}`)
    .join(", ");
  // A script runs in its package's folder.
  const cwd = server.script === undefined ? "." : home;
  const stubLines = [...stubs].map(([stub, kind]) => `\n      ${quoted(stub)}, // ${kind}`).join("");
  return `import { defineConfig } from "tickproof/lab";

export default defineConfig({
  existing: {
    name: ${quoted(name)},
    seats: { min: 2, max: 4 },
    server: { entry: ${quoted(server.entry.path)}, env: { ${env} }${cwd === "." ? "" : `, cwd: ${quoted(cwd)}`} },
    client: { entry: ${quoted(bot)}, platform: ${quoted(client.platform)} },
    // Each of these is replaced by a module that accepts any use and does nothing.
    stub: [${stubLines && `${stubLines}\n    `}],
  },
  // Events that every run must see, such as "hit". Send them with probe.emit().
  mustHappen: [],
});
`;
}

function botText({ server, client, port, bot }: Plan): string {
  const page = client.page && quoted(posix.relative(posix.dirname(bot), client.page).replace(/^(?!\.\.\/)/, "./"));
  if (page !== undefined && client.source === undefined) {
    return `// This file runs once for each seat. The first import runs the scripts of the game's page.
import ${page};
import { probe } from "tickproof/probe";

console.log("This is seat", probe.seat);

setInterval(() => {
  // Decide what the player does in this tick, and hand it to the game. For example:
  // document.dispatchEvent(new KeyboardEvent("keydown", probe.input({ key: "ArrowLeft", keyCode: 37 })));
}, 1000 / 60);
`;
  }
  const target = { library: client.library, port, path: server.path, room: server.rooms[0] ?? "game" };
  const { imports, connect, send } = server.transport.bot(target);
  // JSON leaves the two Unicode line separators as they are, and either would end the comment.
  const where = client.source && escapeControls(client.source.path).replace(/[\u2028\u2029]/g, " ");
  return `// This file runs once for each seat. As it stands, it only connects.
// To test the game's netcode, import the game's own client code in place of this connection, and drive that.
${where ? `// The game's client connects in ${where}.\n` : ""}${imports && `${imports}\n`}import { probe } from "tickproof/probe";

console.log("This is seat", probe.seat);

${connect}

setInterval(() => {
  // Decide what the player does in this tick, and hand it to the game. For example:
  // const input = probe.input({ left: Math.random() < 0.5 });
  // ${send}
}, 1000 / 60);
`;
}

function guessesOf({ server, client, port, stubs }: Plan): SetUp["guesses"] {
  const [room = "none was found, so put its name into the bot", ...otherRooms] = server.rooms;
  const rooms = otherRooms.length === 0 ? room : `${room} (the others are ${otherRooms.join(", ")})`;
  return [
    ["server", server.entry.path],
    ["port", server.port === undefined ? `${port}, since the sources name none` : `${port}`],
    ["transport", server.transport.name],
    ...(server.transport.name === "Colyseus" ? [["room", rooms] as const] : []),
    [
      "client",
      `${client.source?.path ?? client.page ?? "not found"}, ${client.platform === "node" ? "on Node" : "in a browser"}`,
    ],
    ["stubs", [...stubs].map(([name, kind]) => `${name} (${kind})`).join(", ") || "none"],
  ];
}

function missingPackages(root: string, { server, client, home }: Plan): string[] {
  const isMissing = (name: string, from: string): boolean =>
    !isBuiltin(name) && !upFrom(join(root, from)).some((folder) => existsSync(join(folder, "node_modules", name)));
  const needed = [
    ...packagesOf(server.sources)
      .filter((name) => server.transport.servers.includes(name))
      .map((name) => [name, home] as const),
    ...(client.library === undefined ? [] : [[client.library, client.folder] as const]),
  ];
  const missing = needed.filter(([name, from]) => isMissing(name, from));
  return [
    ...new Set(
      missing.map(
        ([name, from]) => `Install ${name} in ${join(root, from)} before the first check, with "npm install ${name}".`,
      ),
    ),
  ];
}
