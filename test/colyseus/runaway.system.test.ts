import { setTimeout as sleep } from "node:timers/promises";
import { matchMaker, Room, Server } from "@colyseus/core";
import { Client } from "@colyseus/sdk";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { gameRoom } from "tickproof/colyseus";
import { connect } from "tickproof/colyseus/client";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { until, walkers } from "../server/support.js";
import { freePort } from "../support/redis.js";

const server = new Server({ transport: new WebSocketTransport(), greet: false, gracefullyShutdown: false });
let url;

beforeAll(async () => {
  const port = await freePort();
  await server.listen(port, "127.0.0.1");
  url = `http://127.0.0.1:${port}`;
});
afterAll(() => server.transport.shutdown());

async function enter(name, game) {
  const client = await connect(new Client(url), {
    game,
    name,
    create: true,
    controls: () => ({ dx: 1 }),
    onStatus() {},
  });
  onTestFinished(() => client.leave());
  await until(() => client.status === "playing");
  return client;
}

test.each([
  [
    "loop",
    "did not return",
    (ctx) => {
      while (ctx.commands.length > 0);
    },
  ],
  ["rejection", "was rejected", (ctx) => ctx.commands.length > 0 && Promise.reject(new Error("down"))],
])("a rule's %s closes only its own room", async (name, message, fault) => {
  const game = walkers({ step: (_state, ctx) => void fault(ctx) });
  const errors = [];
  server.define(name, gameRoom(Room, { game, onError: (error) => errors.push(error) }));
  const [bystander, culprit] = [await enter(name, game), await enter(name, game)];
  culprit.send("crash", {});
  await until(() => errors.length > 0 && matchMaker.getLocalRoomById(culprit.room) === undefined);
  expect(errors.map((error) => error.message)).toEqual([expect.stringContaining(message)]);
  const { received } = bystander.stats().snapshots;
  await until(() => bystander.stats().snapshots.received > received + 5);
});

test("disposing of a room waits for its async onEnd", async () => {
  const game = walkers();
  const heard = [];
  const onEnd = () => sleep(300).then(() => heard.push("saved"));
  server.define("slow", gameRoom(Room, { game, onEnd, limits: { hookMs: 600_000 } }));
  const client = await enter("slow", game);
  await matchMaker.getLocalRoomById(client.room).disconnect();
  expect(heard).toEqual(["saved"]);
});
