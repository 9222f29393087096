import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { matchMaker, Room, ServerError } from "@colyseus/core";
import { Client } from "@colyseus/sdk";
import { RTCPeerConnection } from "node-datachannel/polyfill";
import { t } from "tickproof";
import { gameRoom } from "tickproof/colyseus";
import { connect } from "tickproof/colyseus/client";
import { expect, onTestFinished, test } from "vitest";
import { walkers } from "../server/support.js";
import { freePort } from "../support/redis.js";
import { eventually, host, playing, reasonOf, roomOf, server, url, useServer } from "./support.js";

useServer();

const startsAtJoin = { join: t.struct({ x: t.int(0, 999) }), spawn: (_, __, ctx) => ({ x: ctx.join.x, shoves: 0 }) };

test.each(["server", "lockstep", "rollback"])("a %s game plays to its outcome, and its room goes", async (mode) => {
  const outcomes = [];
  const onEnd = (_, outcome) => outcomes.push(outcome);
  const enter = host({ game: walkers({ netcode: { mode }, ...startsAtJoin }), onEnd, limits: { endedRoomMs: 300 } });
  const [a, b] = [await enter({ join: { x: 900 } }), await enter()];
  await eventually(() => b.view()?.state.players[0]?.x).toBeGreaterThan(905);
  await playing(b);
  b.send("win", {});
  await eventually(() => [a.outcome, b.outcome, outcomes]).toEqual([{ winner: 1 }, { winner: 1 }, [{ winner: 1 }]]);
  await eventually(() => roomOf(a)).toBeUndefined();
  expect([a.status, b.status]).toEqual(["ended", "ended"]);
});

test("a full room is locked, a goodbye frees a seat, and an empty room goes", async () => {
  const codes = [];
  const enter = host(
    {},
    class extends Room {
      onLeave(_, code) {
        codes.push(code);
      }
    },
  );
  const [a, b, c] = [await enter(), await enter(), await enter()];
  expect([b.room === a.room, c.room === a.room, roomOf(a).locked]).toEqual([true, false, true]);
  expect(await reasonOf(enter({ room: a.room }))).toBe("full");
  b.leave();
  await eventually(() => [roomOf(a).locked, roomOf(a).match.players.length]).toEqual([false, 1]);
  expect(codes).toEqual([4000]);
  c.leave();
  await eventually(() => roomOf(c)).toBeUndefined();
});

test("a seat is held for the grace period at both levels, and a token takes it over", async () => {
  const enter = host({ game: walkers({ netcode: { graceMs: 600 } }) });
  const [a, b] = [await enter(), await enter()];
  const heir = await enter({ room: b.room, token: b.token });
  await eventually(() => b.seen.error?.reason).toBe("replaced");
  await playing(heir);
  expect(heir.seat).toBe(1);
  expect(await reasonOf(enter({ room: b.room, token: "wrong" }))).toBe("token");

  await eventually(() => roomOf(a).match.players[1].connected).toBe(true);
  heir.driver.stop();
  await eventually(() => roomOf(a).match.players[1].connected).toBe(false);
  expect(roomOf(a).locked).toBe(true);
  await eventually(() => [roomOf(a).locked, roomOf(a).match.players.length]).toEqual([false, 1]);
  expect(await reasonOf(enter({ room: b.room, token: b.token }))).toBe("token");
});

test("a seat outlasts connections that break before their handshake or their hello is done", async () => {
  const breaks = [(ws) => setImmediate(() => ws.terminate()), (ws) => ws.once("message", () => ws.terminate())];
  class Flaky extends Room {
    onReconnect({ ref }) {
      breaks.shift()?.(ref);
    }
  }
  const client = await host({}, Flaky)();
  const { token } = client;
  roomOf(client).clients[0].ref.terminate();
  await eventually(() => [breaks.length, client.status]).toEqual([0, "reconnecting"]);
  await playing(client);
  expect([client.token, roomOf(client).clients.length]).toEqual([token, 1]);
  const room = client.room;
  client.leave();
  await eventually(() => roomOf({ room })).toBeUndefined();
});

