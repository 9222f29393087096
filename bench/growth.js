// How a live room's time and memory grow with its players and with the length of its match, on virtual time.
import { setImmediate as nextTurn } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { loadProject } from "../dist/project/load.js";
import { VirtualRoom } from "./growth/virtual-room.js";
import { interleaved, median, RUNS, summary } from "./measure.js";
import { worldGame } from "./server/game.js";
import { total } from "./server/prometheus.js";

const MINUTE_MS = 60_000;
const FEW = 4;
const MANY = 10 * FEW;
const TURNOVER_MS = 20_000;

/** What is reachable, with the bytes of buffers. Those are freed a turn after their collection. */
async function heapMb() {
  for (let pass = 0; pass < 2; pass++) {
    globalThis.gc();
    await nextTurn();
  }
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 2 ** 20;
}

/** Plays until the recorder is full, and returns the last minute's cost. The clients then go, and their seats are held. */
function play(stage, players) {
  const clients = Array.from({ length: players }, () => stage.join());
  stage.clock.advance(10_000);
  stage.serverMs = stage.sentBytes = 0;
  stage.clock.advance(MINUTE_MS);
  if (stage.room.players.filter(({ connected }) => connected).length !== players) throw new Error("A player is gone.");
  const cost = { ms: stage.serverMs, bytes: stage.sentBytes };
  for (const client of clients) client.stop();
  stage.clock.advance(100);
  stage.forgetTimers();
  return cost;
}

/** The server's time and bytes for a minute of play, and the memory that its room holds. */
async function costOfRoom(game, players) {
  const stage = new VirtualRoom({ game });
  const emptyMb = await heapMb();
  const cost = play(stage, players);
  const mb = (await heapMb()) - emptyMb;
  stage.room.close();
  return { ...cost, mb };
}

/** An hour of the duel. Every 20 s one of four players leaves or vanishes, one is new, and one reconnects. */
async function hour() {
  const { config } = await loadProject(fileURLToPath(new URL("../examples/duel", import.meta.url)));
  const stage = new VirtualRoom(config, { scoreLimit: 99 });
  const clients = Array.from({ length: FEW }, () => stage.join());
  const tenths = [];
  for (let turn = 1; turn * TURNOVER_MS <= 66 * MINUTE_MS; turn++) {
    stage.clock.advance(TURNOVER_MS);
    clients.shift().stop(turn % 2 === 0);
    clients[0].reconnect();
    clients.push(stage.join());
    if ((turn * TURNOVER_MS) % (6 * MINUTE_MS) !== 0) continue;
    const explained = total(await stage.scrape(), "corrections");
    tenths.push({ ms: stage.serverMs, mb: await heapMb(), explained });
  }
  if (stage.room.phase !== "playing" || !(tenths[10].explained > tenths[9].explained))
    throw new Error("The room did not play and explain to the end, so the figures mean nothing.");
  stage.room.close();
  return tenths;
}

export async function measure() {
  // The first six minutes warm the compiler up, and are left out.
  const tenths = await hour();
  const since = (index) => tenths[index].ms - tenths[0].ms;
  const heaps = tenths.slice(1).map(({ mb }) => mb);
  const [early, late] = [median(heaps.slice(0, 5)), median(heaps.slice(5))];

  const game = worldGame({ seats: MANY });
  await costOfRoom(game, FEW);
  const { few, many } = await interleaved(
    { few: () => costOfRoom(game, FEW), many: () => costOfRoom(game, MANY) },
    Math.min(RUNS, 3),
  );
  const growth = (key) => summary(many.map((run, index) => run[key] / few[index][key]));
  const ratio = (name, figures) => ({ name, unit: "times", ...figures });
  const comparison = `A room of ${MANY} players against one of ${FEW}, with 100 entities`;
  return [
    ratio(`${comparison}: bytes sent`, growth("bytes")),
    ratio("The same: the server's time", growth("ms")),
    ratio("The same: the room's memory", growth("mb")),
    { name: `The memory of that room of ${FEW}`, unit: "MB", ...summary(few.map(({ mb }) => mb)) },
    ratio("An hour of a live duel against six minutes: the server's time", { ours: since(10) / since(1) }),
    { name: "The process's heap during that hour", unit: "MB", ...summary(heaps) },
    ratio("The heap in the second half hour against the first", { ours: late / early }),
  ];
}
