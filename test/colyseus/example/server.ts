import { matchMaker, Room, Server } from "@colyseus/core";
import { RedisDriver } from "@colyseus/redis-driver";
import { RedisPresence } from "@colyseus/redis-presence";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { gameRoom } from "tickproof/colyseus";
import { game } from "./game.js";

const { PORT = "2567", REDIS_URL = "redis://127.0.0.1:6379" } = process.env;

const server = new Server({
  transport: new WebSocketTransport(),
  presence: new RedisPresence(REDIS_URL),
  driver: new RedisDriver(REDIS_URL),
  publicAddress: `127.0.0.1:${PORT}`,
});
const Duel = gameRoom(Room, {
  game,
  matchMaker,
  allowCodes: true,
  onEnd: (room, outcome) => console.log(room.code, "ended", outcome),
});
server.define("duel", Duel);
await server.listen(Number(PORT), "127.0.0.1");
console.log(`Listening on port ${PORT}`);
