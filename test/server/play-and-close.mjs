import { once } from "node:events";
import { RTCPeerConnection } from "node-datachannel/polyfill";
import { defineGame, t } from "tickproof";
import { createServer } from "tickproof/server";
import { WebSocket } from "ws";
import { openLink } from "../../dist/client/sockets/open-link.js";

const nothing = t.struct({});
const rules = { setup: () => ({}), spawn: () => ({}), move() {}, step() {} };
const game = defineGame({
  name: "still",
  tickRate: 30,
  seats: { min: 1, max: 1 },
  input: nothing,
  player: nothing,
  world: nothing,
  ...rules,
});

class Loopback extends RTCPeerConnection {
  constructor() {
    super({ iceServers: [], bindAddress: "127.0.0.1" });
  }
}

const server = await createServer({ game, port: 0 });
const link = await openLink({ url: server.url, transport: "datagrams", WebSocket, RTCPeerConnection: Loopback });
console.log(link.transport);

// A peer that never opens must be let go of too.
const socket = new WebSocket(server.url);
await once(socket, "open");
socket.send(JSON.stringify({ type: "enter", door: 2, datagrams: true }));
await once(socket, "message");
socket.send(JSON.stringify({ type: "offer", sdp: "m=application 9 nonsense" }));
socket.ping();
await once(socket, "pong");
await server.close();
