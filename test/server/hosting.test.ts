import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer as createHttpServer, get } from "node:http";
import { createServer } from "tickproof/server";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { openLink, RefusedError } from "../../src/client/sockets/open-link.js";
import { socketUrl } from "../../src/client/sockets/socket-url.js";
import { AddressSet, clientAddress, isOriginAllowed } from "../../src/server/addresses.js";
import { LIMITS } from "../../src/server/limits.js";
import { TokenBucket } from "../../src/server/token-bucket.js";
import { announce, cleanOffer, iceUrls, isPublicCandidate } from "../../src/server/webrtc/ice.js";
import { bare, game, joined, metric, open, serve, serveInMemory, until, walkers, withHeaders } from "./support.js";

async function site() {
  const http = createHttpServer((request, response) => response.end(`the site's ${request.url}`));
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void http.close().closeAllConnections());
  return { http, base: `http://127.0.0.1:${http.address().port}` };
}

const textAt = async (url) => (await fetch(url)).text();

describe("attached to a server", () => {
  it("leaves its routes and its other WebSockets alone, also after closing", async () => {
    const { http, base } = await site();
    const server = await serve({ server: http, path: "/game" });
    new WebSocketServer({ server: http, path: "/chat" }).on("connection", (socket) => socket.close(4000));
    const chat = async () => (await once(new WebSocket(`${base}/chat`), "close"))[0];
    await joined(server);
    expect(await textAt(`${base}/game/health`)).toBe('{"status":"ok"}');
    expect([await textAt(`${base}/game/metrics`), await chat()]).toEqual(["the site's /game/metrics", 4000]);
    await server.close();
    expect([await textAt(`${base}/game/health`), await chat()]).toEqual(["the site's /game/health", 4000]);
  });

  it("lets it answer an upgrade that nobody takes, as it did before", async () => {
    const { http, base } = await site();
    await Promise.all([serve({ server: http }), serve({ server: http, path: "/second" })]);
    const [response] = await once(
      get(`${base}/page`, { headers: { connection: "upgrade", upgrade: "h2c" } }),
      "response",
    );
    expect((await response.toArray()).join("")).toBe("the site's /page");
  });
});

