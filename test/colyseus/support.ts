import { matchMaker, Room, Server } from "@colyseus/core";
import { Client } from "@colyseus/sdk";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { gameRoom } from "tickproof/colyseus";
import { connect } from "tickproof/colyseus/client";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { walkers } from "../server/support.js";
import { freePort } from "../support/redis.js";

export const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 10 });
const quiet = { debug() {}, error() {}, info() {}, trace() {}, warn() {} };
export const server = new Server({
  transport: new WebSocketTransport(),
  greet: false,
  gracefullyShutdown: false,
  logger: quiet,
});
export let url;
let defined = 0;

/** Has `server` listen on loopback while the calling file's tests run. */
export function useServer() {
  beforeAll(async () => {
    const port = await freePort();
    await server.listen(port, "127.0.0.1");
    url = `http://127.0.0.1:${port}`;
  });
  afterAll(() => server.transport.shutdown());
}

/** Defines a room, and returns what joins it. */
export function host(options = {}, Base = Room) {
  const { game = walkers() } = options;
  const name = `room${defined++}`;
  const Class = gameRoom(Base, { game, ...options });
  server.define(name, Class);
  const enter = async ({ authToken, headers, fetchFn, ...own } = {}) => {
    const sdk = new Client(url, { headers, fetchFn });
    sdk.http.authToken = authToken;
    const seen = { rooms: [], error: undefined };
    const client = await connect(sdk, {
      game,
      name,
      controls: () => ({ dx: 1 }),
      onRoom: (room) => seen.rooms.push(room),
      onStatus: (_, error) => (seen.error = error),
      ...own,
    });
    onTestFinished(() => client.leave());
    return Object.assign(client, { seen });
  };
  return Object.assign(enter, { Class, roomName: name });
}

export const roomOf = (client) => matchMaker.getLocalRoomById(client.room);
export const reasonOf = (joining) => joining.then(String, (error) => error.reason ?? error.message);
export const playing = (client) => eventually(() => client.status).toBe("playing");
