import { listRooms } from "tickproof";
import { describe, expect, it } from "vitest";
import { isOriginNamed } from "../../src/server/addresses.js";
import {
  bare,
  game,
  inMemory,
  joined,
  metric,
  player,
  refusalOf,
  serve,
  serveInMemory,
  until,
  walkers,
} from "./support.js";

/** The room that a client is sent to, or the reason why it is refused. */
async function answerTo(server, enter, options) {
  const [answer] = (await bare(server, enter, options)).heard;
  return answer.room ?? answer.reason;
}

describe("quick match", () => {
  it("brings together only clients with equal tags, in any order", async () => {
    const server = await serveInMemory();
    const asked = [{ mode: "duel", region: "eu" }, { mode: "duel" }, { mode: "Duel" }, undefined];
    const rooms = [];
    for (const tags of asked) rooms.push(await answerTo(server, { tags }));
    expect(rooms.map((code) => server.room(code).tags)).toEqual(asked.map((tags) => tags ?? {}));
    expect(await answerTo(server, { tags: { region: "eu", mode: "duel" }, spectator: true })).toBe(rooms[0]);
    expect(await answerTo(server, { tags: { region: "eu", mode: "duel" } })).toBe(rooms[0]);
    expect(await answerTo(server, { tags: {} })).toBe(rooms[3]);
    expect(await answerTo(server, { room: rooms[1], tags: { mode: "other" } })).toBe(rooms[1]);
    expect(server.rooms).toHaveLength(4);
  });

  it("passes over a locked room until it is unlocked", async () => {
    const server = await serveInMemory({ allowCreate: false });
    const room = server.createRoom({ listed: true });
    room.lock();
    expect([await answerTo(server, {}), await answerTo(server, { spectator: true })]).toEqual(["full", "full"]);
    room.unlock();
    expect(await answerTo(server, {})).toBe(room.code);
  });

  it("with a lobby, sends only spectators to a running match", async () => {
    const server = await serveInMemory({ lobby: true });
    const sockets = [];
    class Socket extends inMemory().WebSocket {
      constructor(url) {
        super(url);
        sockets.push(this);
      }
    }
    const first = player(server, { WebSocket: Socket });
    await until(() => first.end.welcome);
    const [room] = server.rooms;
    sockets[0].send('{"type":"ready","ready":true}');
    await until(() => room.phase === "playing");
    expect(await answerTo(server, { spectator: true })).toBe(room.code);
    expect(await answerTo(server, {})).not.toBe(room.code);
    expect(server.rooms).toHaveLength(2);
  });

  it.each([
    ["too many", Object.fromEntries([..."abcdefghi"].map((name) => [name, ""]))],
    ["a long name", { ["a".repeat(33)]: "" }],
    ["a name with a space", { "a b": "" }],
    ["a long value", { mode: "x".repeat(65) }],
    ["a line break", { mode: "a\nb" }],
    ["a terminal's escape", { mode: "\u001b[2J" }],
    ["reversed text", { mode: "\u202eleud" }],
  ])("refuses tags with %s, from a client and from the host", async (_name, tags) => {
    const server = await serveInMemory();
    expect(await answerTo(server, { tags })).toBe("tags");
    expect(() => server.createRoom({ tags })).toThrow(/tag/);
    expect(server.rooms).toEqual([]);
  });
});

describe("allowTags", () => {
  const MODES = new Map([
    ["sprint", { stride: 4, laps: 2 }],
    ["plain", true],
  ]);
  const allowTags = ({ mode }) => MODES.get(mode);

  it("limits a client's tags, and gives their settings to every room that has them", async () => {
    const server = await serveInMemory({ allowTags, settings: { laps: 7 }, allowSettings: ["laps"] });
    const settingsIn = async (code) => (await joined(server, { room: code })).end.welcome.settings;
    const made = async (enter) => settingsIn(await answerTo(server, enter));
    const tags = { mode: "sprint" };
    expect(await made({ tags, settings: { laps: 9 } })).toEqual({ stride: 4, laps: 2 });
    expect(await made({ tags, create: true, settings: { stride: 1, laps: 9 } })).toEqual({ stride: 4, laps: 9 });
    expect(await made({ tags: { mode: "plain" } })).toEqual({ stride: 1, laps: 7 });
    expect(await settingsIn(server.createRoom({ tags, settings: { laps: 3 } }).code)).toEqual({ stride: 4, laps: 3 });
    for (const enter of [{}, { tags: { mode: "final" } }, { tags: { mode: "final" }, create: true }])
      expect(await answerTo(server, enter)).toBe("tags");
    const final = server.createRoom({ tags: { mode: "final" }, listed: true });
    expect(await answerTo(server, { tags: { mode: "final" } })).toBe(final.code);
  });

  it.each([
    ["throws", () => JSON.parse("{"), /JSON/],
    ["is async", () => Promise.reject(new Error("late")), /cannot be async/],
    ["returns an unknown setting", () => ({ strides: 2 }), /allowTags .*"mode":"bad".*"strides"/],
    ["returns text", () => "yes", /allowTags must return/],
  ])("refuses only that client if it %s, and tells the host why", async (_name, fault, message) => {
    const errors = [];
    const server = await serveInMemory({
      allowTags: ({ mode }) => mode !== "bad" || fault(),
      onError: (error) => errors.push(error.message),
    });
    expect(await answerTo(server, { tags: { mode: "bad" } })).toBe("unavailable");
    expect(errors).toEqual([expect.stringMatching(message)]);
    expect(await answerTo(server, {})).toBe(server.rooms[0].code);
  });
});

