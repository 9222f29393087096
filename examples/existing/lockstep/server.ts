// The signalling server. It sees no input: it only introduces the browsers, and starts a round when the players change.
import { type WebSocket, WebSocketServer } from "ws";
import type { FromServer, ToServer } from "./signals.js";

const PING_MS = 5000;

let players: WebSocket[] = [];
let round = 0;
const silent = new Set<WebSocket>();

function send(socket: WebSocket | undefined, message: FromServer): void {
  socket?.send(JSON.stringify(message));
}

function startRound(next: WebSocket[]): void {
  players = next;
  round++;
  console.log(`Round ${round} has ${players.length} players.`);
  for (const [you, socket] of players.entries()) send(socket, { type: "round", round, players: players.length, you });
}

new WebSocketServer({ port: Number(process.env.PORT ?? 8090) }).on("connection", (socket) => {
  socket.on("message", (data) => {
    const message: ToServer = JSON.parse(String(data));
    if (message.round !== round) return;
    if (message.type === "stalled") startRound(players);
    else send(players[message.peer], { ...message, peer: players.indexOf(socket) });
  });
  socket.on("pong", () => silent.delete(socket));
  socket.on("error", (error) => console.log(error.message));
  socket.on("close", () => {
    silent.delete(socket);
    startRound(players.filter((player) => player !== socket));
  });
  startRound([...players, socket]);
});

setInterval(() => {
  for (const socket of players) {
    if (silent.has(socket)) socket.terminate();
    else socket.ping();
    silent.add(socket);
  }
}, PING_MS);
