import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { initExisting } from "../../src/dev/init-existing.js";
import { check } from "../../src/lab/index.js";
import { callCli } from "../support/call-cli.js";
import { writeProject } from "../support/project.js";

const json = JSON.stringify;
const WS_SERVER = 'import { WebSocketServer } from "ws";\nnew WebSocketServer({ port: 8123, path: "/play" });\n';

async function setUp(files: Record<string, string>) {
  const root = writeProject(files);
  const result = await initExisting(root);
  const [config, bot] = result.written.map((file) => readFileSync(join(root, file), "utf8"));
  return { ...result, root, config, botText: bot, guessed: Object.fromEntries(result.guesses) };
}

test("finds the source behind a build, a port in a JSON file, and what to stub", async () => {
  const { guessed, config, botText, warnings } = await setUp({
    "package.json": json({ scripts: { start: "cross-env NODE_ENV=production node dist/server/main.js" } }),
    "dist/server/main.js": 'require("socket.io")(1111);',
    "settings.json": json({ port: 4100 }),
    "tools/admin.js": 'require("express")().listen(9999);',
    "src/server/main.js": 'require("./sockets"); require("./scores"); require("../../webpack.dev.js");',
    "src/server/scores.js": 'require("pg"); require("fast-hash"); require("three"); // require("redis")',
    "src/server/sockets.js": `const settings = require("../../settings");
      const port = Number(process.env.GAME_PORT) || settings.port;
      require("socket.io")(require("http").createServer().listen(port));`,
    "src/client/net.js": 'import { io } from "socket.io-client"; io();',
    "src/client/view.jsx": 'import "howler"; import "three"; import "pixi.js/lib/x"; export const view = <p />;',
    "node_modules/fast-hash/binding.gyp": "",
  });
  expect(guessed).toEqual({
    server: "src/server/main.js",
    port: "4100",
    transport: "socket.io",
    client: "src/client/net.js, in a browser",
    stubs:
      "fast-hash (native addon), howler (audio), pg (database), pixi.js (renderer), ./webpack.dev.js (development tool)",
  });
  expect(config).toContain('env: { GAME_PORT: "4100", NODE_ENV: "production" }');
  expect(botText).toContain('io("http://localhost:4100")');
  expect(warnings.join("\n")).toContain("Install socket.io-client in");
});

test("follows workspaces, and puts the bot where the client's library is", async () => {
  const { guessed, written, config, botText } = await setUp({
    "package.json": json({ name: "siege", workspaces: ["apps/*"] }),
    "apps/common/package.json": json({ name: "@siege/common", main: "lib/index.js" }),
    "apps/common/src/index.ts": 'export const WS_PORT: number = 3001; export const ROOM = "siege";',
    "apps/host/package.json": json({ scripts: { dev: "tsx watch src/index.ts" } }),
    "apps/host/src/index.ts": `import { Server } from "colyseus"; import * as Common from "@siege/common";
      import type { Pool } from "pg";
      class Siege { @type("number") hp = 0; }
      const server = new Server(); server.define("lobby", Siege); server.define(Common.ROOM, Siege);
      server.listen(Number(process.env.PORT ?? Common.WS_PORT));`,
    "apps/web/package.json": json({ dependencies: { "colyseus.js": "0.14" } }),
    "apps/web/main.ts": 'import { Client } from "colyseus.js"; new Client();',
  });
  expect(written).toEqual(["tickproof.config.ts", "apps/web/lab/bot.ts"]);
  expect(guessed).toMatchObject({ port: "3001", room: "siege (the others are lobby)", stubs: "none" });
  expect(config).toContain('{ entry: "apps/host/src/index.ts", env: { PORT: "3001" }, cwd: "apps/host" }');
  expect(botText).toContain('import { Client } from "colyseus.js";');
});

test.each([
  ["WebSocket", "browser", WS_SERVER],
  ["TCP", "node", 'require("node:net").createServer((socket) => socket.on("error", () => {}).resume()).listen(7000);'],
  ["UDP", "node", 'require("dgram").createSocket("udp4").bind(7001);'],
  ["HTTP", "browser", 'require("http").createServer((_, response) => response.end()).listen(process.env.PORT);'],
])("a first check of a game on %s passes, with traffic", async (transport, platform, server) => {
  const { root, guessed, config } = await setUp({ "server.js": server });
  symlinkSync(fileURLToPath(new URL("../../node_modules", import.meta.url)), join(root, "node_modules"), "junction");
  expect(guessed.transport).toBe(transport);
  expect(config).toContain(`platform: "${platform}"`);
  const report = await check({ project: root, network: "broadband", matches: 1, seconds: 3, workers: 1 });
  expect(report.verdict).toBe("pass");
});

test("runs none of the game, and reads a byte-order mark, CRLF and spaces as it does clean files", async () => {
  const root = writeProject({
    "package.json": `\ufeff${json({ scripts: { start: 'node "my game/b.js"' } })}`,
    "my game/a.js": WS_SERVER,
    "my game/b.js": `\ufeff${WS_SERVER}require("fs").writeFileSync(__dirname + "/ran", "");`.replaceAll("\n", "\r\n"),
  });
  const { stdout } = await callCli(["init", "--existing"], { cwd: root });
  expect(stdout).toMatch(/server +my game\/b\.js\n +port +8123\n/);
  expect(stdout).toContain(" check --matches 1\n");
  expect(existsSync(join(root, "my game/ran"))).toBe(false);
});

test("replaces no file", async () => {
  const { root, written, kept } = await setUp({ "server.js": WS_SERVER, "lab/bot.mjs": "// Mine." });
  expect([written, kept]).toEqual([["tickproof.config.mjs"], ["lab/bot.mjs"]]);
  expect(readFileSync(join(root, "lab/bot.mjs"), "utf8")).toBe("// Mine.");
  await expect(initExisting(root)).rejects.toThrow("already has tickproof.config.mjs");
});

test("says what it did not read", async () => {
  const { warnings } = await setUp({
    "server.js": WS_SERVER,
    "big.js": "1;".repeat(200_000),
    "broken.ts": "const = ;",
    "a/b/c/d/e/f/g/h/i/deep.js": "",
  });
  expect(warnings[0]).toBe(
    "These were not read: files over 256 KiB, files that do not parse, folders more than 8 deep.",
  );
});

test.each([
  [{ "page.js": "menu.listen();" }, "starts a server that listens on a port"],
  [{ "package.json": "{", "server.js": WS_SERVER }, "package.json is not JSON"],
  [{ lab: "", "server.js": WS_SERVER }, "Cannot write in"],
])("writes nothing when it fails (%#)", async (files, message) => {
  const root = writeProject(files);
  await expect(initExisting(root)).rejects.toThrow(message);
  expect(readdirSync(root).sort()).toEqual(Object.keys(files).sort());
});

test("refuses a folder that does not exist", async () => {
  await expect(initExisting(join(writeProject({}), "nowhere"))).rejects.toThrow("Name the folder that holds the game.");
});
