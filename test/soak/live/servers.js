// The process that serves every game. It keeps books of what it saw, and answers its parent's requests.
import { modelOf } from "../../../dist/game/model.js";
import { FILL } from "../../../dist/game/state.js";
import { LOOPBACK_ADDRESS } from "../../../dist/lab/live/players.js";
import { startHost } from "../../../dist/server/host.js";
import { footprint, watch } from "./footprint.js";
import { fingerprint, GAMES, load } from "./games.js";

/** All clients come from one address, rooms are to close soon, and every correction is to be explained. */
const LIMITS = {
  connectionsPerAddress: 2000,
  connectsPerMin: 1e5,
  createsPerMin: 1e5,
  guessesPerMin: 1e5,
  spectatorsPerRoom: 200,
  emptyRoomMs: 5000,
  endedRoomMs: 3000,
  explainMsPerSec: 1000,
  explainSpanMs: 10_000,
};

const newBooks = () => ({ problems: [], over: [], ledgers: [], fingerprints: {}, ranInputs: 0 });
let books = newBooks();
/** Each connection's input queue, until its room has closed. */
const queues = new Map();

function onTick(name, game, tick, room) {
  for (const { connection } of room.driver.end.match.roster.members) {
    const queue = connection?.inputs?.queue;
    if (queue === undefined || queues.has(queue)) continue;
    const guest = [...room.guests].find((one) => one.connection === connection);
    queues.set(queue, { name, room, visit: guest?.identity ?? null });
    watch(guest ?? connection);
  }
  if (tick.number === 0) watch(room);
  const hash = fingerprint(game, tick.number, tick.state);
  if (hash !== undefined) books.fingerprints[`${room.code} ${tick.number}`] = hash;
  if (modelOf(game).hasPeers) return;
  for (let index = 0; index < tick.moveCount; index++) if (tick.moves[index].number !== FILL) books.ranInputs++;
}

function closeLedgers() {
  for (const [queue, { name, room, visit }] of queues) {
    if (room.phase !== "closed") continue;
    queues.delete(queue);
    books.ledgers.push({ name, visit, ...queue.ledger, queued: queue.depth });
  }
}

async function serve(name) {
  const instance = await load(name);
  const { game, bot, profiles, join, metrics } = await instance();
  const { settings, bots: count = 0 } = GAMES[name];
  const problem = (text) => books.problems.push(`${name}: ${text}`);
  return startHost(
    {
      game,
      replayGame: (await instance()).game,
      settings,
      metrics,
      bots: { count, bot, profiles, join },
      host: LOOPBACK_ADDRESS,
      port: 0,
      datagrams: { bindAddress: LOOPBACK_ADDRESS },
      limits: LIMITS,
      shareCauses: true,
      authenticate: ({ auth }) => auth,
      onEnd: (room) => books.over.push(room.code),
      onError: (error) => problem(`the server failed: ${error.stack}`),
      onDesync: (_, { explanation }) => problem(`a peer desynced: ${explanation}`),
      onCorrection: (_, { cause, explanation }) =>
        cause === "unexplained" && problem(`unexplained correction: ${explanation}`),
    },
    { rooms: { onTick: (tick, room) => onTick(name, game, tick, room) } },
  );
}

const hosts = {};
for (const name of Object.keys(GAMES)) hosts[name] = await serve(name);
setInterval(closeLedgers, 1000).unref();

const REQUESTS = {
  urls: () => Object.fromEntries(Object.entries(hosts).map(([name, host]) => [name, host.url])),
  footprint,
  closeRoom({ name, code }) {
    books.over.push(code);
    hosts[name].room(code)?.close();
  },
  /** Each series, summed over the servers. */
  async metrics() {
    const sums = {};
    for (const host of Object.values(hosts)) {
      for (const [, series, value] of (await host.metrics()).matchAll(/^tickproof_(\S+) (\S+)$/gm))
        sums[series] = (sums[series] ?? 0) + Number(value);
    }
    return sums;
  },
  takeBooks() {
    closeLedgers();
    const taken = books;
    books = newBooks();
    return taken;
  },
};

process.on("message", async ({ id, request, details }) =>
  process.send({ id, answer: await REQUESTS[request](details) }),
);
// Nothing else may keep the process alive.
process.on("disconnect", () => Promise.all(Object.values(hosts).map((host) => host.close())));
process.send({ id: 0 });
