import { once } from "node:events";
import { request } from "node:http";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ANSWER, OFFER, RULES, signalling } from "./support.js";

const from = (address: string) => ({ headers: { "x-forwarded-for": address } });

test.each([
  ["guessesPerMin", 20, "join", { game: RULES, room: "AAAAAA", spectator: false }],
  ["hostRequestsPerMin", 120, "host/resign", { hostToken: "x" }],
  ["guestRequestsPerMin", 480, "guest/find", { token: "x", canHost: true }],
  ["lobbyRequestsPerMin", 60, "lobby", { game: RULES }],
  ["createsPerMin", 30, "create", { game: RULES, seats: 2, listed: false }],
])("%s allows an address %i, and then says how long to wait", async (limit, most, route, body) => {
  for (const [limits, allowed] of [
    [{}, most],
    [{ [limit]: 2 }, 2],
  ]) {
    const { clock, ask } = await signalling({ limits, trustedProxies: ["127.0.0.1"] });
    for (let count = 0; count < allowed; count++) expect((await ask(route, body)).status).not.toBe(429);
    const waitSec = Math.ceil(60 / allowed);
    expect(await ask(route, body)).toMatchObject({
      status: 429,
      reason: "limit",
      retry: true,
      headers: { "retry-after": String(waitSec) },
    });
    expect((await ask(route, body, from("127.0.0.2"))).status).not.toBe(429);
    clock.advance(waitSec * 1000);
    expect((await ask(route, body)).status).not.toBe(429);
  }
});

test("past the limit on guesses, a right code and a wrong one look the same", async () => {
  const { create, join } = await signalling({ limits: { guessesPerMin: 1 } });
  const { room } = await create();
  expect([(await join(room)).status, (await join(room)).status, (await join("AAAAAA")).status]).toEqual([
    200, 429, 429,
  ]);
});

test("a room made by asking for any counts as made", async () => {
  const { ask } = await signalling({ limits: { createsPerMin: 1 } });
  const status = async () => (await ask("match", { game: RULES, seats: 2, spectator: false })).status;
  expect([await status(), await status(), await status()]).toEqual([200, 200, 429]);
});

test("a forwarded address counts for nothing unless the proxy is trusted", async () => {
  const { create } = await signalling({ limits: { createsPerMin: 1 } });
  expect((await create({}, from("127.0.0.2"))).status).toBe(200);
  expect((await create({}, from("127.0.0.3"))).status).toBe(429);
});

test("a page from another origin is refused in words that it can read, and spends nothing", async () => {
  const { ask, create } = await signalling({ origins: ["https://game.test"], limits: { createsPerMin: 1 } });
  const page = (origin: string, method = "POST") => ({ method, headers: { origin } });
  expect(await create({}, page("https://other.test"))).toMatchObject({
    status: 403,
    reason: "origin",
    headers: { "access-control-allow-origin": "https://other.test" },
  });
  expect((await ask("create", "", page("https://other.test", "OPTIONS"))).status).toBe(403);
  expect((await ask("create", "", page("https://game.test", "OPTIONS"))).status).toBe(204);
  expect(await create({}, page("https://game.test"))).toMatchObject({
    status: 200,
    headers: { "access-control-allow-origin": "https://game.test", "access-control-expose-headers": "retry-after" },
  });
});

test("other versions, routes and methods are refused, and other paths are left to the server's owner", async () => {
  const { ask, server } = await signalling();
  for (const route of ["../v2/lobby", "constructor", ""]) expect((await ask(route, {})).reason).toBe("protocol");
  expect((await ask("lobby", "", { method: "GET" })).status).toBe(405);
  expect(await (await fetch(`${server.url}/other`)).text()).toBe("not signalling");
  expect(await (await fetch(`${server.url}/health`)).json()).toEqual({ status: "ok" });
});

test("the table of rooms is bounded, and an expired room makes way", async () => {
  const { clock, create } = await signalling({ limits: { rooms: 2 } });
  expect([(await create()).status, (await create()).status, (await create()).status]).toEqual([200, 200, 429]);
  clock.advance(64_000);
  expect((await create()).status).toBe(200);
});

