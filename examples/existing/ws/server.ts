import { probe } from "tickproof/probe";
import { type WebSocket, WebSocketServer } from "ws";
import { FIELD, type Input, type Point, type Runner, type Snapshot, step, TICK_MS, touches } from "./rules.js";

const TICKS_PER_SNAPSHOT = 3;
/** A backlog is worked off at this rate, so that sending faster does not let a runner jump. */
const MAX_INPUTS_PER_TICK = 4;
const MAX_QUEUED = 256;
const IDLE_MS = 10_000;

interface Player {
  runner: Runner;
  queue: Input[];
  ack: number;
  score: number;
  heardAtMs: number;
}

const anywhere = (): Point => ({ x: Math.random() * FIELD, y: Math.random() * FIELD });
const players = new Map<WebSocket, Player>();
let leader: WebSocket | undefined;
let coin = anywhere();
let ticks = 0;

new WebSocketServer({ port: Number(process.env.PORT ?? 8080) }).on("connection", (socket) => {
  const player: Player = {
    runner: { ...anywhere(), vx: 0, vy: 0 },
    queue: [],
    ack: 0,
    score: 0,
    heardAtMs: Date.now(),
  };
  players.set(socket, player);
  console.log(`A runner joined, which makes ${players.size}.`);
  socket.on("message", (data) => {
    player.heardAtMs = Date.now();
    if (player.queue.length < MAX_QUEUED) player.queue.push(JSON.parse(String(data)));
    if (probe.settings.variant === "short-queue" && player.queue.length > MAX_INPUTS_PER_TICK) player.queue.shift();
  });
  socket.on("error", (error) => console.log(error.message));
  socket.on("close", () => {
    players.delete(socket);
    console.log(`A runner left, which leaves ${players.size}.`);
    // The bug: a runner who has left stays the leader.
    if (leader === socket && !probe.settings.bug) leader = undefined;
  });
});

function topScore(): number {
  return leader === undefined ? 0 : (players.get(leader) as Player).score;
}

function move(socket: WebSocket, player: Player): void {
  for (const input of player.queue.splice(0, probe.settings.variant === "one-a-tick" ? 1 : MAX_INPUTS_PER_TICK)) {
    player.runner = step(player.runner, input);
    player.ack = input.seq;
    if (probe.settings.variant === "short-queue") probe.emit("step");
  }
  if (!touches(player.runner, coin)) return;
  coin = anywhere();
  player.score++;
  if (probe.settings.variant === "boost") player.runner = { ...player.runner, hasBoost: true };
  probe.emit("coin");
  if (player.score <= topScore()) return;
  leader = socket;
  probe.emit("new leader");
}

function snapshotFor(player: Player): Snapshot {
  const others = [...players.values()].filter((other) => other !== player).map(({ runner: { x, y } }) => ({ x, y }));
  const { runner } = player;
  const you = probe.settings.variant === "rounded" ? { ...runner, x: Math.round(runner.x) } : runner;
  return { you, ack: player.ack, others, coin, topScore: topScore() };
}

setInterval(() => {
  for (const [socket, player] of players) move(socket, player);
  if (++ticks % TICKS_PER_SNAPSHOT !== 0) return;
  for (const [socket, player] of players) {
    if (Date.now() - player.heardAtMs > IDLE_MS) socket.terminate();
    else socket.send(JSON.stringify(snapshotFor(player)));
  }
}, TICK_MS);
