import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defineGame, t } from "tickproof";
import { describe, expect, it, onTestFinished } from "vitest";
import { modelOf } from "../../src/game/model.js";
import { Recording } from "../../src/recording/recording.js";
import {
  game,
  joined,
  metric,
  open,
  player,
  refusalOf,
  serve,
  serveInMemory,
  settled,
  until,
  walkers,
  walksOn,
} from "./support.js";

describe("finding a room", () => {
  it("seats a friend who types the code in any case", async () => {
    const server = await serve();
    const host = await joined(server, { create: true });
    const friend = await joined(server, { room: ` ${host.room.toLowerCase()}` });
    expect(host.room).toMatch(/^[B-DF-HJKMNP-TV-XZ34679]{6}$/);
    expect([friend.room, friend.end.welcome.seat]).toEqual([host.room, 1]);
    await walksOn(friend);
  });

  it("sends strangers only to listed rooms", async () => {
    const server = await serveInMemory({ allowCreate: false });
    server.createRoom();
    await expect(open(server)).rejects.toMatchObject({ reason: "full", retry: true });
    await expect(open(server, { create: true })).rejects.toMatchObject({ reason: "create", retry: false });
    const { code } = server.createRoom({ listed: true });
    expect((await open(server)).room).toBe(code);
  });

  it("seats everyone in a rush, in as few rooms as hold them", async () => {
    const server = await serveInMemory({ authenticate: async () => true });
    const clients = Array.from({ length: 11 }, () => player(server));
    await until(() => clients.every((client) => client.end.welcome || client.refusal));
    expect(clients.filter((client) => client.refusal)).toEqual([]);
    expect(server.rooms.map((room) => room.players.length).sort()).toEqual([1, 2, 2, 2, 2, 2]);
  });

  it("keeps a promised seat from someone with the code, until the promise lapses", async () => {
    const server = await serveInMemory();
    const { room } = await joined(server);
    const promised = await open(server);
    expect((await refusalOf(server, { room })).reason).toBe("full");
    promised.close();
    await until(() => server.room(room).seating.free === 1);
    await joined(server, { room });
  });

  it("takes only those of a client's settings that the host allows", async () => {
    const asked = { create: true, settings: { stride: 3, laps: 4 } };
    const settingsWith = async (options) => (await joined(await serveInMemory(options), asked)).end.welcome.settings;
    expect(await settingsWith({ settings: { laps: 2 } })).toEqual({ stride: 1, laps: 2 });
    expect(await settingsWith({ allowSettings: ["stride"] })).toEqual({ stride: 3, laps: 1 });
    expect(await settingsWith({ allowSettings: true })).toEqual({ stride: 3, laps: 4 });
  });

  it("lets a player back into a full room, to the same seat", async () => {
    const server = await serveInMemory();
    const [, second] = [await joined(server), await joined(server)];
    second.driver.reconnect();
    await until(() => second.links.length === 2 && second.end.isWelcome);
    expect(second.end.welcome.seat).toBe(1);
    await walksOn(second);
  });

  it("lets spectators watch a full room, up to the limit", async () => {
    const server = await serveInMemory({ limits: { spectatorsPerRoom: 1 } });
    const [{ room }] = [await joined(server), await joined(server)];
    const watcher = await joined(server, { spectator: true });
    expect([watcher.room, watcher.end.welcome.seat, watcher.end.state.players.length]).toEqual([room, null, 2]);
    expect((await refusalOf(server, { room, spectator: true })).reason).toBe("full");
  });
});

describe("bots", () => {
  it("fill empty seats, give one up to a person, and take it back", async () => {
    const roster = [];
    const onTick = ({ joins, leaves }) =>
      leaves.length > 0 && roster.push([[...leaves], joins.map(({ seat }) => seat)]);
    const bot =
      ({ profile }) =>
      () => ({ dx: profile === "quick" ? 2 : 0 });
    const server = await serveInMemory({ bots: { count: 2, bot, profiles: ["quick"] } }, { rooms: { onTick } });
    const first = await joined(server);
    const bots = () => server.rooms[0].players.map((seat) => seat.bot);
    await until(() => first.end.state.players[1]?.x > 10);
    expect(bots()).toEqual([false, true]);

    const second = await joined(server);
    expect([second.room, bots(), roster]).toEqual([first.room, [false, false], [[[1], [1]]]]);
    await walksOn(second);
    second.driver.stop(true);
    await until(() => bots()[1]);
  });

  it("play for a spectator who is alone", async () => {
    // The default bot sends every command now and then, and this game's step obeys "crash".
    const game = walkers({ step() {} });
    const watcher = await joined(await serveInMemory({ game, bots: { count: 9 } }), { game, spectator: true });
    await until(() => watcher.end.state.players.length === 2 && watcher.end.state.players.some(({ x }) => x > 0));
  });

  it("end only their own room when they throw", async () => {
    const errors = [];
    const bot = () => () => JSON.parse("{");
    const server = await serveInMemory({ bots: { count: 1, bot }, onError: (error) => errors.push(error) });
    const bystander = server.createRoom();
    expect((await refusalOf(server)).reason).toBe("error");
    expect(errors).toEqual([expect.any(SyntaxError)]);
    expect(server.rooms).toEqual([bystander]);
  });
});

