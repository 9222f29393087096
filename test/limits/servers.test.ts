import { Server } from "node:http";
import { createSignalServer } from "tickproof/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { dialler } from "../../src/colyseus/client/dial.js";
import { LIMITS, SIGNAL_LIMITS } from "../../src/server/limits.js";
import { checkOptions, checkSignalOptions } from "../../src/server/options.js";
import { AddressBuckets } from "../../src/server/token-bucket.js";
import { ADMISSION_VERSION } from "../../src/transport/admission.js";
import { bare, game, inMemory, joined, open, serve, settled, until, walksOn } from "../server/support.js";
import { RULES, signalling } from "../signalling/support.js";
import { edges, upTo } from "./support.js";

const MOST = 2 ** 31 - 1;
const MAY_BE_0 = [
  "spectatorsPerRoom",
  "chatsPerMin",
  "drainMs",
  "explainMsPerSec",
  "recordingsPerMin",
  "savedRecordings",
];
const leastOf = (name) => (["frameBytes", "bodyBytes"].includes(name) ? 2048 : MAY_BE_0.includes(name) ? 0 : 1);
const allAt = (table, value) => Object.fromEntries(Object.keys(table).map((name) => [name, value]));
const rangesOf = (table, whose, check) =>
  Object.keys(table).map((name) => [
    `${whose} ${name}`,
    (value) => check({ limits: { [name]: value } }),
    [leastOf(name), MOST],
    [leastOf(name) - 1, MOST + 1],
    `limits.${name} must be a whole number from ${leastOf(name)} to ${MOST}.`,
  ]);
const hosting = (options) => checkOptions({ game, ...options });

edges([
  ...rangesOf(LIMITS, "a server's", hosting),
  ...rangesOf(SIGNAL_LIMITS, "signalling's", checkSignalOptions),
  ["port", (port) => hosting({ port }), [0, 65_535], [-1, 65_536], "from 0 to 65535"],
  [
    "portRange",
    (port) => hosting({ datagrams: { portRange: [port, port] } }),
    [1, 65_535],
    [0, 65_536],
    "from 1 to 65535",
  ],
  ["auth", async (length) => open(await serve(), { auth: "a".repeat(length) }), [16_000], [16_384], "frameBytes"],
]);

test("a server with every limit at its highest plays, explains and records", async () => {
  const client = await joined(await serve({ limits: allAt(LIMITS, MOST), shareCauses: true }));
  client.end.command("shove", {});
  await until(() => client.causes.length > 0);
  await walksOn(client);
  expect([(await client.link.requestRecording()).length > 0, client.links.length]).toEqual([true, 1]);
});

test("a frame of 16,384 bytes is read", async () => {
  const { socket, heard } = await bare(await serve());
  socket.send(JSON.stringify({ type: "enter", door: ADMISSION_VERSION }).padEnd(16_384));
  expect(await until(() => heard[0])).toMatchObject({ type: "admitted" });
});

test("the rates of 50,000 addresses are remembered", () => {
  const isRemembered = (count) => {
    const buckets = new AddressBuckets(1);
    for (const address of upTo(count)) buckets.of(String(address)).take(0);
    return !buckets.of("0").take(0);
  };
  expect([isRemembered(50_000), isRemembered(50_001)]).toEqual([true, false]);
});

test("the lobby lists 100 rooms", async () => {
  const { ask, create } = await signalling({ limits: allAt(SIGNAL_LIMITS, MOST) });
  for (const _ of upTo(101)) await create({ listed: true });
  expect((await ask("lobby", { game: RULES })).rooms).toHaveLength(100);
});

test("a signalling server has a socket for each host, however far its rooms are raised", async () => {
  const listen = vi.spyOn(Server.prototype, "listen");
  onTestFinished(() => listen.mockRestore());
  for (const rooms of [1, 10_000]) await (await createSignalServer({ port: 0, limits: { rooms } })).close();
  expect(listen.mock.contexts.map(({ maxConnections }) => maxConnections)).toEqual([4096, 80_000]);
});

test.each([
  [11, "auth"],
  [12, "full"],
])("after %i full Colyseus rooms, a player who wants any seat ends with the answer %s", async (full, reason) => {
  let tries = 0;
  const joinOrCreate = async () => {
    throw ++tries <= full ? new Error("The room is already full.") : Object.assign(new Error("No."), { code: 401 });
  };
  const dial = dialler({ joinOrCreate, http: {} }, { name: "game", transport: "websocket" }, inMemory().clock);
  const answer = new Promise((done) => dial(undefined, done, {}));
  expect(await settled(answer)).toMatchObject({ reason });
  expect(tries).toBe(12);
});