describe("a chosen code", () => {
  it("is found however it is typed, is taken in every spelling, and is free once its room has closed", async () => {
    const server = await serveInMemory();
    const room = server.createRoom({ code: "friday-night_2" });
    expect(room.code).toBe("FRIDAYNIGHT_2");
    expect(server.room("friday-night_2")).toBe(room);
    expect(await answerTo(server, { room: "Friday Night_2" })).toBe(room.code);
    expect(() => server.createRoom({ code: "Friday night_2" })).toThrow(/FRIDAYNIGHT_2 is taken, and case/);
    expect(server.rooms).toEqual([room]);
    room.close();
    expect(server.createRoom({ code: room.code }).code).toBe(room.code);
  });

  it("throws if it is malformed", async () => {
    const server = await serveInMemory();
    for (const code of ["", " - ", "../x", "straße", "a\nb", "x".repeat(65), 1234, null])
      expect(() => server.createRoom({ code })).toThrow("code must be a string with 1 to 64");
  });

  it("is refused from a client by default, alike whether it is taken or not", async () => {
    const server = await serveInMemory();
    server.createRoom({ code: "SECRET" });
    for (const room of ["SECRET", "FREE"]) expect(await answerTo(server, { room, create: true })).toBe("create");
  });

  it("can be chosen again by a page that had to reload, unless the host made the room", async () => {
    const server = await serveInMemory({ allowCodes: true });
    server.createRoom({ code: "FINAL" });
    const maker = await bare(server, { room: "MINE", create: true });
    expect((await refusalOf(server, { game: walkers({ version: 2 }), room: "MINE" })).reason).toBe("version");
    maker.socket.close();
    await until(() => server.room("MINE").guests.size === 0);
    expect(await answerTo(server, { room: "MINE", create: true })).toBe("MINE");
    expect(await answerTo(server, { room: "FINAL", create: true })).toBe("taken");
  });

  it("costs a client a guess, so it finds private rooms no faster than by joining", async () => {
    const server = await serveInMemory({ allowCodes: true, limits: { guessesPerMin: 3 } });
    const create = (room) => answerTo(server, { room, create: true });
    expect([await create("my-room"), await create("MY ROOM"), await create("a/b"), await create("")]).toEqual([
      "MYROOM",
      "taken",
      "code",
      "code",
    ]);
    expect(await answerTo(server, { room: "WRONG" })).toBe("room");
    expect([await create("MYROOM"), await create("FREE")]).toEqual(["limit", "limit"]);
    expect(server.rooms).toMatchObject([{ code: "MYROOM", isListed: false }]);
  });
});