describe("a room's life", () => {
  it("tells the hooks of events and of the outcome, and is reaped after its match", async () => {
    const heard = [];
    const server = await serveInMemory({
      authenticate: ({ auth }) => ({ name: auth }),
      onEvent: (_room, { name }) => heard.push(name),
      onEnd: (room, { winner }) => heard.push(room.players[winner].identity.name),
      limits: { endedRoomMs: 300 },
    });
    const client = await joined(server, { auth: "Ada" });
    client.end.command("shove", {});
    client.end.command("win", {});
    await until(() => client.refusal);
    expect([heard, client.ended, server.rooms]).toEqual([["shoved", "Ada"], { outcome: { winner: 0 } }, []]);
  });

  it("is reaped when empty, but not while a seat is held", async () => {
    const server = await serveInMemory({ limits: { emptyRoomMs: 50 } });
    const away = await joined(server);
    away.driver.stop();
    await until(() => !server.rooms[0].players[0].connected);
    const unused = server.createRoom();
    await until(() => unused.phase === "closed");
    expect(server.rooms.map((room) => room.code)).toEqual([away.room]);
  });

  it("goes on when a hook throws or rejects", async () => {
    const errors = [];
    const server = await serveInMemory({
      onEvent: () => JSON.parse("{"),
      onCorrection: () => Promise.reject(new RangeError("later")),
      onError: (error) => errors.push(error.name),
    });
    const client = await joined(server);
    client.end.command("shove", {});
    await until(() => errors.length === 2);
    expect(errors).toEqual(["SyntaxError", "RangeError"]);
    await walksOn(client);
  });

  it("ends alone when a rule throws, and leaves a recording with the fatal tick", async () => {
    const recordingsDir = mkdtempSync(join(tmpdir(), "tickproof-"));
    onTestFinished(() => rmSync(recordingsDir, { recursive: true }));
    const failures = [];
    const onError = (error, { recordingFile }) => failures.push({ error, recordingFile });
    const server = await serveInMemory({ recordingsDir, onError, limits: { savedRecordings: 1 } });
    const clients = await Promise.all([1, 2, 3].map(() => joined(server, { create: true })));
    for (const client of clients.slice(1)) client.end.command("crash", {});
    await until(() => failures.length === 2 && clients[1].refusal);
    expect(clients[1].refusal).toEqual({ reason: "error", message: expect.not.stringContaining("secret") });
    const recording = new Recording(readFileSync(failures[0].recordingFile));
    const { kind, tick } = [...recording.entries(modelOf(game))].at(-1);
    expect([kind, tick.number, tick.commands[0].name]).toEqual(["unfinished", failures[0].error.tick, "crash"]);
    expect(readdirSync(recordingsDir)).toHaveLength(1);
    await walksOn(clients[0]);
  });
});

describe("labelled counters", () => {
  it("are there at 0 before their first event", async () => {
    const server = await serveInMemory({ onError() {} });
    const series = async () => (await server.metrics()).match(/^\w+_total\S*/gm);
    const before = await series();
    expect(await server.metrics()).toContain('tickproof_closed_rooms_total{reason="error"} 0\n');
    const client = await joined(server);
    await refusalOf(server, { room: "BBBBBB" });
    for (const name of ["shove", "overflow"]) client.end.command(name, {});
    await until(() => metric(server, 'corrections_total{cause="authority"}'));
    client.end.command("crash", {});
    await until(() => client.refusal);
    expect(await series()).toEqual(before);
  });
});