test("spectators watch a room whose seats are taken, and a rush of players still finds seats", async () => {
  const enter = host({ limits: { spectatorsPerRoom: 2 } });
  const players = await Promise.all(Array.from({ length: 6 }, () => enter()));
  expect(new Set(players.map(({ room, seat }) => `${room} ${seat}`)).size).toBe(6);
  const { room } = players.find(({ seat }) => seat === 1);
  await eventually(() => [roomOf({ room }).clients.length, roomOf({ room }).locked]).toEqual([2, false]);
  const watcher = await enter({ room, spectator: true });
  await eventually(() => watcher.view()?.state.players).toHaveLength(2);
  expect(watcher.seat).toBe(null);
  expect(await reasonOf(enter({ room }))).toBe("full");
  await eventually(() => roomOf({ room }).locked).toBe(false);
  expect(await reasonOf(enter({ room, options: { spectator: true } }))).toBe("auth");
});

test("only allowed settings count, and only for a private room", async () => {
  const enter = host({ allowSettings: ["stride"], settings: { laps: 3 } });
  const own = await enter({ create: true, settings: { stride: 4, laps: 9 } });
  const stranger = await enter({ options: { settings: { stride: 9 } } });
  await eventually(() => own.view()?.settings).toEqual({ stride: 4, laps: 3 });
  await eventually(() => stranger.view()?.settings).toEqual({ stride: 1, laps: 3 });
  expect(await reasonOf(enter({ create: true, settings: { stride: "fast" } }))).toBe("settings");
});

test("onAuth gives the identity, which outlasts a drop, and the room's own messages pass", async () => {
  class Members extends Room {
    static async onAuth(token) {
      return token === "good" && { user: "ann" };
    }
    onCreate() {
      this.onMessage("chat", (_, text) => this.broadcast("chat", text));
    }
  }
  // The bot sends commands at random, and some would end the match.
  const enter = host({ game: walkers({ step() {} }), bots: { count: 1 } }, Members);
  expect(await reasonOf(enter({ authToken: "bad" }))).toBe("auth");
  const ann = await enter({ authToken: "good" });
  ann.seen.rooms[0].connection.transport.ws.terminate();
  await eventually(() => [ann.seen.rooms.length, ann.status]).toEqual([2, "playing"]);
  expect(roomOf(ann).match.players).toMatchObject([{ identity: { user: "ann" }, connected: true }, { bot: true }]);
  const heard = new Promise((resolve) => ann.seen.rooms[1].onMessage("chat", resolve));
  ann.seen.rooms[1].send("chat", "hello");
  expect(await heard).toBe("hello");

  roomOf(ann).clients[0].leave(4000);
  await eventually(() => ann.status).toBe("closed");
});

test("events, causes, recordings and metrics come through, also over datagrams", async () => {
  const [events, causes] = [[], []];
  const enter = host({
    shareCauses: true,
    datagrams: { bindAddress: "127.0.0.1" },
    onEvent: (_, event) => events.push(event.name),
    onCorrection: (_, { cause }) => causes.push(cause),
  });
  const client = await enter({ transport: "datagrams", RTCPeerConnection });
  await playing(client);
  client.send("shove", {});
  await eventually(() => causes.length * events.length).toBeGreaterThan(0);
  expect(client.stats().transport).toBe("datagrams");
  expect((await client.link.requestRecording()).subarray(0, 4)).toEqual(
    new Uint8Array(roomOf(client).match.recording().subarray(0, 4)),
  );
  expect(await enter.Class.metrics()).toContain('tickproof_connections{transport="datagrams"} 1');
});

test("a rule that throws ends its own room, and leaves a recording", async () => {
  const recordingsDir = mkdtempSync(join(tmpdir(), "tickproof-"));
  onTestFinished(() => rmSync(recordingsDir, { recursive: true }));
  const files = [];
  const enter = host({ recordingsDir, onError: (_, { recordingFile }) => files.push(recordingFile) });
  const [doomed, other] = [await enter({ create: true }), await enter()];
  await playing(doomed);
  doomed.send("crash", {});
  await eventually(() => [doomed.seen.error?.reason, roomOf(doomed), files.length]).toEqual(["error", undefined, 1]);
  expect(existsSync(files[0])).toBe(true);
  await playing(other);
});

test.each([
  ["abuse", (room) => Array.from({ length: 300 }, () => room.sendBytes("tp", new Uint8Array([255, 255])))],
  ["abuse", (room) => room.sendBytes("tp", new Uint8Array(3000))],
  ["malformed", (room) => room.send("tickproof", { not: "text" })],
])("bad input is refused as %s, and frees the seat", async (reason, misbehave) => {
  const enter = host({ limits: { frameBytes: 2048 } });
  const [good, bad] = [await enter(), await enter()];
  misbehave(bad.seen.rooms[0]);
  await eventually(() => [bad.seen.error?.reason, roomOf(good).match.players.length]).toEqual([reason, 1]);
  await playing(good);
});

