import { listRooms } from "tickproof";
import { describe, expect, it, onTestFinished } from "vitest";
import { enterRoom } from "../../src/client/peers/signalling/enter-room.js";
import { modelOf } from "../../src/game/model.js";
import { serve, until } from "../server/support.js";
import { RULES, signalling, walkers } from "./support.js";

const game = walkers();
const login = (username: string) => ({ urls: "turn:127.0.0.1:9", username, credential: "secret" });
const authenticate = ({ auth }) => auth === "key" && "Ada";
const never = () => new Promise(() => {});

/** A member of a room, which never connects to its peers. */
async function enter({ url }, options = {}) {
  const member = await enterRoom({ model: modelOf(game), url, RTCPeerConnection: class {}, ...options });
  onTestFinished(() => member.close());
  return member;
}

describe("authenticate", () => {
  it("turns a stranger away from every way in, with no ICE servers and no word of which rooms exist", async () => {
    const { ask, create } = await signalling({ authenticate, iceServers: [login("game")] });
    const { room, token, iceServers } = await create({ auth: "key", listed: true });
    expect(iceServers).toEqual([login("game")]);
    const request = { game: RULES, seats: 4, listed: true, spectator: false, room, token };
    for (const route of ["lobby", "create", "match", "join", "rejoin"]) {
      for (const changes of [{}, { auth: "wrong", room: "AAAAAA" }]) {
        const { headers, ...reply } = await ask(route, { ...request, ...changes });
        expect(reply).toEqual({ status: 403, reason: "auth", message: expect.any(String), retry: false });
      }
      expect((await ask(route, { ...request, auth: "key" })).status).toBe(200);
    }
  });

  it("covers a game server's peers, who pass their auth", async () => {
    const arrivals = [];
    const server = await serve({ game, authenticate: (arrival) => arrivals.push(arrival) && authenticate(arrival) });
    const { room, token } = await enter(server, { auth: "key", create: true, listed: true });
    await enter(server, { auth: async () => "key", room: room.toLowerCase(), spectator: true });
    await enter(server, { auth: "key", room, token });
    await enter(server, { auth: "key" });
    expect(await listRooms({ game, url: server.url, auth: "key" })).toMatchObject([{ room }]);
    expect(arrivals.slice(0, 2)).toMatchObject([
      { address: "127.0.0.1", room: undefined, create: true, request: { method: "POST" } },
      { room, create: false, spectator: false },
    ]);
    await expect(enter(server, { room })).rejects.toMatchObject({ reason: "auth", retry: false });
    await expect(listRooms({ game, url: server.url })).rejects.toMatchObject({ reason: "auth" });
  });

  it("is not asked past an address's limit", async () => {
    let asked = 0;
    const { create } = await signalling({ authenticate: () => void asked++, limits: { createsPerMin: 1 } });
    expect([(await create()).reason, (await create()).reason, asked]).toEqual(["auth", "limit", 1]);
  });

  it("leaves no room behind for a peer that hung up meanwhile", async () => {
    let answer;
    const slow = ({ auth }) => auth ?? new Promise((resolve) => (answer = resolve));
    const { hold, create } = await signalling({ authenticate: slow, limits: { rooms: 1 } });
    await (await hold("create", { game: RULES, seats: 4, listed: true })).hangUp();
    answer(true);
    expect((await create({ auth: true })).status).toBe(200);
  });
});

it("allowCreate: false lets no peer make a room, by asking or by quick match", async () => {
  const server = await serve({ game, allowCreate: false });
  await expect(enter(server, { create: true })).rejects.toMatchObject({ reason: "create", retry: false });
  await expect(enter(server)).rejects.toMatchObject({ reason: "full", retry: true });
  expect(await listRooms({ game, url: server.url })).toEqual([]);
});

describe("a function for iceServers", () => {
  it("is asked for each join, never for the lobby or a stranger, and its extra fields are dropped", async () => {
    let asked = 0;
    const iceServers = async ({ identity }) => [{ ...login(`${identity} ${++asked}`), account: "private" }];
    const { ask, create, join } = await signalling({ authenticate, iceServers });
    const host = await create({ auth: "key" });
    await join(host.room);
    await ask("lobby", { game: RULES, auth: "key" });
    const guest = await join(host.room, { auth: "key" });
    expect([host.iceServers, guest.iceServers]).toEqual([[login("Ada 1")], [login("Ada 2")]]);
  });

  it("is asked again when a guest reconnects, which goes on with what it has in an outage", async () => {
    let asked = 0;
    const used = [];
    const iceServers = () => (++asked === 4 ? JSON.parse("{") : [login(`user ${asked}`)]);
    const { server } = await signalling({ iceServers, onError() {} });
    class Unusable {
      constructor(configuration) {
        used.push(configuration.iceServers[0].username);
        throw new Error("This peer goes no further.");
      }
    }
    const { room } = await enter(server, { create: true });
    const guest = await enter(server, { room, RTCPeerConnection: Unusable });
    for (let finds = 0; finds < 3; finds++) await new Promise((done) => guest.find(false, done));
    expect(used).toEqual(["user 2", "user 3", "user 3"]);
  });
});

it.each([
  ["authenticate", () => JSON.parse("{"), "JSON"],
  ["authenticate", () => Promise.reject(new Error("down")), "down"],
  ["authenticate", never, "authenticate did not answer within 8 s."],
  ["iceServers", () => Promise.reject(new Error("down")), "down"],
  ["iceServers", never, "iceServers did not answer within 3 s."],
  ["iceServers", () => ({ iceServers: [] }), "What iceServers returned must be a list."],
  ["iceServers", () => [{ urls: "turns:127.0.0.1" }], "a username and a credential"],
])("an outage of %s is reported, makes no room, and may be tried again (%#)", async (option, fail, message) => {
  const errors = [];
  let isDown = true;
  const { clock, hold, create } = await signalling({
    [option]: () => (isDown ? fail() : []),
    onError: (error) => errors.push(error.message),
    limits: { rooms: 1 },
  });
  const { reply } = await hold("create", { game: RULES, seats: 4, listed: true });
  if (fail === never) clock.advance(8000);
  expect(await reply).toMatchObject({ status: 503, reason: "unavailable", retry: true });
  expect(await until(() => errors[0])).toContain(message);
  isDown = false;
  expect([(await create()).status, errors.length]).toEqual([200, 1]);
});
