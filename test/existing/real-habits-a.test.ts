// Habits of the packages that public games depend on.
import { expect, test } from "vitest";
import { initExisting } from "../../src/dev/init-existing.js";
import { check } from "../../src/lab/index.js";
import { UsageError } from "../../src/node/usage-error.js";
import { writeProject } from "../support/project.js";

const LISTEN = 'require("net").createServer((socket) => socket.on("error", () => {}).resume()).listen(7000);';

/** Plays one short match whose server first runs `code`. */
function play(code: string, files: Record<string, string>, stub: string[] = []) {
  const existing = {
    name: "game",
    stub,
    seats: { min: 1, max: 1 },
    server: { entry: "server.js" },
    client: { entry: "bot.js", platform: "node" },
  };
  const project = writeProject({
    "tickproof.config.mjs": `export default ${JSON.stringify({ existing })};`,
    "server.js": `const { probe } = require("tickproof/probe");\n${code}\n${LISTEN}`,
    "bot.js": 'require("net").connect(7000).on("error", () => {}).write("hello");',
    ...files,
  });
  return check({ project, network: "perfect", matches: 1, seconds: 1, workers: 1 });
}

test("a server that asks for its default gateway is told that it has none", async () => {
  const report = await play('require("default-gateway").v4().catch(() => probe.emit("none"));', {
    "node_modules/default-gateway/index.js": 'exports.v4 = async () => require("child_process").spawn("route");',
  });
  expect([report.verdict, report.events]).toEqual(["pass", { none: 1 }]);
});

test("PM2's agent does nothing", async () => {
  const files = { "node_modules/@pm2/io/index.js": 'new (require("inspector").Session)();' };
  expect((await play('require("@pm2/io").metric({}).set(1);', files)).verdict).toBe("pass");
});

test("an image of the stubbed package canvas loads", async () => {
  const code =
    'const image = new (require("canvas").Image)(); image.src = "a.png"; image.onload = () => probe.emit("load");';
  expect((await play(code, {}, ["canvas"])).events).toEqual({ load: 1 });
});

test("a dependency that is not installed is a mistake in the set-up, unless the game does without it", async () => {
  const files = { "node_modules/kit/index.js": 'require("kit-transport");' };
  const error = await play('require("kit");', files).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(UsageError);
  expect(error.message).toContain('server.js:2: Cannot find "kit-transport", which kit loads. Install it');
  expect((await play('try { require("kit"); } catch {}', files)).verdict).toBe("pass");
});

const HEADLESS = {
  "node_modules/headless/package.json": JSON.stringify({ dependencies: { paint: "1", bufferutil: "1" } }),
  "node_modules/headless/index.js": 'require("paint");',
  "node_modules/paint/package.json": "{}",
  "node_modules/paint/index.js": "",
  "node_modules/paint/binding.gyp": "",
  "node_modules/bufferutil/binding.gyp": "",
};

test("the advice for an addon that a package loads keeps that package", async () => {
  await expect(play('require("headless");', HEADLESS)).rejects.toThrow('add stub: ["paint"]');
});

test("init stubs such an addon, and keeps an engine that runs the client's loop", async () => {
  const { guesses } = await initExisting(
    writeProject({
      ...HEADLESS,
      "package.json": "{}",
      "server.js": `require("headless"); ${LISTEN}`,
      "client.js": 'import "phaser";',
    }),
  );
  expect(Object.fromEntries(guesses).stubs).toBe("paint (native addon of headless)");
});
