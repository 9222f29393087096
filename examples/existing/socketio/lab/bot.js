const { join } = require("../client");
const { TICK_MS } = require("../rules");

const game = join();

setInterval(() => {
  const { diver, chest } = game;
  if (!diver) return;
  game.play({ dx: Math.sign(chest.x - diver.x), dy: Math.sign(chest.y - diver.y), dash: Math.random() < 0.3 });
}, TICK_MS);