describe("who may come in", () => {
  it("is the server's own pages, those listed, and programs", async () => {
    const server = await serve({ origins: ["https://friend.example"] });
    const from = (origin, headers) => open(server, { WebSocket: withHeaders({ origin, ...headers }) });
    await Promise.all([from(new URL(server.url).origin), from("https://friend.example"), open(server)]);
    for (const origin of ["https://other.example", "http://127.0.0.1:1", "null"]) {
      await expect(from(origin, { "x-forwarded-host": "other.example" })).rejects.toMatchObject({ reason: "origin" });
    }
  });

  it("is whom authenticate names, before any room is made or looked up", async () => {
    const users = { key: "Ada" };
    const server = await serve({ authenticate: async ({ auth }) => users[auth?.token] });
    for (const options of [{ auth: { token: "wrong" } }, {}, { room: "AAAAAA" }]) {
      await expect(open(server, options)).rejects.toMatchObject({ name: "RefusedError", reason: "auth", retry: false });
    }
    expect(server.rooms).toEqual([]);
    await joined(server, { auth: { token: "key" } });
    expect(server.rooms[0].players).toEqual([
      {
        id: 1,
        seat: 0,
        bot: false,
        connected: true,
        limited: false,
        limitedPct: 0,
        identity: "Ada",
        join: {},
        ready: false,
      },
    ]);
  });

  it.each([
    ["throws", () => JSON.parse("{")],
    ["rejects", async () => JSON.parse("{")],
  ])("may try again while authenticate %s, and keeps its seat meanwhile", async (_name, fail) => {
    const errors = [];
    let isDown = true;
    const server = await serve({
      authenticate: () => (isDown ? fail() : "Ada"),
      onError: (error) => errors.push(error),
    });
    await expect(open(server)).rejects.toMatchObject({ reason: "unavailable", retry: true });
    expect([errors, server.rooms]).toEqual([[expect.any(SyntaxError)], []]);

    isDown = false;
    const client = await joined(server);
    const { token } = client.end.welcome;
    isDown = true;
    for (const guest of server.rooms[0].guests) guest.link.close();
    await until(() => errors.length > 1);
    isDown = false;
    await until(() => client.links.length === 2 && client.end.isWelcome);
    expect([client.refusal, client.end.welcome.token]).toEqual([undefined, token]);
  });

  it("has fresh credentials for each connection if auth is a function", async () => {
    const seen = [];
    const server = await serve({ authenticate: ({ auth }) => seen.push(auth) });
    const auth = async () => `token ${seen.length}`;
    await open(server, { auth });
    await open(server, { auth });
    expect(seen).toEqual(["token 0", "token 1"]);
  });

  it.each([
    ["https://game.test", "game.test:443", true],
    ["http://game.test", "GAME.test:80", true],
    ["https://game.test", "game.test:443 , inner.test:8080", true],
    ["https://[2001:db8::1]", "[2001:db8::1]:443", true],
    ["https://game.test:8443", "game.test:8443,inner.test", true],
    ["http://game.test", "game.test:443", false],
    ["https://game.test:8443", "game.test", false],
    ["https://inner.test", "game.test, inner.test", false],
    ["https://game.test", "other.test@game.test", false],
    ["null", "", false],
  ])("is a page on %s, behind a proxy that forwards the host %j: %s", (origin, host, isAllowed) => {
    const request = { headers: { origin, "x-forwarded-host": host }, socket: { remoteAddress: "::ffff:127.0.0.1" } };
    expect(isOriginAllowed(request, [], new AddressSet(["127.0.0.1"]))).toBe(isAllowed);
    expect(isOriginAllowed(request, [], new AddressSet([]))).toBe(false);
  });

  it.each([
    [["0.0.0.0/0"], "192.0.2.1, 10.0.0.1", "192.0.2.1"],
    [["127.0.0.1", "10.0.0.0/8"], "192.0.2.9,192.0.2.1:80, 10.0.0.1:81", "192.0.2.1"],
    [["::ffff:127.0.0.0/104"], "[2001:DB8::1]:443", "2001:db8::1"],
    [["127.0.0.1"], "192.0.2.1, unknown", "127.0.0.1"],
    [["127.0.0.1"], "0x7f.1", "127.0.0.1"],
    [["::1"], "192.0.2.1", "127.0.0.1"],
  ])("comes, through the proxies %j and the hops %j, from %s", (proxies, hops, address) => {
    const request = { headers: { "x-forwarded-for": hops }, socket: { remoteAddress: "127.0.0.1" } };
    expect(clientAddress(request, new AddressSet(proxies))).toBe(address);
  });
});

