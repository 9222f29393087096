import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { connect, listRooms } from "tickproof";
import { createServer, createSignalServer } from "tickproof/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { SignalApi } from "../../src/client/peers/signalling/api.js";
import { start } from "../server/serve-process.js";
import { until } from "../server/support.js";
import { CLI, tagFiles } from "../support/project.js";
import { RULES, signalling, walkers } from "./support.js";

const game = walkers();
const onServer = walkers({ netcode: { mode: "server" } });
const post = (url: string, route: string, body: object) =>
  fetch(`${url}/signal/v1/${route}`, { method: "POST", body: JSON.stringify(body) });
const create = (url: string) => post(url, "create", { game: RULES, seats: 2, listed: false });

test.each([
  [{ game: onServer, peerToPeer: true }, 'set its netcode.mode to "lockstep" or "rollback"'],
  [{ game, listed: true, create: true }, "need peerToPeer: true"],
  [{ game, peerToPeer: true, listed: true }, "Pass create: true"],
  [{ game, peerToPeer: true, transport: "websocket" }, "Peers play over datagrams"],
  [{ game, peerToPeer: true }, "node-datachannel/polyfill"],
])("connect refuses misuse %# with its fix", async (options, fix) => {
  const { server } = await signalling();
  await expect(connect({ url: server.url, ...options })).rejects.toThrow(fix);
});

test("connect passes on a wrong code's refusal, and names a signalling server that has stopped", async () => {
  const server = await createSignalServer({ port: 0 });
  const options = { game, peerToPeer: true, url: server.url, room: "AAAAAA", RTCPeerConnection: class {} };
  await expect(connect(options)).rejects.toMatchObject({ reason: "room", retry: false });
  await server.close();
  await expect(connect(options)).rejects.toThrow(`Cannot reach a signalling server at ${options.url}.`);
});

test("a game's server signals for a peer-mode game, or when told to", async () => {
  const rooms = async (options) => {
    const server = await createServer({ port: 0, datagrams: false, ...options });
    onTestFinished(() => server.close());
    return listRooms({ game, url: server.url });
  };
  expect(await rooms({ game })).toEqual([]);
  expect(await rooms({ game: onServer, signalling: true })).toEqual([]);
  await expect(rooms({ game: onServer })).rejects.toThrow("is no signalling server");
  await expect(rooms({ game, signalling: false })).rejects.toThrow("is no signalling server");
  await expect(rooms({ game, signalling: { limits: { room: 1 } } })).rejects.toThrow(
    /signalling.limits.room .*"rooms"/,
  );
});

test("a client waits as long as Retry-After says, and gives up at once on a long wait", async () => {
  const sentAtMs = [];
  const waits = ["3", "60"];
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  vi.stubGlobal("fetch", async () => {
    sentAtMs.push(performance.now());
    const text = async () => JSON.stringify({ reason: "limit", message: "Wait.", retry: true });
    return { status: 429, headers: new Headers({ "retry-after": waits.shift() }), text };
  });
  onTestFinished(() => void vi.useRealTimers().unstubAllGlobals());
  const api = new SignalApi("http://127.0.0.1");
  const first = api.ask("lobby", { game: RULES }).catch((error) => error);
  await vi.advanceTimersByTimeAsync(5000);
  expect(await first).toMatchObject({ reason: "limit", retry: true });
  await expect(api.ask("lobby", { game: RULES })).rejects.toThrow("Wait.");
  expect(sentAtMs.map((atMs) => atMs - sentAtMs[0])).toEqual([0, 3000]);
});

test("tickproof signal takes limits from flags and the environment, and stops on SIGTERM", async () => {
  const env = { ...process.env, TICKPROOF_SIGNAL_CREATES_PER_MIN: "1" };
  const child = spawn(process.execPath, [CLI, "signal", "--port", "0", "--signal-lobby-requests-per-min", "1"], {
    env,
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  let output = "";
  child.stdout.on("data", (text) => {
    output += text;
  });
  const url = await until(() => /Signalling on (\S+)\n/.exec(output)?.[1]);
  const lobby = () => post(url, "lobby", { game: RULES });
  const replies = [await create(url), await create(url), await lobby(), await lobby()];
  expect(replies.map(({ status }) => status)).toEqual([200, 429, 200, 429]);
  child.kill("SIGTERM");
  expect((await once(child, "close"))[0]).toBe(0);
});

test.each([
  [["--signal-rooms", "0"], "--signal-rooms must be a whole number from 1"],
  [["--ice-servers", '[{"urls":"x"}]'], "In --ice-servers, urls must be like"],
  [["--ice-servers", '[{"urls":"turn:127.0.0.1"}]'], "--ice-servers must be given a username and a credential"],
])("tickproof signal %j names the flag that is wrong", (args, message) => {
  const { status, stderr } = spawnSync(process.execPath, [CLI, "signal", "--port", "0", ...args], { encoding: "utf8" });
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test("tickproof serve signals for a lockstep game, under the same flags", async () => {
  const [name, rules] = Object.entries(tagFiles()).find(([, text]) => text.includes("defineGame({"));
  const files = { [name]: rules.replace("defineGame({", 'defineGame({ netcode: { mode: "lockstep" },') };
  const { url } = await start(files, ["--signal-creates-per-min", "1"]);
  expect([(await create(url)).status, (await create(url)).status]).toEqual([200, 429]);
});
