import { readFileSync } from "node:fs";
import { matchMaker, Room } from "@colyseus/core";
import { Client } from "@colyseus/sdk";
import { t } from "tickproof";
import { gameRoom } from "tickproof/colyseus";
import { listRooms } from "tickproof/colyseus/client";
import { expect, test } from "vitest";
import { modelOf } from "../../src/game/model.js";
import { DesyncStory } from "../../src/lab/replay/desync.js";
import { Recording } from "../../src/recording/recording.js";
import { walkers } from "../server/support.js";
import { writeProject } from "../support/project.js";
import { eventually, host, playing, reasonOf, roomOf, url, useServer } from "./support.js";

useServer();

class Members extends Room {
  static async onAuth(token) {
    return token !== undefined && { user: token };
  }
}

const named = (overrides) =>
  walkers({
    join: t.struct({ name: t.string(16), x: t.int(0, 999) }),
    spawn: (_, __, ctx) => ({ x: ctx.join.x, shoves: 0 }),
    ...overrides,
  });
const byAccount = { identityKey: ({ user }) => user, joinAs: ({ user }, asked) => ({ ...asked, name: user }) };
const as = (authToken, options) => ({ authToken, ...options });
const drop = (client) => client.seen.rooms.at(-1).connection.transport.ws.terminate();

function list(enter, { authToken, ...options } = {}) {
  const sdk = new Client(url);
  sdk.http.authToken = authToken;
  return listRooms(sdk, { game: walkers(), name: enter.roomName, ...options });
}

/** Makes a client's matchmaking requests fail from now on, until the returned function is called. */
function unplug(line) {
  line.isDown = true;
  return () => (line.isDown = false);
}
const through = (line) => ({
  fetchFn: (...request) => (line.isDown ? Promise.reject(new Error("down")) : fetch(...request)),
});

test.each(["server", "lockstep", "rollback"])("a %s game goes from its lobby to a rematch and a kick", async (mode) => {
  const [log, ends, chat] = [[], [], []];
  const game = named({
    netcode: { mode },
    serverCommands: { finish: t.struct({ winner: t.seat() }) },
    step(_, ctx) {
      for (const { name, data } of ctx.commands) if (name === "finish") ctx.end(data);
    },
  });
  const enter = host(
    {
      game,
      ...byAccount,
      lobby: true,
      onJoin: (_, { join }) => log.push(`${join.name} joined`),
      onLeave: (_, { join }, reason) => log.push(`${join.name} ${reason}`),
      onEnd(room, outcome) {
        ends.push([room.match, outcome?.winner, room.participants.length]);
        room.rematch({ settings: { stride: 2 } });
      },
    },
    class extends Members {
      onJoin(client) {
        log.push(`Colyseus has ${client.auth.user}`);
      }
    },
  );
  const ann = await enter(as("ann", { join: { name: "bob" }, keepSec: 2 }));
  const bob = await enter(as("bob", { onChat: ({ from, text }) => chat.push([from.join.name, text]) }));
  const { match } = roomOf(ann);
  const statuses = new Set();
  ann.subscribe(() => statuses.add(`${ann.snapshot().match} ${ann.snapshot().status}`));
  ann.choose({ x: 500 });
  ann.chat("<b>hello</b>");
  ann.ready();
  await eventually(() => [bob.people, chat]).toMatchObject([
    [{ join: { name: "ann", x: 500 }, ready: true }, { ready: false }],
    [["ann", "<b>hello</b>"]],
  ]);
  expect(match.phase).toBe("waiting");
  bob.ready();
  await eventually(() => ann.viewAt((ann.view()?.tick ?? 0) - 5)?.state.players[0].x).toBeGreaterThanOrEqual(500);

  const { token } = bob;
  match.send("finish", { winner: 1 });
  await eventually(() => [ann.match, bob.match, bob.status]).toEqual([2, 2, "waiting"]);
  for (const client of [ann, bob]) client.ready();
  await eventually(() => [ann.status, bob.view()?.settings.stride]).toEqual(["playing", 2]);
  expect([bob.token, bob.seen.rooms.length, ends]).toEqual([token, 1, [[1, 1, 2]]]);
  expect([...statuses]).toEqual(["1 waiting", "1 playing", "1 ended", "2 waiting", "2 playing"]);

  match.kick(1, "Be kind.");
  await eventually(() => bob.seen.error).toMatchObject({ reason: "kicked", message: "Be kind." });
  await eventually(() => [roomOf(ann).clients.length, ann.people.length]).toEqual([1, 1]);
  expect([bob.status, bob.seen.rooms.length]).toEqual(["closed", 1]);
  expect(log.sort()).toEqual(["Colyseus has ann", "Colyseus has bob", "ann joined", "bob joined", "bob kicked"]);
  // A match that began in a lobby takes no strangers.
  expect((await enter(as("cat"))).room).not.toBe(ann.room);
});