test("a room's members are bounded, and only one who is long gone makes way", async () => {
  const { clock, create, join, describe, found } = await signalling({ limits: { membersPerRoom: 3 } });
  const host = await create();
  const [linked, gone] = [await join(host.room), await join(host.room)];
  await describe(host, 2, [linked]);
  clock.advance(29_999);
  expect((await join(host.room)).reason).toBe("full");
  clock.advance(1);
  expect([(await join(host.room)).status, (await join(host.room)).reason]).toEqual([200, "full"]);
  expect([(await found(gone, true)).status, (await found(linked, true)).status]).toEqual([401, 200]);
});

test("a body may be as large as the limit and no larger, and may not take for ever", async () => {
  const { ask, clock, server, http } = await signalling();
  const body = JSON.stringify({ game: RULES });
  expect((await ask("lobby", body.padEnd(8192))).status).toBe(200);
  expect((await ask("lobby", body.padEnd(8193))).status).toBe(413);

  const emit = http.emit;
  http.emit = function (event, ...values) {
    const result = emit.call(this, event, ...values);
    if (event === "request") clock.advance(10_000);
    return result;
  };
  const slow = request(`${server.url}/signal/v1/lobby`, { method: "POST" });
  slow.write("{");
  expect((await once(slow, "response"))[0].statusCode).toBe(408);
  slow.destroy();
});

test("one guest's unread signals are bounded, and keep no other guest out", async () => {
  const { ask, create, join, poll } = await signalling();
  const host = await create();
  const [bo, cy] = [await join(host.room), await join(host.room)];
  const small = { ...OFFER, type: "candidates", sdp: "" };
  const half = { ...small, sdp: "x".repeat(4096 - JSON.stringify(small).length) };
  const send = async ({ token }, signal) => (await ask("guest/send", { token, term: 1, signal })).status;
  expect([await send(bo, half), await send(bo, half), await send(bo, small)]).toEqual([200, 200, 429]);
  expect([await send(cy, OFFER), await send(bo, OFFER)]).toEqual([200, 200]);
  expect((await (await poll(host)).reply).letters).toHaveLength(2);
});

test("no damaged body gets more than a refusal, or harms another room", async () => {
  const rates = ["guesses", "hostRequests", "guestRequests", "lobbyRequests", "creates"];
  const s = await signalling({ limits: Object.fromEntries(rates.map((rate) => [`${rate}PerMin`, 1e6])) });
  const bystander = await s.create();
  const { room, hostToken } = await s.create({ listed: true });
  const { token, identity } = await s.join(room);
  const valid = Object.entries({
    lobby: { game: RULES },
    create: { game: RULES, seats: 2, listed: true },
    match: { game: RULES, seats: 2, spectator: false },
    join: { game: RULES, room, spectator: true },
    rejoin: { game: RULES, room, token },
    "guest/find": { token, canHost: false },
    "guest/send": { token, term: 1, signal: OFFER },
    "guest/poll": { token, term: 1, after: 0 },
    "host/poll": { hostToken, after: 0 },
    "host/send": { hostToken, to: identity, signal: ANSWER },
    "host/describe": { hostToken, players: 1, isOpen: true, guests: [identity] },
  });
  const byValue = fc.tuple(fc.nat(), fc.jsonValue({ maxDepth: 2 })).map(([index, value]) => (text: string) => {
    let fields = 0;
    JSON.parse(text, (_, old) => ++fields && old);
    let field = index % fields;
    return JSON.stringify(JSON.parse(text, (_, old) => (field-- === 0 ? value : old)));
  });
  const byByte = fc
    .tuple(fc.nat(), fc.nat(3), fc.uint8Array({ maxLength: 3 }))
    .map(([at, cut, bytes]) => (text: string) => {
      const whole = Buffer.from(text);
      return Buffer.concat([whole.subarray(0, at % whole.length), bytes, whole.subarray((at % whole.length) + cut)]);
    });
  const statuses = new Set();
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...valid), fc.oneof(byValue, byByte), async ([route, body], damage) => {
      const held = await s.hold(route, damage(JSON.stringify(body)));
      if (held.isHeld()) return held.hangUp();
      const { status, message } = await held.reply;
      statuses.add(status);
      expect(status).toBeLessThan(500);
      if (status !== 200) expect(message).toMatch(/^[A-Z].+\.$/);
    }),
    { seed: 5, numRuns: 1500 },
  );
  expect([...statuses]).toEqual(expect.arrayContaining([200, 400, 401, 404, 409]));
  expect((await s.join(bystander.room)).status).toBe(200);
});
