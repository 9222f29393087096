import { once } from "node:events";
import { renameSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import { edit } from "../lab/support.js";
import { runCli, tagFiles, writeProject } from "../support/project.js";
import { DUEL, startPlay } from "./support.js";

const WAIT = { timeout: 60_000 };
const statusAt = async (url) => (await fetch(`${url}status.json`)).json();

test("it serves the page, the script and its source map, no file, and stops cleanly", async () => {
  const { url, stop } = await startPlay(writeProject(tagFiles()));
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
  expect(await (await fetch(`${url}?room=X`)).text()).toContain('src="/game.js"');
  expect(await (await fetch(`${url}game.js`)).text()).toMatch(/sourceMappingURL=\/game\.js\.map\n$/);
  expect((await (await fetch(`${url}game.js.map`)).json()).sources).toContain("game.ts");
  expect((await fetch(`${url}game.ts`)).status).toBe(404);
  expect((await fetch(url, { method: "POST" })).status).toBe(405);
  expect(await stop()).toBe(0);
});

test("an error that a page posts gets its source line, and is printed once", async () => {
  const { url, output } = await startPlay(writeProject(tagFiles()));
  const { build } = await statusAt(url);
  const script = (await (await fetch(`${url}game.js`)).text()).split("\n");
  const lineOf = (pattern) => script.findIndex((line) => pattern.test(line)) + 1;
  // This is Firefox's form of a stack. Its first frame is in the library.
  const stack = [lineOf(/^\s*function defineGame\(/), lineOf(/name: "tag"/)].map(
    (line) => `f@${url}game.js:${line}:20`,
  );
  const error = { build, message: "move threw Error: \u001b[2J", stack: stack.join("\n") };
  const post = (body, type = "application/json") =>
    fetch(`${url}errors`, { method: "POST", headers: { "content-type": type }, body: JSON.stringify(body) });

  for (const _time of [1, 2]) expect(await (await post(error)).text()).toMatch(/\(game\.ts:\d+\)\n {4}.*name: "tag"/);
  expect((await post(error, "text/plain")).status).toBe(400);
  expect((await post({ ...error, message: "x".repeat(2001) })).status).toBe(400);
  expect((await post({ ...error, build: "older" })).status).toBe(409);
  await post({ build, message: "last", stack: "" });
  await expect.poll(() => output.stderr, WAIT).toContain("last");
  expect(output.stderr.match(/^error: In a page: /gm)).toHaveLength(2);
  expect(output.stderr).not.toContain("\u001b");
});

test("a request or a socket that names another host is refused", async () => {
  const { url } = await startPlay(writeProject(tagFiles()));
  const { port } = new URL(url);
  const codeFor = async (host) =>
    (await once(get(`${url}game.js`, { headers: { host } }), "response"))[0].resume().statusCode;
  for (const host of ["localhost", "LOCALHOST", "127.0.0.1", "[::1]"])
    expect(await codeFor(`${host}:${port}`)).toBe(200);
  for (const host of ["other.test", "localhost.other.test", "127.0.0.1.other.test", "other.test@localhost"]) {
    expect(await codeFor(`${host}:${port}`)).toBe(403);
  }

  const dial = (host) => new WebSocket(`${url}tickproof`, { headers: { host }, origin: `http://${host}` });
  await expect(once(dial(`other.test:${port}`), "open")).rejects.toThrow("403");
  const own = dial(`localhost:${port}`);
  await once(own, "open");
  own.terminate();
});

test("each kind of broken save is reported, and the next good one recovers", async () => {
  const files = tagFiles();
  const root = writeProject(files);
  const { url, output } = await startPlay(root);
  // As many editors do, by way of another file.
  const save = (name, text) => {
    writeFileSync(join(root, "saving"), text);
    renameSync(join(root, "saving"), join(root, name));
  };
  const first = await statusAt(url);

  save("game.ts", `throw new Error("not today");\n${files["game.ts"]}`);
  await expect
    .poll(() => statusAt(url), WAIT)
    .toEqual({ ...first, problem: expect.stringMatching(/^game\.ts:1: not today/) });
  save("game.ts", files["game.ts"]);
  await expect.poll(() => statusAt(url), WAIT).toEqual(first);

  save("game.ts", `import "./later.js";\n${files["game.ts"].replace("RUN_SPEED = 6", "RUN_SPEED = 7.125")}`);
  await expect.poll(() => output.stderr, WAIT).toContain('error: game.ts:1: Cannot find "./later.js".');
  save("later.ts", "export {};");
  await expect.poll(() => output.stdout, WAIT).toContain("The rooms restart");
  expect(await statusAt(url)).toMatchObject({ problem: null, build: expect.not.stringMatching(`^${first.build}$`) });
  expect(await (await fetch(`${url}game.js`)).text()).toContain("7.125");
});

test("a wrong key code is refused with the right one", async () => {
  const controls = 'controls: (keys) => ({ dash: keys.pressed("space") }), mustHappen:';
  const project = writeProject(edit(tagFiles(), "tickproof.config.ts", "mustHappen:", controls));
  expect(await runCli(["play", project, "--port", "0"])).toEqual({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(/^error: controls asks .*"space" \(use "Space"\).*\n$/),
  });
});

test.each([
  [["--players", "17"], /--players .*16/],
  [["--players", "9", "--mode", "lockstep"], /--players .*8 \(the most in lockstep\)/],
  [["--watch", "--players", "1"], /--players .*2/],
  [["--port", "70000"], /--port .*65,?535/],
  [["--host", ""], /--host/],
  [["--settings", '{"scorelimit": 3}'], /scoreLimit/],
])("%j gets one message and status 2", async (flags, message) => {
  const { status, stderr } = await runCli(["play", DUEL, "--port", "0", ...flags]);
  expect(stderr).toMatch(message);
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(status).toBe(2);
});

test("a port in use and a project that does not build each get one message", async () => {
  const { port } = new URL((await startPlay(DUEL)).url);
  expect(await runCli(["play", DUEL, "--port", port])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^error: .*in use.*another port.*\n$/),
  });
  expect(
    await runCli(["play", writeProject({ "tickproof.config.ts": "export default {" }), "--port", "0"]),
  ).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^error: tickproof\.config\.ts:1: /),
  });
});
