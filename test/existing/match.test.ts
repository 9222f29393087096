import { describe, expect, test } from "vitest";
import { probe } from "../../src/probe/index.js";
import { checkGame, lineGame } from "./line-game.js";

test("outside the lab the probe does nothing, and gives an input back", () => {
  const input = { dx: 1 };
  expect([probe.input(input) === input, Reflect.ownKeys(input), probe.seat, probe.settings]).toEqual([
    true,
    ["dx"],
    null,
    {},
  ]);
  expect([probe.invariant("no", false), probe.agree(1, 1), probe.agree(1, 2), probe.end()]).toEqual(
    Array(4).fill(undefined),
  );
});

test("each machine knows its seat, profile and settings, and health has each seat's round trips and bytes", async () => {
  const tell = "probe.emit([probe.seat, probe.profile, probe.settings.speed, probe.settings.lives].join());";
  const config = 'profiles: ["calm", "wild"], settings: { speed: 1, lives: 3 }';
  const options = { network: "broadband", profiles: "wild,calm", settings: { speed: 2 }, seconds: 5 };
  const report = await checkGame(lineGame({ server: tell, client: tell, config }), options);
  expect(report).toMatchObject({ verdict: "pass", simulatedSec: 5 });
  expect(report.events).toEqual({ ",,2,3": 1, "0,wild,2,3": 1, "1,calm,2,3": 1 });
  for (const { rttMs, bytesPerSec } of Object.values(report.cells[0].netcodeHealth)) {
    expect(rttMs.mean).toBeGreaterThan(36);
    expect(rttMs.min).toBeLessThan(44);
    // Twenty lines a second, of two or three bytes.
    expect(bytesPerSec.up).toBeGreaterThan(50);
    expect(bytesPerSec.down).toBeLessThan(61);
  }
});

test("chaos brings late joins, leaves, pauses, outages and lost connections, and each can be left out", async () => {
  const client = `let tickedAt = performance.now(), heardAt = tickedAt;
setInterval(() => {
  if (performance.now() - tickedAt > 400) probe.emit("pause");
  else if (performance.now() - heardAt > 1200 && socket.readyState === "open") probe.emit("outage");
  tickedAt = performance.now();
}, 100);`;
  const files = lineGame({
    client,
    server: "const began = performance.now();",
    onSocket: 'socket.on("error", () => probe.emit("reconnect")).on("end", () => probe.emit("leave"));',
    onClientLine: "heardAt = performance.now();",
    onServerLine: 'if (count === 1 && performance.now() - began > 4000) probe.emit("late-join");',
  });
  const options = { network: "chaos", players: 4, matches: 3, seconds: 90 };
  const all = await checkGame(files, options);
  expect(Object.keys(all.events).sort()).toEqual(["late-join", "leave", "outage", "pause", "reconnect"]);
  const without = "pause,uplink-outage,downlink-outage,reconnect,leave,late-join,loss";
  expect((await checkGame(files, { ...options, matches: 1, without })).events).toEqual({});
});

test("a page that reloads starts afresh in its seat, with its storage and new chance", async () => {
  const client = `const loads = Number(sessionStorage.loads ?? 0) + 1, id = String(Math.random());
probe.invariant("a new id", localStorage.id !== id && globalThis.old === undefined);
Object.assign(localStorage, { id });
sessionStorage.loads = globalThis.old = loads;`;
  const onClientLine = 'if (count === 3) { probe.emit("load " + loads); if (loads < 2) location.reload(); }';
  const files = lineGame({ client, onClientLine });
  files["tickproof.config.ts"] = files["tickproof.config.ts"].replace('"node"', '"browser"');
  expect(await checkGame(files, { seconds: 3 })).toMatchObject({
    verdict: "pass",
    events: { "load 1": 2, "load 2": 2 },
  });
});

test("probe.end ends the match, and an exit after it is no fault", async () => {
  const report = await checkGame(lineGame({ onServerLine: "if (count === 10) { probe.end(); process.exit(0); }" }));
  expect(report.verdict).toBe("pass");
  expect(report.simulatedSec).toBeLessThan(1);
});

describe("a finding has its machine and its line", () => {
  test.each([
    ["threw", { onServerLine: "if (count === 5) line.nothing.more;" }, /^The server threw TypeError/],
    [
      "threw",
      { onClientLine: 'if (count === 5) Promise.reject(new Error("no"));' },
      /^Seat \d left a rejection unhandled/,
    ],
    ["threw", { onClientLine: "if (count === 5) process.exit(3);" }, /^Seat \d called process.exit\(3\)/],
    [
      "threw",
      { server: 'process.on("uncaughtException", () => {});', onServerLine: "if (count === 5) JSON.parse('{');" },
      /SyntaxError/,
    ],
    ["invariant", { onServerLine: 'probe.invariant("small", count < 5);' }, /"small" broke on the server/],
  ])("%s: %j", async (kind, parts: any, message) => {
    const { findings } = await checkGame(lineGame(parts));
    const source = parts.onServerLine ?? parts.onClientLine;
    const site = expect.stringMatching(parts.onServerLine ? /^server\.mjs:/ : /^bot\.mjs:/);
    expect(findings).toMatchObject([{ kind, source, site, message: expect.stringMatching(message) }]);
  });
});

