const { io } = require("socket.io-client");
const { probe } = require("tickproof/probe");
const { step, reaches } = require("./rules");

/** With this many inputs unanswered, the client waits for the server. */
const MAX_PENDING = 120;

/** Joins the game. The result's `diver` is predicted, and is null until the server has spoken. */
function join() {
  const socket = io();
  const game = { diver: null, chest: null, play };
  let pending = [];
  let seq = 0;
  let triedChest = 0;

  fetch("/api/best")
    .then((response) => response.json())
    .then((best) => console.log(`The richest diver has ${best.gold} gold.`))
    .catch(() => console.log("The best score is not available."));

  // Go back to the server's diver, and play the inputs that the server has yet to see.
  socket.on("state", ({ players, chest }) => {
    const me = players[socket.id];
    pending = pending.filter((input) => input.seq > me.ack);
    for (const input of pending) step(me.diver, input);
    game.diver = me.diver;
    game.chest = chest;
  });
  socket.on("disconnect", () => {
    game.diver = null;
    pending = [];
    triedChest = 0;
  });

  /** Call it once a tick, with `{ dx, dy, dash }`. */
  function play(keys) {
    if (!game.diver || pending.length >= MAX_PENDING) return;
    const input = probe.input({ seq: ++seq, ...keys });
    socket.emit("input", input);
    pending.push(input);
    step(game.diver, input);
    if (game.chest.id !== triedChest && reaches(game.diver, game.chest)) open(game.chest.id);
  }

  async function open(id) {
    triedChest = id;
    let prize;
    try {
      prize = await socket.emitWithAck("open", id);
    } catch {
      console.log("The connection was lost before the chest opened.");
      return;
    }
    // The bug: the client counts on getting a chest that it still sees.
    if (prize === null && !probe.settings.bug) console.log("Another diver was first.");
    else console.log(`You found ${prize.name}.`);
    probe.emit("tried", { prize: prize?.name ?? "nothing", gold: prize?.gold ?? 0 });
  }

  return game;
}

module.exports = { join };