test("a client that does not read has a backlog, is cut off past queuedBytes, and returns", async () => {
  const enter = host({ limits: { queuedBytes: 100_000 } });
  const client = await enter();
  const [first] = client.seen.rooms;
  const { clients, match } = roomOf(client);
  first.onMessage("bulk", () => {});
  first.connection.transport.ws.pause();
  clients[0].sendBytes("bulk", new Uint8Array(16 * 2 ** 20));
  expect([...match.guests][0].link.backlogBytes).toBeGreaterThan(100_000);
  await eventually(() => match.players[0].connected).toBe(false);
  expect(await enter.Class.metrics()).toContain('limit="queuedBytes"');
  first.connection.transport.ws.resume();
  await eventually(() => [client.seen.rooms.length, client.status, client.seat]).toEqual([2, "playing", 0]);
});

test("a reservation is taken, and mistakes are told plainly", async () => {
  const enter = host();
  const reservation = await matchMaker.create(enter.roomName, {});
  expect((await enter({ reservation })).room).toBe(reservation.roomId);
  expect(await reasonOf(enter({ room: reservation.roomId, spectator: true }))).toBe("full");
  expect(await reasonOf(enter({ room: "no/such" }))).toBe("room");
  expect(await reasonOf(enter({ name: "other" }))).toBe("room");
  expect(await reasonOf(enter({ game: walkers({ tickRate: 30 }) }))).toBe("netcode");
  expect(await reasonOf(enter({ url }))).toContain('no option "url"');
  expect(await reasonOf(enter({ onRoom: () => JSON.parse("{") }))).toBe("error");
  const nowhere = new Client(`http://127.0.0.1:${await freePort()}`);
  expect(await reasonOf(connect(nowhere, { game: walkers() }))).toContain("Cannot reach the Colyseus server");
  expect(() => gameRoom({ game: walkers() })).toThrow("as its first argument");
  expect(() => gameRoom(Room, { game: walkers(), port: 1 })).toThrow("no option port");
  expect(() => gameRoom(Room, { game: walkers(), limits: { rooms: 1 } })).toThrow("no option limits.rooms");
});

test.each(["connectionsPerAddress", "connectsPerMin", "createsPerMin"])(
  "%s holds for each address, which only a trusted proxy may forward",
  async (limit) => {
    const from = (address) => ({ create: true, headers: { "x-forwarded-for": address, "x-real-ip": address } });
    const limits = { [limit]: 1 };
    const direct = host({ limits });
    await direct(from("192.0.2.1"));
    await expect(direct(from("192.0.2.2"))).rejects.toMatchObject({ reason: "limit", retry: true });
    expect(await matchMaker.query({ name: direct.roomName })).toHaveLength(1);
    expect(await direct.Class.metrics()).toContain(`limit_hits_total{limit="${limit}"} 1`);

    const proxied = host({ limits, trustedProxies: ["127.0.0.1"] });
    await proxied(from("192.0.2.1"));
    await proxied(from("192.0.2.2"));
    expect(await reasonOf(proxied(from("192.0.2.9, 192.0.2.1")))).toBe("limit");
  },
);

test("rooms count against their maker even if no socket follows, and the hooks see only the client's options", async () => {
  const seen = [];
  class Own extends gameRoom(Room, { game: walkers(), limits: { createsPerMin: 2 } }) {
    onCreate(options) {
      seen.push(options);
      return super.onCreate({});
    }
    onJoin(client, options) {
      seen.push(options);
      return super.onJoin(client, options);
    }
  }
  server.define("own", Own).filterBy(["map"]);
  const client = await connect(new Client(url), { game: walkers(), name: "own", options: { map: 1 } });
  onTestFinished(() => client.leave());
  expect(seen).toEqual([{ map: 1 }, { map: 1 }]);
  const ask = async (method, body) => {
    const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    return (await fetch(`${url}/matchmake/${method}/own`, init)).status;
  };
  expect([await ask("joinOrCreate", { map: 2 }), await ask("joinOrCreate", { map: 3 })]).toEqual([200, 429]);
  expect([await ask("create", { "tickproof:maker": "" }), await ask("create", [])]).toEqual([429, 400]);
  expect((await matchMaker.createRoom("own", {})).name).toBe("own");
});

