import { check } from "tickproof/lab";
import { writeProject } from "../support/project.js";

/** Sources that take the place of the correct game's. */
export interface DuelParts {
  rules?: string;
  /** The server's code for an input that has come, for one player's tick, and for what a snapshot says of `player`. */
  receive?: string;
  tick?: string;
  shown?: string;
  /** Whether the client takes a snapshot, how it writes its message, and how it steps. */
  accepts?: string;
  message?: string;
  call?: string;
  step?: string;
  config?: string;
}

export const RULES = `export function advance(fighter, input) {
  fighter.x += input.dx * 0.37;
  if (input.attack) fighter.action = fighter.massiveReady ? "massive" : "slash";
  if (input.attack) fighter.massiveReady = false;
}
export const create = () => ({ x: 0, action: "idle", massiveReady: false });`;

/** A game with prediction on bare UDP, with nothing installed. The server emits an event for each step that it takes. */
export function duelGame(parts: DuelParts = {}): Record<string, string> {
  const {
    rules = RULES,
    call = "rules.advance(fighter, input)",
    receive = "if (input.seq > player.newest) { player.newest = input.seq; player.queue.push(input); }",
    tick = "for (const input of player.queue.splice(0, 3)) apply(player, input);",
    shown = "player.fighter",
    accepts = "snapshot.tick > newestTick",
    message = "pending.slice(-8)",
    step = 'export: "advance"',
    config = "",
  } = parts;
  const stepped = `function stepped(fighter, input) { const result = ${call}; return result ?? fighter; }`;
  return {
    "tickproof.config.ts": `export default {
  existing: {
    name: "duel", seats: { min: 2, max: 4 }, server: { entry: "server.mjs" }, client: { entry: "bot.mjs", platform: "node" },
    step: { module: "rules.mjs", ${step} },
  },
  networks: {
    rough: { rttMs: 120, jitterMs: 60, lossPct: 10, reorder: true, duplicatePct: 5 },
    slow: { rttMs: 120 },
  },
  ${config}
};`,
    "rules.mjs": rules,
    "server.mjs": `import dgram from "node:dgram";
import { probe } from "tickproof/probe";
import * as rules from "./rules.mjs";
${stepped}
const socket = dgram.createSocket("udp4");
const players = new Map();
let ticks = 0;
function apply(player, input) {
  player.fighter = stepped(player.fighter, input);
  player.ack = input.seq ?? player.ack;
  probe.emit("stepped");
}
socket.on("message", (data, from) => {
  if (!players.has(from.address)) players.set(from.address, { from, fighter: rules.create(), queue: [], ack: 0, newest: 0 });
  const player = players.get(from.address);
  for (const input of JSON.parse(data)) { ${receive} }
});
setInterval(() => {
  ticks++;
  for (const player of players.values()) {
    ${tick}
    if (ticks % 2 === 0) socket.send(JSON.stringify({ tick: ticks, ack: player.ack, fighter: ${shown} }), player.from.port, player.from.address);
  }
}, 20);
socket.bind(9000);`,
    "bot.mjs": `import dgram from "node:dgram";
import { probe } from "tickproof/probe";
import * as rules from "./rules.mjs";
${stepped}
const socket = dgram.createSocket("udp4");
let fighter = rules.create(), pending = [], seq = 0, newestTick = 0;
socket.on("message", (data) => {
  const snapshot = JSON.parse(data);
  if (!(${accepts})) return;
  newestTick = snapshot.tick;
  pending = pending.filter((input) => input.seq > snapshot.ack);
  fighter = rules.restore?.(snapshot.fighter) ?? snapshot.fighter;
  for (const input of pending) fighter = stepped(fighter, input);
});
setInterval(() => {
  const input = probe.input({ seq: ++seq, dx: 1 + Math.floor(seq / 7) % 3, attack: seq % 8 === 0 });
  pending.push(input);
  socket.send(JSON.stringify(${message}), 9000, "localhost");
  fighter = stepped(fighter, input);
}, 20);`,
  };
}

export function checkDuel(parts: DuelParts | Record<string, string> = {}, options: object = {}) {
  const defaults = { network: "rough", matches: 1, seconds: 6, workers: 1, shrinkSec: 0 };
  return check({ project: writeProject("bot.mjs" in parts ? parts : duelGame(parts)), ...defaults, ...options });
}
