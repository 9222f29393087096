const { createServer } = require("node:http");
const express = require("express");
const { Server } = require("socket.io");
const { probe } = require("tickproof/probe");
const { TICK_MS, SEA, newDiver, step, reaches } = require("./rules");

const TICKS_PER_SNAPSHOT = 3;
const PRIZES = [
  { name: "a pearl", gold: 5 },
  { name: "a goblet", gold: 20 },
];

const somewhere = () => Math.floor(Math.random() * SEA);
const newChest = (id) => ({ id, x: somewhere(), y: somewhere() });
const players = {};
let chest = newChest(1);
let ticks = 0;

const app = express();
app.get("/api/best", (_request, response) => {
  response.json({ gold: Math.max(0, ...Object.values(players).map((player) => player.gold)) });
});
const server = createServer(app);
const io = new Server(server, { serveClient: false, pingInterval: 5000, pingTimeout: 5000 });

io.on("connection", (socket) => {
  const player = { diver: newDiver(somewhere(), somewhere()), ack: 0, gold: 0 };
  players[socket.id] = player;
  socket.on("input", (input) => {
    step(player.diver, input);
    player.ack = input.seq;
  });
  // The answer is the prize, or null if another diver was first.
  socket.on("open", (id, answer) => {
    if (id !== chest.id || !reaches(player.diver, chest)) {
      probe.emit("too late");
      answer(null);
      return;
    }
    const prize = PRIZES[id % PRIZES.length];
    player.gold += prize.gold;
    chest = newChest(id + 1);
    probe.emit("opened");
    answer(prize);
  });
  socket.on("disconnect", () => delete players[socket.id]);
});

setInterval(() => {
  if (++ticks % TICKS_PER_SNAPSHOT === 0) io.emit("state", { players, chest });
}, TICK_MS);

server.listen(process.env.PORT || 3000);
