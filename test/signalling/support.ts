import { once } from "node:events";
import { Agent, createServer, request } from "node:http";
import { setImmediate as nextTurn } from "node:timers/promises";
import { defineGame, t, VirtualClock } from "tickproof";
import { onTestFinished } from "vitest";
import { startSignalServer } from "../../src/server/signalling/standalone.js";

/** What the server knows of a game. */
export const RULES = { name: "walkers", version: "1", schemaHash: 7, netcodeHash: 9 };
export const OFFER = { type: "offer", call: 1, sdp: "v=0", candidates: [{ candidate: "candidate:1", mid: "0" }] };
export const ANSWER = { ...OFFER, type: "answer", sharesCauses: true };

/** A game for up to eight, who walk. */
export function walkers(changes = {}) {
  return defineGame({
    name: "walkers",
    tickRate: 20,
    seats: { min: 1, max: 8 },
    netcode: { mode: "lockstep" },
    input: t.struct({ go: t.bool() }),
    player: t.struct({ x: t.int(0, 999) }),
    world: t.struct({}),
    setup: () => ({}),
    spawn: () => ({ x: 0 }),
    move(player, { go }) {
      if (go) player.x = (player.x + 1) % 1000;
    },
    step() {},
    ...changes,
  });
}

/** A signalling server on loopback, whose time only moves when the test says so. */
export async function signalling(options = {}) {
  const clock = new VirtualClock();
  const http = createServer((_, response) => response.writeHead(404).end("not signalling"));
  await once(http.listen(0, "127.0.0.1"), "listening");
  const server = await startSignalServer({ server: http, ...options }, clock);
  const agent = new Agent({ keepAlive: true });
  onTestFinished(async () => {
    await server.close();
    agent.destroy();
    http.close().closeAllConnections();
  });
  let arrived;
  const emit = http.emit;
  http.emit = function (event, incoming, response) {
    const result = emit.call(this, event, incoming, response);
    if (event === "request") incoming.on("end", () => arrived?.(response));
    return result;
  };

  const send = (route: string, body: unknown, init = {}) => {
    const outgoing = request(`${server.url}/signal/v1/${route}`, { method: "POST", agent, ...init });
    outgoing.end(typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body));
    const reply = once(outgoing, "response").then(async ([response]) => {
      const text = Buffer.concat(await response.toArray()).toString();
      return { status: response.statusCode, headers: response.headers, ...(text && JSON.parse(text)) };
    });
    return { outgoing, reply };
  };
  const ask = (route: string, body: unknown, init = {}) => send(route, body, init).reply;

  /** Makes a request, and resolves once the server has read it. */
  const hold = async (route: string, body: unknown) => {
    const { outgoing, reply } = send(route, body);
    reply.catch(() => {});
    const response = await new Promise((resolve) => {
      arrived = resolve;
    });
    const hangUp = async () => {
      outgoing.destroy();
      await once(response, "close");
      await nextTurn();
    };
    return { reply, hangUp, isHeld: () => !response.writableEnded };
  };

  const create = (fields = {}, init = {}) => ask("create", { game: RULES, seats: 4, listed: false, ...fields }, init);
  const join = (room: string, fields = {}, init = {}) =>
    ask("join", { game: RULES, room, spectator: false, ...fields }, init);
  const describe = ({ hostToken }, players: number, guests = [], isOpen = true) =>
    ask("host/describe", { hostToken, players, isOpen, guests: guests.map(({ identity }) => identity) });
  const poll = ({ hostToken }, after = 0) => hold("host/poll", { hostToken, after });
  const find = ({ token }, canHost: boolean) => hold("guest/find", { token, canHost });
  const found = async (member, canHost: boolean) => (await find(member, canHost)).reply;
  return { clock, server, http, ask, hold, create, join, describe, poll, find, found };
}
