// Divers race to open a chest. The server and the clients share this file.

const TICK_MS = 1000 / 60;
const SEA = 300;
const REACH = 24;
const SPEED = 2;
const DASH_SPEED = 4;
const FULL_BREATH = 60;

function newDiver(x, y) {
  return { x, y, breath: FULL_BREATH };
}

/** Moves a diver by one tick, in place. An input is `{ seq, dx, dy, dash }`, where `dx` and `dy` are -1, 0 or 1. */
function step(diver, input) {
  const dashes = input.dash && diver.breath >= 3;
  diver.breath = dashes ? diver.breath - 3 : Math.min(FULL_BREATH, diver.breath + 1);
  const speed = dashes ? DASH_SPEED : SPEED;
  diver.x = Math.max(0, Math.min(SEA, diver.x + Math.sign(input.dx) * speed));
  diver.y = Math.max(0, Math.min(SEA, diver.y + Math.sign(input.dy) * speed));
}

function reaches(diver, chest) {
  return Math.abs(diver.x - chest.x) < REACH && Math.abs(diver.y - chest.y) < REACH;
}

module.exports = { TICK_MS, SEA, newDiver, step, reaches };
