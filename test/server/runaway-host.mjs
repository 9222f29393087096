// A host program with two rooms, one of which meets the trouble that the first argument names. It prints what happened.
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, defineGame, defineMetrics, t } from "tickproof";
import { createServer } from "tickproof/server";
import { WebSocket } from "ws";

const [where, how, recordingsDir, listens] = process.argv.slice(2);
let armed = false;

const TROUBLES = {
  loop() {
    while (armed); // trouble: loop
  },
  interval() {
    setInterval(() => {
      for (;;); // trouble: interval
    }, 1);
  },
  queued() {
    queueMicrotask(TROUBLES.queued); // trouble: queued
  },
  reject() {
    void (async () => {
      await sleep(1);
      throw new Error("the database is down"); // trouble: reject
    })();
  },
  text() {
    void Promise.reject("no stack"); // trouble: text
  },
  library() {
    void readFile(`${recordingsDir}/missing`); // trouble: library
  },
  timer() {
    setInterval(() => JSON.parse("{"), 1); // trouble: timer
  },
  microtask() {
    queueMicrotask(() => JSON.parse("{")); // trouble: microtask
  },
};

function at(place, result) {
  if (armed && place === where) {
    TROUBLES[how]();
    armed = false;
  }
  return result;
}

/** `visit` is told of each place as it runs, and whether that is in the doomed room. */
const gameWith = (visit) =>
  defineGame({
    name: "runaway",
    tickRate: 30,
    seats: { min: 1, max: 2 },
    settings: t.struct({ doomed: t.bool() }),
    input: t.struct({}),
    player: t.struct({ shoves: t.int(0, 9) }),
    world: t.struct({ doomed: t.bool() }),
    events: { stepped: t.struct({}) },
    visibility: { players: { when: (viewer) => visit("visibility", viewer.shoves > 0, true) } },
    setup: ({ settings }) => visit("setup", settings.doomed, { doomed: settings.doomed }),
    spawn: (_seat, { world }) => visit("spawn", world.doomed, { shoves: 0 }),
    leave: (_player, { world }) => visit("leave", world.doomed),
    move: (_player, _input, { world }) => visit("move", world.doomed),
    step({ world, players }, ctx) {
      visit("step", world.doomed);
      if (!world.doomed) return;
      ctx.emit("stepped", {});
      for (const player of players) player.shoves = ctx.tick % 10;
    },
  });

const game = gameWith((place, doomed, result) => (doomed ? at(place, result) : result));
const errors = [];
const server = await createServer({
  game,
  replayGame: gameWith((_place, doomed, result) => (doomed ? at("replay", result) : result)),
  port: 0,
  datagrams: false,
  allowSettings: true,
  recordingsDir,
  // Only a loop has to run into the limit.
  limits: ["loop", "interval", "queued"].includes(how) ? { ruleMs: 600 } : {},
  bots: { count: 1, bot: () => (view) => (view.state.world.doomed ? at("bot", {}) : {}) },
  metrics: defineMetrics(game, (m) => ({
    all: { watched: m.player.ticks.where(({ shoves }) => shoves > 0 && at("metric", true)).percentOfTime() },
  })),
  onEvent: () => at("hook"),
  onError: (error, { recordingFile }) => void errors.push({ stack: error.stack, recordingFile }),
});
if (listens) process.on("uncaughtException", (error) => void errors.push({ host: error.message }));

async function until(condition) {
  while (!condition()) await sleep(10);
}

const client = { game: gameWith((_place, _doomed, result) => result), url: server.url, WebSocket, create: true };
const enter = (doomed) => connect({ ...client, settings: { doomed }, controls: () => ({}), onStatus() {} });
const bystander = await enter(false);
await until(() => bystander.status === "playing");
armed = true;
enter(true).then(
  async (doomed) => {
    if (where !== "leave") return;
    await until(() => doomed.status === "playing");
    doomed.leave();
  },
  () => {},
);
await until(() => errors.length > 0);
const { received } = bystander.stats().snapshots;
await until(() => bystander.stats().snapshots.received > received + 5);
const rooms = server.rooms.map(({ code }) => (code === bystander.room ? "bystander" : "doomed"));
await server.close();
process.stdout.write(JSON.stringify({ errors, rooms }), () => process.exit(0));