test("a desync names the first field that differs, at any depth, and equal values pass", async () => {
  const agree = (x: string) =>
    `probe.agree(count, { ships: new Map([["a", new Ship(${x})]]), tiles: Uint8Array.of(1), b: 1, a: 2 });`;
  const client = "class Ship { constructor(x) { this.path = [{ x }]; this.self = this; } }";
  expect((await checkGame(lineGame({ client, onClientLine: agree("count") }))).verdict).toBe("pass");
  const { findings } = await checkGame(lineGame({ client, onClientLine: agree("count > 6 ? probe.seat : 0") }));
  expect(findings).toMatchObject([
    { kind: "desync", field: "ships.a.path[0].x", message: expect.stringMatching(/for 7: .* was \d and \d/) },
  ]);
});

test("a bug that needs a lost connection shrinks to that trouble alone", async () => {
  const files = lineGame({ onSocket: "" });
  const { findings } = await checkGame(files, { network: "chaos", matches: 4, seconds: 60, shrinkSec: 40 });
  expect(findings).toMatchObject([{ kind: "threw", message: expect.stringContaining("ECONNRESET") }]);
  const without = /--without (\S+)/.exec(findings[0].reproduce)?.[1].split(",");
  expect([without.includes("reconnect"), without.includes("pause")]).toEqual([false, true]);
});

const REQUIRES_ABSENT =
  'import { createRequire } from "node:module"; const load = createRequire(import.meta.url); load("absent");';

describe("a mistake in the set-up gets one message, and no verdict", () => {
  test.each([
    [
      { dial: "9001" },
      /^bot\.mjs:\d+: Seat \d dials localhost:9001, but the server listens on 9000\..*ports: \{ 9001: 9000 \}/,
    ],
    [{ dial: '443, "game.example"' }, /hosts: \["game.example"\] and ports: \{ 443: 9000 \}/],
    [{ server: 'console.log("waiting"); await new Promise(() => {});' }, /did not listen on any port.*\n +waiting$/],
    [
      { server: 'net.connect(5432).on("error", () => {});' },
      /^server\.mjs:3: The server dials localhost:5432.* a database/,
    ],
    [
      { server: 'import { exec } from "node:child_process"; try { exec("true"); } catch {}' },
      /child_process\.exec.*stub: \["child_process"\]/,
    ],
    [{ server: 'import { Worker } from "node:worker_threads"; new Worker("./a.js");' }, /stub: \["worker_threads"\]/],
    [{ server: REQUIRES_ABSENT }, /^server\.mjs:3: Cannot find "absent"\. Install it.*stub: \["absent"\]/],
    [
      { server: `await new Function("name", "return import(name)")("node:os");` },
      /^server\.mjs:3: .* import\(\) in code/,
    ],
    [{ config: "bot() {}" }, /bot is for a config with game/],
    [{ existing: "stubs: []" }, /existing has no key "stubs"\. Did you mean "stub"/],
    [{ existing: 'hosts: ["wss://a.test"]' }, /existing\.hosts\[0\] .* a host name, with no scheme/],
  ])("%j", async (parts, message) => {
    await expect(checkGame(lineGame(parts))).rejects.toMatchObject({
      name: "UsageError",
      message: expect.stringMatching(message),
    });
  });

  test("a stub stands in for a package that is not installed and is loaded at run time", async () => {
    expect((await checkGame(lineGame({ server: REQUIRES_ABSENT, existing: 'stub: ["absent"]' }))).verdict).toBe("pass");
  });

  test("the line that the message gives mends it", async () => {
    const existing = 'hosts: ["game.example"], ports: { 443: 9000 }';
    expect((await checkGame(lineGame({ dial: '443, "game.example"', existing }))).verdict).toBe("pass");
  });

  test.each([
    [{ mode: "lockstep" }, /has its own netcode/],
    [{ live: true }, /only in simulation/],
    [{ settings: { sped: 1 } }, /no setting "sped"\. Did you mean "speed"/],
  ])("%j", async (options, message) => {
    await expect(checkGame(lineGame({ config: "settings: { speed: 1 }" }), options)).rejects.toThrow(message);
  });
});
