import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it } from "vitest";
import { game } from "../fixtures/tag/game.js";
import { runCli, tagFiles, writeProject } from "../support/project.js";
import { input, start } from "./serve-process.js";
import { joined, open, refusalOf, serve, until } from "./support.js";

it("serves a project with its bots, drains on one signal and stops on the second", async () => {
  const run = await start({}, ["--no-datagrams", "--bots", "2"], {
    TICKPROOF_ROOMS: "1",
    TICKPROOF_DRAIN_MS: "600000",
  });
  const client = await joined(run, { game, input });
  expect(client.end.state.players).toHaveLength(3);
  await expect(open(run, { create: true })).rejects.toMatchObject({ reason: "limit" });

  run.child.kill("SIGTERM");
  await until(() => run.output.includes("Draining"));
  const { tick } = client.end;
  await until(() => client.end.tick > tick + 10);
  // Any sooner, it would be taken for a copy of the first.
  await sleep(250);
  run.child.kill("SIGTERM");
  expect(await run.exit).toEqual([0, null]);
  expect((await until(() => client.refusal)).reason).toBe("closed");
});

it("takes a Ctrl+C that arrives twice for one", async () => {
  // The copy is sent as the first is heard, as a launcher's is.
  const echo = 'process.once("SIGINT", () => process.kill(process.pid, "SIGINT"));';
  const env = { NODE_OPTIONS: `--import data:text/javascript,${encodeURIComponent(echo)}` };
  const run = await start({}, ["--no-datagrams", "--bots", "1", "--drain-ms", "500"], env);
  const client = await joined(run, { game, input });
  run.child.kill("SIGINT");
  expect(await run.exit).toEqual([0, null]);
  expect(client.ended).toEqual({ outcome: undefined });
});

it.each([
  ["never returns", "while (ctx.tick === 20);", "at tick 20, step did not return", ["--rule-ms", "600"]],
  ["starts a promise that rejects", "if (ctx.tick === 20) void Promise.reject(7);", "was rejected with 7", []],
])("names the line of a rule that %s, and goes on serving", async (_, fault, message, flags) => {
  const rules = tagFiles()["game.ts"].replace("const it =", `${fault}\nconst it =`);
  const line = rules.split("\n").findIndex((text) => text.includes(fault)) + 1;
  const run = await start({ "game.ts": rules }, ["--no-datagrams", "--bots", "1", ...flags]);
  expect((await refusalOf(run, { game, input })).reason).toBe("error");
  const [report] = await until(() => /Room \w+ has closed: .*\n.*replay: .*\n/.exec(run.output));
  expect(report).toContain(message);
  expect(report).toContain(`(game.ts:${line})`);
  await open(run, { create: true });
  run.child.kill("SIGTERM");
  expect(await run.exit).toEqual([0, null]);
});

it("names the line of a loop around an await, and can still be stopped", async () => {
  const fault = "if (ctx.tick === 2) void (async () => { for (;;) await 0; })();";
  const rules = tagFiles()["game.ts"].replace("const it =", `${fault}\nconst it =`);
  const line = rules.split("\n").findIndex((text) => text.includes(fault)) + 1;
  const run = await start({ "game.ts": rules }, ["--no-datagrams", "--bots", "1", "--rule-ms", "400"]);
  joined(run, { game, input }).catch(() => {});
  const [report] = await until(() => /In room \w+: .*cannot be stopped.*\n/.exec(run.output));
  expect(report).toContain(`(game.ts:${line})`);
  run.child.kill("SIGTERM");
  expect(await run.exit).toEqual([null, "SIGTERM"]);
});

it("runs the rules on the real clock, names the line that throws, and leaves a recording that replays", async () => {
  const rules = tagFiles()["game.ts"].replace(
    "const it =",
    "if (ctx.tick === 20) throw new Error(String(Date.now()));\nconst it =",
  );
  const line = rules.split("\n").findIndex((text) => text.includes("throw")) + 1;
  const startedAtMs = Date.now();
  const run = await start({ "game.ts": rules }, ["--no-datagrams", "--bots", "1"]);
  expect((await refusalOf(run, { game, input })).reason).toBe("error");
  const [, thrownAtMs, site, file] = await until(() =>
    /step threw Error: (\d+) \((.*)\)\n.*replay: (.*)\n/.exec(run.output),
  );
  expect([thrownAtMs >= startedAtMs && thrownAtMs <= Date.now(), site]).toEqual([true, `game.ts:${line}`]);
  expect(await runCli(["replay", file, run.cwd])).toMatchObject({ status: 1, stdout: expect.stringContaining(site) });
  run.child.kill("SIGTERM");
  expect(await run.exit).toEqual([0, null]);
});

it("serves the page's folder, and nothing outside it or hidden in it", async () => {
  const run = await start({ "public/index.html": "page", "public/.env": "secret" }, [
    "--no-datagrams",
    "--static",
    "public",
  ]);
  const ask = async (path) => {
    const [response] = await once(get({ host: "127.0.0.1", port: new URL(run.url).port, path }), "response");
    return [response.statusCode, (await response.toArray()).join("")];
  };
  expect(run.output.match(/http:\S+/)[0]).toBe(new URL("/", run.url).href);
  expect(await ask("/?room=ABC")).toEqual([200, "page"]);
  const links = { "out.ts": "../game.ts", up: "..", env: ".env", "home.html": "index.html" };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(run.cwd, "public", name));
  expect(await ask("/home.html")).toEqual([200, "page"]);
  for (const path of [
    "/out.ts",
    "/up/game.ts",
    "/up/",
    "/env",
    "/../game.ts",
    "/%2e%2e/game.ts",
    "/..%2fgame.ts",
    "/.env",
    "/%00",
    "/%",
  ]) {
    expect((await ask(path))[0], path).toBeGreaterThanOrEqual(400);
  }
});

it("refuses a page's folder that holds the project, a package, a source or the recordings", async () => {
  const files = tagFiles();
  const cwd = writeProject({
    ...files,
    "game.ts": `import "./src/extra.js";\n${files["game.ts"]}`,
    "src/extra.ts": "Math.max();export const extra = Date.now();",
    "site/package.json": "{}",
    "public/index.html": "page",
  });
  symlinkSync(".", join(cwd, "here"));
  const held = {
    ".": "the project",
    "..": "the project",
    here: "the project",
    site: "a package.json",
    src: "the source src/extra.ts",
    "public --recordings public/crashes": "the rooms' recordings",
  };
  for (const [call, what] of Object.entries(held)) {
    const result = await runCli(["serve", "--port", "0", "--static", ...call.split(" ")], { cwd });
    expect(result, call).toEqual({ status: 2, stdout: "", stderr: expect.stringContaining(`holds ${what},`) });
  }
});

it("says in one line what is wrong with a flag, or that the port is in use", async () => {
  const cwd = writeProject(tagFiles());
  const { port } = await serve();
  const wrong = [
    "--origin example.com",
    "--guesses-per-min 0",
    "--udp-ports 5",
    "--static nowhere",
    "--recordings game.ts",
  ];
  const runs = [...wrong, `--port ${port}`].map((call) =>
    runCli(["serve", "--port", "0", ...call.split(" ")], { cwd }),
  );
  const openings = [...wrong.map((call) => call.split(" ")[0]), `Port ${port} on 127.0.0.1 is in use.`];
  const lines = openings.map((opening) => expect.stringMatching(new RegExp(`^error: ${opening} .*\n$`)));
  expect(await Promise.all(runs)).toEqual(lines.map((stderr) => ({ status: 2, stdout: "", stderr })));
});