describe("starting", () => {
  it("says so when the port is in use", async () => {
    const { port } = await serve();
    await expect(createServer({ game, port })).rejects.toThrow(`Port ${port} on 127.0.0.1 is in use.`);
  });

  it.each([
    [{ game: undefined }, "game must be a game, as defineGame returns it."],
    [{ orgins: [] }, 'Did you mean "origins"?'],
    [{ origins: ["https://example.com/"] }, "with no path"],
    [{ limits: { rooms: 0 } }, "limits.rooms must be a whole number from 1"],
    [{ trustedProxies: ["10.0.0.0/33"] }, "an address, or a range"],
    [{ datagrams: { iceServers: [{ urls: ["stun:a.test", "turns:a.test"] }] } }, "a username and a credential"],
    [{ signalling: { iceServers: [{ urls: "turn:a.test", username: "me" }] } }, "a username and a credential"],
    [{ bots: {} }, "bots.count must be given."],
    [{ datagrams: { portRange: [9, 8] } }, "in that order"],
    [{ allowSettings: ["strde"] }, 'Did you mean "stride"?'],
    [{ server: createHttpServer() }, "either server, or port and host"],
    [{ replayGame: walkers({ events: {} }) }, "replayGame has other schemas"],
  ])("refuses wrong options (%#)", async (options, message) => {
    await expect(createServer({ game, port: 0, ...options })).rejects.toThrow(message);
  });

  it("gives the package's own commands a room's setup, seats and explanations", async () => {
    const match = { moveSeed: 7, stepSeed: 8, settings: { stride: 2, laps: 1 } };
    const explained = [];
    const server = await serve({}, { seatOf: ({ auth }) => auth });
    const room = server.createRoom({}, { match, startWith: 2, onExplained: ({ seat }) => explained.push(seat) });
    const first = joined(server, { room: room.code, auth: 1 });
    await until(() => room.players.length === 1);
    expect([room.phase, room.players[0].seat]).toEqual(["waiting", 1]);
    await joined(server, { room: room.code, auth: 0 });
    const { end } = await first;
    end.command("shove", {});
    await until(() => explained.includes(1));
    expect(end.welcome).toMatchObject({ moveSeed: 7, settings: match.settings });
  });
});