test("a closed socket makes way for another, and a reserved seat does not get past the limit", async () => {
  const enter = host({ limits: { connectionsPerAddress: 1 } });
  const first = await enter();
  expect(await reasonOf(enter({ reservation: await matchMaker.create(enter.roomName, {}) }))).toBe("limit");
  const socket = roomOf(first).clients[0].ref;
  first.leave();
  // The room can be gone before the closing handshake is over, and the socket counts until then.
  await eventually(() => socket.readyState).toBe(socket.CLOSED);
  await eventually(() => roomOf(first)).toBeUndefined();
  await playing(await enter({ create: true }));
});

test("origins are checked when given, for matchmaking and for the socket", async () => {
  const from = (origin) => ({ headers: { origin } });
  await host()(from("https://other.test"));
  const enter = host({ origins: ["https://game.test"] });
  await expect(enter(from("https://other.test"))).rejects.toMatchObject({ reason: "origin", retry: false });
  expect(await matchMaker.query({ name: enter.roomName })).toEqual([]);
  const reservation = await matchMaker.create(enter.roomName, {});
  expect(await reasonOf(enter({ reservation, ...from("https://other.test") }))).toBe("origin");
  await playing(await enter(from("https://game.test")));
});

test("an address that has spent its guesses is refused a right id too", async () => {
  const enter = host({ limits: { guessesPerMin: 2 } });
  const { room } = await enter();
  for (const wrong of ["a", "b"]) expect(await reasonOf(enter({ room: wrong }))).toBe("room");
  expect(await reasonOf(enter({ room }))).toBe("limit");
});

test.each(["static", "instance"])(
  "a %s onAuth that fails is an outage, and its ServerError a refusal",
  async (kind) => {
    const errors = [];
    let failure = Object.assign(new Error("a secret of the database"), { code: 4031 });
    class Members extends Room {}
    (kind === "static" ? Members : Members.prototype).onAuth = async () => (failure ? Promise.reject(failure) : "ann");
    const enter = host({ onError: (error) => errors.push(error) }, Members);
    const refusal = await enter().catch((error) => error);
    expect(refusal).toMatchObject({
      reason: "unavailable",
      retry: true,
      message: expect.not.stringContaining("secret"),
    });
    expect(errors).toEqual([failure]);
    failure = new ServerError(401, "expired");
    await expect(enter()).rejects.toMatchObject({ reason: "auth", retry: false });
    failure = undefined;
    expect([roomOf(await enter()).match.players[0].identity, errors.length]).toEqual(["ann", 1]);
  },
);

test("an instance's onAuth still decides where a plugin has replaced the default static one", async () => {
  const { onAuth } = Room;
  Room.onAuth = async () => ({ user: "decoded" });
  onTestFinished(() => void Object.assign(Room, { onAuth }));
  class Closed extends Room {
    onAuth() {
      return false;
    }
  }
  expect(await reasonOf(host({}, Closed)())).toBe("auth");
});

test("a subclass's static onAuth does not lift the limits", async () => {
  class Members extends gameRoom(Room, { game: walkers(), limits: { createsPerMin: 1 } }) {
    static async onAuth(token) {
      return token === "good";
    }
  }
  server.define("members", Members);
  await matchMaker.createRoom("members", {});
  const enter = (authToken) => host()({ name: "members", create: true, authToken });
  expect(await reasonOf(enter("bad"))).toBe("auth");
  await enter("good");
  expect(await reasonOf(enter("good"))).toBe("limit");
});

test.each([520, 521, 522, 523, 524, 525, 526])("a proxy's status %i does not end a seat", async (status) => {
  const pages = [];
  const fetchFn = async (...request) => pages.shift() ?? fetch(...request);
  const page = () =>
    status % 2 ? new Response("Timed out", { status }) : Response.json({ error: "Down" }, { status });
  const enter = host();
  pages.push(page());
  expect(await reasonOf(enter({ fetchFn }))).toContain("Cannot reach the Colyseus server");
  const client = await enter({ fetchFn });
  const { token } = client;
  pages.push(page());
  roomOf(client).clients[0].ref.terminate();
  await eventually(() => [pages.length, client.seen.rooms.length, client.status]).toEqual([0, 2, "playing"]);
  expect(client.token).toBe(token);
});

// Last, since the server does not start again.
test("a shutdown lets matches run for drainMs, and then ends them", async () => {
  const outcomes = [];
  const client = await host({ limits: { drainMs: 200 }, onEnd: (_, outcome) => outcomes.push(outcome) })();
  await playing(client);
  await server.gracefullyShutdown(false);
  await eventually(() => [client.status, outcomes]).toEqual(["ended", [undefined]]);
});
