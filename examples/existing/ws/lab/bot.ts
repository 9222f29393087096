import { Client } from "../client.js";
import { TICK_MS } from "../rules.js";

const client = new Client("ws://localhost:8080");

setInterval(() => {
  const { runner, snapshot } = client;
  if (runner && snapshot) client.play(Math.sign(snapshot.coin.x - runner.x), Math.sign(snapshot.coin.y - runner.y));
}, TICK_MS);