test("an identity takes its seat over in a room that is full and locked, also while it is away", async () => {
  const line = {};
  const enter = host({ game: named(), ...byAccount }, Members);
  const [ann, bob] = [await enter(as("ann")), await enter(as("bob"))];
  const { room } = ann;
  expect(await reasonOf(enter(as("cat", { room })))).toBe("full");
  roomOf(ann).match.lock();
  const second = await enter(as("bob", { room, ...through(line) }));
  await eventually(() => bob.seen.error?.reason).toBe("replaced");
  unplug(line);
  drop(second);
  await eventually(() => roomOf(ann).match.players[1].connected).toBe(false);
  const third = await enter(as("bob", { room }));
  await playing(third);
  drop(third);
  await eventually(() => [third.seen.rooms.length, third.status, third.seat]).toEqual([2, "playing", 1]);
  expect(roomOf(ann).clients.length).toBe(2);
});

test("a joinAs that throws refuses one client, and Colyseus gives up its place", async () => {
  const joinAs = async ({ user }, asked) => (user === "eve" ? Promise.reject(new Error("banned")) : asked);
  const enter = host({ game: named(), joinAs, onError() {} }, Members);
  const ann = await enter(as("ann"));
  expect(await reasonOf(enter(as("eve")))).toBe("join");
  await eventually(() => roomOf(ann).locked).toBe(false);
  expect((await enter(as("bob"))).room).toBe(ann.room);
});

test("a locked room refuses newcomers, lets its own return, and opens again", async () => {
  const enter = host();
  const ann = await enter();
  const { match } = roomOf(ann);
  match.lock();
  const other = await enter();
  expect(other.room).not.toBe(ann.room);
  other.leave();
  expect(await reasonOf(enter({ room: ann.room }))).toBe("locked");
  drop(ann);
  await eventually(() => [ann.seen.rooms.length, ann.status, roomOf(other)]).toEqual([2, "playing", undefined]);
  match.unlock();
  await eventually(() => matchMaker.query({ name: enter.roomName, private: false, locked: false })).toHaveLength(1);
  expect((await enter()).room).toBe(ann.room);
});

test("a client that is away learns of a rematch, and of a kick", async () => {
  const line = {};
  const enter = host({ onEnd: (room) => room.rematch() });
  const [ann, bob] = [await enter(), await enter(through(line))];
  const { match } = roomOf(ann);
  const leaveWhile = async (happen) => {
    const plug = unplug(line);
    drop(bob);
    await eventually(() => match.players[1].connected).toBe(false);
    await happen();
    plug();
  };
  await playing(ann);
  await leaveWhile(async () => {
    ann.send("win", {});
    await eventually(() => ann.match).toBe(2);
  });
  await eventually(() => [bob.match, bob.status, bob.seat]).toEqual([2, "playing", 1]);
  await leaveWhile(() => match.kick(1, "Idle."));
  await eventually(() => bob.seen.error).toMatchObject({ reason: "kicked", message: "Idle." });
  // The room takes strangers in its second match as it did in its first.
  await eventually(() => roomOf(ann).locked).toBe(false);
  expect((await enter()).room).toBe(ann.room);
});

test("quick match goes by equal tags, and the list by those that it is given", async () => {
  const allowTags = ({ mode }) => (mode === "fast" ? { stride: 3 } : mode !== "secret");
  class Titled extends Room {
    onCreate() {
      this.metadata = { title: "mine" };
    }
  }
  const enter = host({ matchMaker, allowTags, limits: { spectatorsPerRoom: 1 } }, Titled);
  expect(await list(enter)).toEqual([]);
  const tags = { mode: "fast", region: "eu" };
  const [a, plain, partial] = [await enter({ tags }), await enter(), await enter({ tags: { mode: "fast" } })];
  const b = await enter({ tags: { region: "eu", mode: "fast" } });
  await enter({ create: true, tags });
  expect([new Set([a.room, plain.room, partial.room]).size, b.room]).toEqual([3, a.room]);
  await eventually(() => b.view()?.settings.stride).toBe(3);
  await eventually(() => list(enter, { tags: { mode: "fast" } })).toEqual([
    { room: partial.room, players: 1, seats: 2, isOpen: true, tags: { mode: "fast" }, phase: "playing" },
    { room: a.room, players: 2, seats: 2, isOpen: false, tags, phase: "playing" },
  ]);
  expect((await enter({ tags, spectator: true })).room).toBe(a.room);

  expect(roomOf(plain).metadata.title).toBe("mine");
  await roomOf(plain).setMetadata({ title: "other" });
  roomOf(partial).match.lock();
  await eventually(async () => (await list(enter)).map(({ room }) => room)).toEqual([plain.room, a.room]);
  expect([(await enter()).room, roomOf(plain).metadata.title]).toEqual([plain.room, "other"]);
  for (const wrong of [{ mode: "secret" }, { mode: "x".repeat(65) }, { mode: 1 }])
    expect(await reasonOf(enter({ tags: wrong }))).toBe("tags");
});

