// The duel, played by its bots, on a server that explains its corrections or on one that never hears of them.
import { fileURLToPath } from "node:url";
import { WebSocket } from "ws";
import { connectClient } from "../../dist/client/connect.js";
import { modelOf } from "../../dist/game/model.js";
import { BotPlayer } from "../../dist/netcode/bot-player.js";
import { loadProject } from "../../dist/project/load.js";
import { startHost } from "../../dist/server/host.js";
import { total } from "./prometheus.js";
import { ONE_ADDRESS } from "./tickproof.js";

const { config } = await loadProject(fileURLToPath(new URL("../../examples/duel", import.meta.url)));
const { game } = config;
export const seats = 2;

export async function serve(explanations) {
  const options = { game, port: 0, settings: { scoreLimit: 99 }, limits: ONE_ADDRESS };
  const server = await startHost(options, { neverExplains: explanations === "off" });
  const read = async () => {
    const text = await server.metrics();
    return { explained: total(text, "corrections"), skipped: total(text, "skipped_corrections") };
  };
  return { url: server.url, read };
}

let room;

export async function join(url, index) {
  const bot = new BotPlayer(config, modelOf(game), index % seats, index);
  const where = index % seats === 0 ? { create: true } : { room };
  const client = await connectClient(
    { game, url, WebSocket, transport: "websocket", join: bot.join(), ...where },
    { input: (end) => bot.input(end), listener: { event: (event) => bot.hear(event) } },
  );
  room = client.room;
  return () => ({ status: client.status, patches: client.stats().snapshots.received });
}