describe("draining", () => {
  it("takes nobody new, lets a player return, and closes when the match is over", async () => {
    const server = await serve({ limits: { drainMs: 2 ** 31 - 1 } });
    const client = await joined(server);
    const drained = server.drain();
    await expect(open(server)).rejects.toMatchObject({ reason: "draining", retry: true });
    expect((await refusalOf(server, { room: client.room })).reason).toBe("draining");
    expect(() => server.createRoom()).toThrow("shutting down");
    expect((await fetch(`${server.url}/health`)).status).toBe(503);
    client.driver.reconnect();
    await until(() => client.links.length === 2 && client.end.isWelcome);
    client.end.command("win", {});
    await drained;
    expect(client.ended).toEqual({ outcome: { winner: 0 } });
  });

  it("ends a match at the deadline, without an outcome", async () => {
    const outcomes = [];
    const server = await serveInMemory({ limits: { drainMs: 50 }, onEnd: (_room, outcome) => outcomes.push(outcome) });
    const client = await joined(server);
    await settled(server.drain());
    expect([client.ended, outcomes]).toEqual([{ outcome: undefined }, [undefined]]);
  });

  it("does not wait for a match that has not begun", async () => {
    const pairs = walkers({ seats: { min: 2, max: 2 } });
    const server = await serveInMemory({ game: pairs, limits: { drainMs: 2 ** 31 - 1 } });
    const client = player(server, { game: pairs });
    await until(() => client.end.welcome);
    await settled(server.drain());
    expect(client.refusal.reason).toBe("draining");
  });
});

describe("explanations", () => {
  const shoved = async (server, options = {}) => {
    const client = await joined(server, options);
    client.end.command("shove", {});
    await until(() => client.corrections > 0);
    return client;
  };

  it("stay on the server, with the recording, unless it shares them", async () => {
    const server = await serveInMemory();
    const client = await shoved(server);
    await until(() => metric(server, 'corrections_total{cause="authority"}'));
    await walksOn(client);
    expect([client.link.sharesCauses, client.causes]).toEqual([false, []]);
    await expect(client.link.requestRecording()).rejects.toThrow("shareCauses");
  });

  it("say what the player saw change, also where the game has secrets", async () => {
    const wand = defineGame({
      name: "wand",
      tickRate: 60,
      seats: { min: 1, max: 1 },
      input: t.struct({ dx: t.int(0, 1) }),
      player: t.struct({ charged: t.bool(), spell: t.enum(["spark", "storm"]), luck: t.serverOnly(t.int(0, 99)) }),
      world: t.struct({}),
      setup: () => ({}),
      spawn: () => ({ charged: false, spell: "spark" as const, luck: 42 }),
      move(player) {
        player.spell = player.charged ? "storm" : "spark";
      },
      step({ players }, { tick }) {
        for (const player of players) player.charged = tick % 60 >= 30;
      },
    });
    const client = await joined(await serveInMemory({ game: wand, shareCauses: true }), { game: wand });
    await until(() => client.causes.some(({ text }) => text.includes("the player saw spell change from")));
    expect(JSON.stringify(client.causes)).not.toContain("luck");
  });

  it("leave out what is server-only, and then come with no recording", async () => {
    const secretive = walkers({ events: { shoved: t.serverOnly(t.struct({ who: t.seat() })) } });
    const told = [];
    const onCorrection = (_room, correction) => told.push(correction);
    const client = await shoved(await serveInMemory({ game: secretive, shareCauses: true, onCorrection }), {
      game: secretive,
    });
    await until(() => client.causes.length > 0);
    expect(client.causes[0].text).toMatch(/step set shoves at tick \d+$/);
    expect(client.causes[0].why).toMatch(/^step set shoves at tick \d+$/);
    expect(told[0]).toMatchObject({ fields: ["shoves"], explanation: `${client.causes[0].text} (shoved)` });
    await expect(client.link.requestRecording()).rejects.toThrow("hides from its players");
  });

  it("reach the client when shared, as does a recording, up to the limit", async () => {
    const server = await serveInMemory({ shareCauses: true, replayGame: walkers(), limits: { recordingsPerMin: 1 } });
    const client = await shoved(server);
    await until(() => client.causes.length > 0);
    expect(client.causes[0]).toMatchObject({ cause: "authority", text: expect.stringContaining("step set shoves") });
    const recording = new Recording(await client.link.requestRecording());
    expect(recording.header.origin).toEqual({ room: client.room });
    await expect(client.link.requestRecording()).rejects.toThrow("too often");
  });
});