test("the list is screened as a connection is, and old rules are told to reload", async () => {
  const enter = host({ matchMaker, limits: { listsPerMin: 4 } }, Members);
  const old = { game: walkers({ version: "old" }) };
  expect(await reasonOf(list(enter))).toBe("auth");
  expect(await reasonOf(list(enter, as("ann", { tags: { "a b": "" } })))).toBe("tags");
  await expect(list(enter, as("ann", old))).rejects.toMatchObject({ reason: "version", reload: true });
  await expect(enter(as("ann", old))).rejects.toMatchObject({ reason: "version", reload: true });
  await list(enter, as("ann"));
  await expect(list(enter, as("ann"))).rejects.toMatchObject({ reason: "limit", retry: true });
});

test("a code is its host's choice where that is allowed, until its room is gone", async () => {
  const enter = host({ matchMaker, allowCodes: true });
  const own = { room: "my-den", create: true };
  const ann = await enter(own);
  const bob = await enter({ room: " My Den" });
  expect([ann.room, bob.room]).toEqual(["MYDEN", "MYDEN"]);
  expect(await reasonOf(enter(own))).toBe("taken");
  expect(await reasonOf(enter({ ...own, room: "a/b" }))).toBe("code");
  drop(ann);
  await eventually(() => [ann.seen.rooms.length, ann.status]).toEqual([2, "playing"]);
  for (const client of [ann, bob]) client.leave();
  await eventually(() => roomOf(ann)).toBeUndefined();
  expect((await enter(own)).seat).toBe(0);

  const strict = host({ matchMaker, allowTags: () => false });
  expect(await reasonOf(strict({ room: "cup", create: true }))).toBe("tags");
  expect(await reasonOf(host({ matchMaker })({ room: "cup", create: true }))).toBe("create");
  const tags = { round: "final" };
  await matchMaker.createRoom(strict.roomName, { code: "cup", tags });
  await expect(matchMaker.createRoom(strict.roomName, { code: "CUP" })).rejects.toThrow("already has that code");
  expect((await strict({ tags })).room).toBe("CUP");
});

test("an id that the room's own onCreate sets is the room's code", async () => {
  class Numbered extends Room {
    onCreate() {
      this.roomId = "table7";
    }
  }
  expect((await host({}, Numbered)()).room).toBe("table7");
});

test("what needs the matchMaker says so", async () => {
  const enter = host();
  for (const asking of [
    () => enter({ tags: { mode: "duel" } }),
    () => enter({ room: "den", create: true }),
    () => list(enter),
  ])
    await expect(asking()).rejects.toThrow("option matchMaker");
  const game = walkers();
  expect(() => gameRoom(Room, { game, allowCodes: true })).toThrow("needs the option matchMaker");
  expect(() => gameRoom(Room, { game, matchMaker: {} })).toThrow("The option matchMaker must be");
  expect(() => gameRoom(Room, { game, address: "https://a.test" })).toThrow("publicAddress");
});

test("an aborted connect leaves no seat taken, however far it got", async () => {
  const enter = host();
  const ann = await enter();
  const abortions = [
    (stop) => ({ fetchFn: (...request) => fetch(...request).finally(() => stop.abort()) }),
    (stop) => ({ onRoom: () => stop.abort() }),
    (stop) => ({ onRoom: (room) => room.onMessage("tickproof", () => queueMicrotask(() => stop.abort())) }),
    (stop) => ({ onRoom: (room) => room.onMessage("tp", () => stop.abort()) }),
  ];
  for (const abortion of abortions) {
    const stop = new AbortController();
    await expect(enter({ signal: stop.signal, ...abortion(stop) })).rejects.toMatchObject({ name: "AbortError" });
    // Well within the time for which Colyseus keeps a reservation, and the game a dropped seat.
    await expect
      .poll(() => [roomOf(ann).locked, roomOf(ann).match.players.length], { timeout: 5000, interval: 10 })
      .toEqual([false, 1]);
  }
});

test("a desync comes home with the peer's evidence", async () => {
  const make = (drifts) =>
    walkers({
      netcode: { mode: "rollback" },
      world: t.struct({ level: t.int(0, 3), dust: t.list(t.f64(), 1000) }),
      setup: () => ({ level: 0, dust: Array.from({ length: 1000 }, (_, index) => index / 7) }),
      step({ world, players }) {
        if (drifts && players[0]?.x > 10) world.level = 2;
      },
    });
  const desyncs = [];
  const game = make(false);
  const enter = host({ game, recordingsDir: writeProject({}), onDesync: (_, desync) => desyncs.push(desync) });
  const client = await enter({ game: make(true) });
  await eventually(() => desyncs.find(({ recordingFile }) => recordingFile)).toMatchObject({ field: "world.level" });
  const { tick, recordingFile } = desyncs.find((desync) => desync.recordingFile);
  const story = DesyncStory.of(new Recording(readFileSync(recordingFile)), modelOf(game));
  expect(story.summary).toBe(`Seat 0 desynced at tick ${tick}. world.level: the peer has 2, the sequencer 0.`);
  expect(client.seen.rooms).toHaveLength(1);
});
