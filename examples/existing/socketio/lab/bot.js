const { probe } = require("tickproof/probe");
const { join } = require("../client");
const { TICK_MS } = require("../rules");

/** In what share of its ticks each kind of diver dashes. */
const DASH_CHANCE = { calm: 0.05, eager: 0.3 };

const game = join();

setInterval(() => {
  const { diver, chest } = game;
  if (!diver) return;
  const dash = Math.random() < DASH_CHANCE[probe.profile];
  game.play({ dx: Math.sign(chest.x - diver.x), dy: Math.sign(chest.y - diver.y), dash });
  probe.sample(diver);
}, TICK_MS);
