import { Client } from "../client.js";
import { TICK_MS } from "../rules.js";

const client = new Client(9208);

setInterval(() => {
  const { kart } = client;
  if (kart === undefined) return;
  const error = Math.atan2(kart.nextGate.y - kart.y, kart.nextGate.x - kart.x) - kart.heading;
  client.play(Math.sign(Math.sin(error)), Math.cos(error) > 0.5);
}, TICK_MS);
