import { defineGame, t } from "tickproof";
import { onTestFinished, vi } from "vitest";
import { WebSocket } from "ws";
import { ClientDriver } from "../../src/client/driver.js";
import { openLink, RefusedError } from "../../src/client/sockets/open-link.js";
import { modelOf } from "../../src/game/model.js";
import { createRandom } from "../../src/math/random.js";
import { followAny } from "../../src/netcode/follow-any.js";
import { startHost } from "../../src/server/host.js";
import { ADMISSION_VERSION, DEFAULT_PATH } from "../../src/transport/admission.js";
import { systemClock } from "../../src/transport/system-clock.js";
import { MemoryNetwork } from "./memory-network.js";

/** Players walk round a ring. Commands make `step` shove the sender, overflow a field, end the match or throw. */
export function walkers(overrides = {}) {
  return defineGame({
    name: "walkers",
    tickRate: 60,
    seats: { min: 1, max: 2 },
    settings: t.struct({ stride: t.int(1, 5), laps: t.int(1, 9) }),
    defaultSettings: { stride: 1, laps: 1 },
    input: t.struct({ dx: t.int(0, 2) }),
    player: t.struct({ x: t.int(0, 9999), shoves: t.int(0, 100) }),
    world: t.struct({ level: t.int(0, 3) }),
    commands: { shove: t.struct({}), overflow: t.struct({}), win: t.struct({}), crash: t.struct({}) },
    events: { shoved: t.struct({ who: t.seat() }) },
    outcome: t.struct({ winner: t.seat() }),
    setup: () => ({ level: 0 }),
    spawn: () => ({ x: 0, shoves: 0 }),
    move(player, input, _state, ctx) {
      player.x = (player.x + input.dx * ctx.settings.stride) % 10_000;
    },
    step({ world, players }, ctx) {
      for (const { name, seat } of ctx.commands) {
        if (name === "crash") throw new Error("a secret of the server");
        if (name === "win") ctx.end({ winner: seat });
        if (name === "overflow") world.level = 99;
        if (name !== "shove") continue;
        players.find((player) => player.seat === seat).shoves++;
        ctx.emit("shoved", { who: seat });
      }
    },
    ...overrides,
  });
}

export const game = walkers();

/** Real sockets and real time. The limit only ends a test that hangs. */
const LOOPBACK = {
  clock: systemClock,
  WebSocket,
  until: (condition) => vi.waitUntil(condition, { timeout: 30_000, interval: 10 }),
};
/** The network of the running test, which all the helpers here use. */
let network = LOOPBACK;

/** Moves the running test to virtual time and sockets in memory, and returns that network. */
export function inMemory() {
  if (network === LOOPBACK) {
    network = new MemoryNetwork();
    onTestFinished(() => {
      network = LOOPBACK;
    });
  }
  return network;
}

export const now = () => network.clock.now();
export const sleep = (durationMs) => new Promise((resolve) => network.clock.timer(resolve).at(now() + durationMs));

/** Lets time pass until `condition` is truthy, and returns it. */
export const until = (condition) => network.until(condition);

/** Lets time pass until a promise has settled, and returns its result. */
export async function settled(promise) {
  let isSettled = false;
  Promise.allSettled([promise]).then(() => (isSettled = true));
  await until(() => isSettled);
  return promise;
}

/** A server on virtual time that opens no port, closed when the test ends. */
export async function serveInMemory(options = {}, internals = {}) {
  const { http, origin } = inMemory().addServer();
  const server = await startHost({ game, server: http, ...options }, { ...internals, clock: network.clock });
  onTestFinished(() => settled(server.close()));
  return Object.defineProperty(server, "url", { value: origin + DEFAULT_PATH });
}

/** A server on a free loopback port, closed when the test ends. */
export async function serve(options = {}, internals = {}) {
  const server = await startHost({ game, ...(!options.server && { port: 0 }), ...options }, internals);
  onTestFinished(() => server.close());
  return server;
}

/** The value of one series, such as `refusals_total{reason="auth"}`, or 0. */
export async function metric(server, series) {
  const line = (await server.metrics()).split("\n").find((text) => text.startsWith(`tickproof_${series} `));
  return Number(line?.split(" ").at(-1) ?? 0);
}

/** A link, closed when the test ends. */
export async function open(server, options = {}) {
  const link = await openLink({ url: server.url, WebSocket: network.WebSocket, ...options });
  onTestFinished(() => link.close());
  return link;
}

/** A WebSocket constructor that sends these headers. */
export function withHeaders(headers) {
  return class extends network.WebSocket {
    constructor(url) {
      super(url, { headers });
    }
  };
}

let seed = 0;

/** A real client that walks. `tamper` may change each of its links. */
export function player(server, { game: own = game, input = () => ({ dx: 1 }), token, tamper, ...options } = {}) {
  const { url } = server;
  const { clock, WebSocket } = network;
  const model = modelOf(own);
  const client = { room: options.room, links: [], events: [], causes: [], corrections: 0 };
  client.driver = new ClientDriver({
    model,
    clock,
    random: createRandom(++seed),
    follow: followAny,
    join: model.resolveJoin(undefined),
    token,
    spectator: options.spectator,
    input,
    dial(opened) {
      const again = client.room !== undefined && { room: client.room, create: false };
      openLink({ url, WebSocket, ...options, ...again }).then(
        (link) => {
          client.room = link.room;
          client.link = link;
          client.links.push(link);
          opened(tamper?.(link) ?? link);
        },
        (error) => {
          if (error instanceof RefusedError && !error.retry) client.refusal = error;
          else opened(null);
        },
      );
    },
    listener: {
      refused: (refusal) => Object.assign(client, { refusal }),
      ended: (outcome) => Object.assign(client, { ended: { outcome } }),
      event: (event) => client.events.push(event),
      explained: (cause) => client.causes.push(cause),
      corrected: () => client.corrections++,
    },
    onError(error) {
      throw error;
    },
  });
  client.end = client.driver.end;
  onTestFinished(() => client.driver.stop());
  return client;
}

/** A client, once it has a snapshot. */
export async function joined(server, options) {
  const client = player(server, options);
  await until(() => client.end.tick >= 0 || client.refusal);
  if (client.refusal) throw new Error(`Refused: ${client.refusal.message}`);
  return client;
}

/** The refusal that a client gets. */
export function refusalOf(server, options) {
  const client = player(server, options);
  return until(() => client.refusal);
}

/** Waits until the server has applied more of this client's inputs. */
export async function walksOn(client) {
  const x = () => client.end.state.players.find(({ seat }) => seat === client.end.welcome.seat)?.x ?? 0;
  const from = x();
  await until(() => x() > from + 5);
}

/** A bare socket, and the control messages that it has heard. With `enter`, once it has been admitted. */
export async function bare(server, enter, options = {}) {
  const socket = new network.WebSocket(server.url.replace("http", "ws"), options);
  const peer = { socket, heard: [], closeCode: undefined };
  socket.on("message", (data, isBinary) => isBinary || peer.heard.push(JSON.parse(data)));
  socket.on("close", (closeCode) => Object.assign(peer, { closeCode }));
  socket.on("error", () => {});
  onTestFinished(() => socket.terminate());
  await until(() => socket.readyState !== socket.CONNECTING);
  if (enter === undefined) return peer;
  socket.send(JSON.stringify({ type: "enter", door: ADMISSION_VERSION, ...enter }));
  await until(() => peer.heard.length > 0);
  return peer;
}