describe("listRooms", () => {
  it("shows the listed rooms that have the tags, open and full ones first, and counts no bots", async () => {
    const server = await serve({ datagrams: false, bots: { count: 1 } });
    const make = (code, tags, listed = true) => server.createRoom({ code, tags, listed });
    const tags = { mode: "duel", region: "eu" };
    for (const code of ["FULL", "EMPTY", "HALF"]) make(code, tags);
    make("OTHER", { mode: "race" });
    make("PRIVATE", tags, false);
    make("LOCKED", tags).lock();
    await Promise.all(["FULL", "FULL", "HALF"].map((room) => joined(server, { room })));
    const { url } = server;
    expect(await listRooms({ game, url, tags: { mode: "duel" } })).toEqual([
      { room: "HALF", players: 1, seats: 2, isOpen: true, tags, phase: "playing" },
      { room: "EMPTY", players: 0, seats: 2, isOpen: true, tags, phase: "waiting" },
      { room: "FULL", players: 2, seats: 2, isOpen: false, tags, phase: "playing" },
    ]);
    expect(await listRooms({ game, url })).toHaveLength(4);
    void server.drain();
    expect(await listRooms({ game, url })).toEqual([]);
  });

  it("gives at most 100", async () => {
    const server = await serve();
    for (let count = 0; count < 101; count++) server.createRoom({ listed: true });
    expect(await listRooms({ game, url: server.url })).toHaveLength(100);
  });

  it("lists a peer-mode game's rooms on the server when it is asked to", async () => {
    const own = walkers({ netcode: { mode: "lockstep" } });
    const server = await serve({ game: own });
    server.createRoom({ code: "HOSTED", listed: true });
    const codes = async (options) =>
      (await listRooms({ game: own, url: server.url, ...options })).map(({ room }) => room);
    expect([await codes(), await codes({ peerToPeer: false }), await codes({ tags: {} })]).toEqual([
      [],
      ["HOSTED"],
      ["HOSTED"],
    ]);
    await expect(codes({ peerToPeer: true, tags: {} })).rejects.toThrow("have no tags");
  });

  it("is screened as a connection is", async () => {
    const errors = [];
    const server = await serve({
      authenticate: ({ auth }) => (auth === "down" ? Promise.reject(new Error(auth)) : auth === "key"),
      origins: ["https://game.example"],
      limits: { listsPerMin: 7 },
      onError: (error) => errors.push(error.message),
    });
    const reasonFor = (options) => listRooms({ game, url: server.url, ...options }).catch(({ reason }) => reason);
    const post = async (origin, body) => {
      const response = await fetch(`${server.url}/rooms`, { method: "POST", headers: { origin }, body });
      return [response.status, (await response.json()).reason];
    };
    expect(await post("https://other.example", "{}")).toEqual([403, "origin"]);
    expect(await post("https://game.example", "x".repeat(20_000))).toEqual([413, "malformed"]);
    expect(await post("https://game.example", "[")).toEqual([400, "malformed"]);
    expect(await reasonFor({ auth: () => "key" })).toEqual([]);
    expect([await reasonFor({}), await reasonFor({ auth: "down" }), errors]).toEqual(["auth", "unavailable", ["down"]]);
    expect(await reasonFor({ auth: "key", tags: { mode: 1 } })).toBe("tags");
    expect(await reasonFor({ auth: "key", game: walkers({ tickRate: 30 }) })).toBe("netcode");
    const old = listRooms({ game: walkers({ version: 2 }), url: server.url, auth: "key" });
    await expect(old).rejects.toMatchObject({ reason: "version", message: expect.stringContaining("Reload the page") });
    expect(await reasonFor({ auth: "key" })).toBe("limit");
    expect(await metric(server, 'limit_hits_total{limit="listsPerMin"}')).toBe(1);
  });

  it("names a URL at which there is no such server", async () => {
    const server = await serve();
    const { url } = server;
    await expect(listRooms({ game, url: `${url}/other` })).rejects.toThrow("answered with status 404");
    await server.close();
    await expect(listRooms({ game, url })).rejects.toThrow(`Cannot reach a tickproof server at ${url}.`);
  });
});

describe("a process's own address", () => {
  it.each([
    ["https://game.example", "wss://blue.game.example/tickproof", true],
    ["https://game.example", "https://game.example:8443", true],
    ["http://game.example", "https://blue.game.example", false],
    ["https://www.game.example", "https://blue.game.example", false],
    ["https://game.example", "https://othergame.example", false],
    ["https://evil.game.example", "https://game.example", false],
    ["null", "https://game.example", false],
  ])("lets a page from %s reach %s: %s", (origin, address, isAllowed) => {
    expect(isOriginNamed(origin, [], address)).toBe(isAllowed);
  });

  it("admits the page there, and reports once a page that could not come back", async () => {
    const errors = [];
    const server = await serveInMemory({
      address: "https://blue.game.example",
      onError: (error) => errors.push(error.message),
    });
    const from = (origin, host) => answerTo(server, { create: true }, { headers: { origin, host } });
    expect(await from("https://game.example", "blue.game.example")).toBe(server.rooms[0].code);
    expect(await from("https://other.example", "blue.game.example")).toBe("origin");
    expect(errors).toEqual([]);
    for (const index of [1, 2])
      expect(await from("https://www.game.example", "www.game.example")).toBe(server.rooms[index].code);
    expect(errors).toEqual([expect.stringMatching(/"https:\/\/www.game.example" cannot reconnect.*origins/)]);
  });
});
