// The process that serves every game. It keeps books of what it saw, and answers its parent's requests.
import { modelOf } from "../../../dist/game/model.js";
import { FILL } from "../../../dist/game/state.js";
import { LOOPBACK_ADDRESS } from "../../../dist/lab/live/players.js";
import { startHost } from "../../../dist/server/host.js";
import { footprint, watch } from "./footprint.js";
import { fingerprint, GAMES, hasRematch, load, nameOf } from "./games.js";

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

/** How many ticks lie between two of the server's notes, and after how many it blows the whistle on some matches. */
const NOTE_TICKS = 30;
const WHISTLE_TICKS = 600;

/** `over` has the codes of rooms that play no more, and `ended` has each match that did, as "code match". */
const newBooks = () => ({ problems: [], over: [], ended: [], ledgers: [], fingerprints: {}, ranInputs: 0, counts: {} });
let books = newBooks();
const count = (name) => Object.assign(books.counts, { [name]: (books.counts[name] ?? 0) + 1 });
/** Each connection's input queue, until its match is over. */
const queues = new Map();
/** For each room, the notes of its match that were sent and that `step` has had. */
const notes = new WeakMap();
/** For each room, the ids of the people who have joined and not left. */
const present = new WeakMap();

/** Sends a running match its commands. Each must have come back as an event before the next is due. */
function command(name, tick, room) {
  if (tick.number === 0) notes.set(room, { sent: 0, run: 0 });
  if (tick.number % NOTE_TICKS !== NOTE_TICKS - 1 || tick.ended) return;
  const tally = notes.get(room);
  if (tally.run !== tally.sent) books.problems.push(`${name}: ${room.code} ran ${tally.run} of ${tally.sent} notes.`);
  room.send("note", { number: ++tally.sent });
  if (tick.number >= WHISTLE_TICKS && room.code.charCodeAt(1) % 2 === 0) room.send("whistle", {});
}

/** The hooks of a room's life, which check what they are told against what they were told before. */
function roomHooks(name, game, problem) {
  return {
    identityKey: String,
    joinAs: async (visit, asked) => (game.join && "name" in asked ? { ...asked, name: nameOf(visit) } : asked),
    onJoin(room, { id, identity }) {
      const people = present.get(room) ?? present.set(room, new Set()).get(room);
      if (people.has(id)) problem(`person ${id} joined ${room.code} twice`);
      people.add(id);
      if (room.players.filter((each) => each.identity === identity).length > 1)
        problem(`visit ${identity} has two seats in ${room.code}`);
      count("onJoin calls");
    },
    onLeave(room, { id }) {
      if (!present.get(room)?.delete(id)) problem(`person ${id} left ${room.code} without having joined`);
      count("onLeave calls");
    },
    onEvent(room, { name, data }) {
      if (name !== "noted") return;
      if (data.number !== ++notes.get(room).run) problem(`${room.code} ran note ${data.number} out of turn`);
      count("server commands run");
    },
    onEnd(room) {
      books.ended.push(`${room.code} ${room.match}`);
      if (GAMES[name].lobby) count("matches that began in a lobby");
      if (room.phase === "closed" || !hasRematch(room.code, room.match)) return books.over.push(room.code);
      room.rematch();
      count(`rematches: ${GAMES[name].mode}`);
    },
  };
}

function onTick(name, game, tick, room) {
  for (const { connection } of room.driver.end.match.roster.members) {
    const queue = connection?.inputs?.queue;
    if (queue === undefined || queues.has(queue)) continue;
    const guest = [...room.guests].find((one) => one.connection === connection);
    queues.set(queue, { name, room, match: room.match, visit: guest?.identity ?? null });
    watch(guest ?? connection);
  }
  if (tick.number === 0) for (const object of [room, room.driver]) watch(object);
  command(name, tick, room);
  const hash = fingerprint(game, tick.number, tick.state);
  if (hash !== undefined) books.fingerprints[`${room.code} ${room.match} ${tick.number}`] = hash;
  if (modelOf(game).hasPeers) return;
  for (let index = 0; index < tick.moveCount; index++) if (tick.moves[index].number !== FILL) books.ranInputs++;
}

function closeLedgers() {
  for (const [queue, { name, room, match, visit }] of queues) {
    if (room.phase !== "closed" && room.match === match) continue;
    queues.delete(queue);
    books.ledgers.push({ name, visit, ...queue.ledger, queued: queue.depth });
  }
}

async function serve(name) {
  const instance = await load(name);
  const { game, bot, profiles, join, metrics } = await instance();
  const { settings, bots: count = 0, lobby } = GAMES[name];
  const problem = (text) => books.problems.push(`${name}: ${text}`);
  return startHost(
    {
      game,
      replayGame: (await instance()).game,
      settings,
      lobby,
      metrics,
      bots: { count, bot, profiles, join },
      host: LOOPBACK_ADDRESS,
      port: 0,
      datagrams: { bindAddress: LOOPBACK_ADDRESS },
      limits: LIMITS,
      shareCauses: true,
      authenticate: ({ auth }) => auth,
      ...roomHooks(name, game, problem),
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
  kick({ name, code, visit, reason }) {
    const room = hosts[name].room(code);
    const isIt = ({ identity }) => identity === visit;
    const person = room?.people.find(isIt);
    if (person !== undefined) room.kick(person, reason);
    if (room?.people.some(isIt)) books.problems.push(`${name}: visit ${visit} is still in ${code} after its kick.`);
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