describe("metrics", () => {
  it("follow a match", async () => {
    const server = await serveInMemory({ bots: { count: 1, bot: () => () => ({ dx: 7 }) } });
    (await joined(server)).end.command("overflow", {});
    await until(() => metric(server, "round_trip_seconds_count"));
    for (const series of [
      "tick_seconds_count",
      "skew_seconds_count",
      "player_ticks_total",
      'rooms{phase="playing"}',
      'players{kind="connected"}',
      'players{kind="bot"}',
      'inputs_total{fate="applied"}',
      'bytes_total{direction="out",transport="websocket"}',
      'value_faults_total{kind="bad-value"}',
      'value_faults_total{kind="bot"}',
    ]) {
      await until(() => metric(server, series));
    }
  });

  it("are answered on loopback, but not through a proxy or when turned off", async () => {
    const statusOf = async (options, headers) =>
      (await fetch(`${(await serve(options)).url}/metrics`, { headers })).status;
    const proxied = { "x-forwarded-for": "192.0.2.1" };
    expect([await statusOf({}), await statusOf({}, proxied)]).toEqual([200, 404]);
    expect([await statusOf({ metricsRoute: false }), await statusOf({ metricsRoute: true }, proxied)]).toEqual([
      404, 200,
    ]);
  });

  it("are not answered where a proxy may have left no mark", async () => {
    const statusOf = async ({ url }, headers) =>
      (await once(get(`${url}/metrics`, { headers }), "response"))[0].statusCode;
    expect(await statusOf(await serve({ trustedProxies: ["192.0.2.1"] }))).toBe(404);
    const server = await serve();
    expect(await statusOf(server, { host: `localhost:${server.port}` })).toBe(200);
    for (const headers of [
      { host: `game.test:${server.port}` },
      { host: "127.0.0.1" },
      { "x-forwarded-proto": "https" },
    ]) {
      expect(await statusOf(server, headers)).toBe(404);
    }
  });

  it("are all in the manual, as is each limit with its default", async () => {
    // The formatter pads a table's cells.
    const manual = readFileSync(new URL("../../docs/hosting.md", import.meta.url), "utf8").replace(/ +/g, " ");
    for (const [, name] of (await (await serve()).metrics()).matchAll(/^# TYPE tickproof_(\w+)/gm)) {
      expect(manual).toContain(`\`${name}\``);
    }
    for (const [name, [value]] of Object.entries(LIMITS)) {
      expect(manual).toContain(`| \`${name}\` | ${value.toLocaleString("en-US")} |`);
    }
  });
});

describe("openLink", () => {
  it.each([
    ["", "https://game.example/play/", "wss://game.example/tickproof"],
    ["/rooms?key=1#top", "http://game.example:81/play/", "ws://game.example:81/rooms?key=1"],
    ["socket", "https://game.example/play/", "wss://game.example/play/socket"],
    ["http://localhost:8080", undefined, "ws://localhost:8080/tickproof"],
    ["wss://game.example/x", undefined, "wss://game.example/x"],
  ])("reads the URL %j", (url, page, expected) => {
    expect(socketUrl(url, page)).toBe(expected);
  });

  it("tells a server that is not there from a refusal", async () => {
    const { base } = await site();
    const error = await openLink({ url: `${base}?key=secret`, WebSocket }).catch((thrown) => thrown);
    expect(error).not.toBeInstanceOf(RefusedError);
    expect(error.message).toMatch(/^Cannot reach a tickproof server at ws:\S+\/tickproof\. /);
  });

  it("names what is missing or wrong", async () => {
    const { url } = await serve();
    onTestFinished(() => void vi.unstubAllGlobals());
    vi.stubGlobal("WebSocket", undefined);
    await expect(openLink({ url })).rejects.toThrow('Pass the option WebSocket, from "ws"');
    await expect(openLink({ url, WebSocket, transport: "datagrams" })).rejects.toThrow("option RTCPeerConnection");
    await expect(openLink({ url: "localhost:8080", WebSocket })).rejects.toThrow("url must be like");
  });
});

describe("signalling", () => {
  const candidate = (address) => `candidate:1 1 UDP 100 ${address} 5000 typ host`;

  it("takes no inner address from a client", () => {
    const inner = ["127.0.0.1", "10.1.2.3", "169.254.0.1", "::1", "::ffff:10.0.0.1", "fe80::1", "fd00::1", "a.local"];
    expect(inner.map(candidate).filter(isPublicCandidate)).toEqual([]);
    expect(["203.0.113.5", "2001:db8::1"].map(candidate).every(isPublicCandidate)).toBe(true);
    expect(cleanOffer(`v=0\nm=application 9\ra=${candidate("10.0.0.1")}\r\na=mid:0`)).toBe(
      "v=0\r\nm=application 9\r\na=mid:0",
    );
  });

  it("asks a function for each client's ICE servers, and plays without them if it fails", async () => {
    const errors = [];
    const login = (username) => ({ urls: "turn:127.0.0.1:9", username, credential: "secret" });
    const server = await serve({
      authenticate: ({ auth }) => auth,
      datagrams: { iceServers: async ({ identity }) => (identity === "unlucky" ? JSON.parse("{") : [login(identity)]) },
      onError: (error) => errors.push(error),
    });
    const told = async (auth) => (await bare(server, { auth, datagrams: true })).heard[0].iceServers;
    expect([await told("Ada"), await told("Bo"), await told("")]).toEqual([[login("Ada")], [login("Bo")], undefined]);
    expect([await told("unlucky"), errors]).toEqual([[], [expect.any(SyntaxError)]]);
  });

  it("announces the public address, and hands TURN its credentials", () => {
    expect(announce(`a=${candidate("10.0.0.1")}`, "203.0.113.5")).toBe(candidate("203.0.113.5"));
    const servers = [{ urls: ["stun:a.example", "turn:a.example:3478"], username: "1:me", credential: "p@ss" }];
    expect(iceUrls(servers)).toEqual(["stun:a.example", "turn:1%3Ame:p%40ss@a.example:3478"]);
  });
});

it("a token bucket refills at its rate, to no more than its amount, and pays off a debt first", () => {
  const bucket = new TokenBucket(2, 1000);
  expect([0, 0, 0, 499, 501, 501].map((nowMs) => bucket.take(nowMs))).toEqual([true, true, false, false, true, false]);
  bucket.charge(6, 9000);
  expect([bucket.left(10_000), bucket.left(99_000)]).toEqual([-2, 2]);
});
