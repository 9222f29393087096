import { describe, expect, test } from "vitest";
import { ANSWER, OFFER, RULES, signalling } from "./support.js";

/** A room whose host has links to two guests. */
async function party(options = {}) {
  const s = await signalling(options);
  const host = await s.create();
  const [bo, cy] = [await s.join(host.room), await s.join(host.room)];
  await s.describe(host, 3, [bo, cy]);
  return { ...s, host, bo, cy };
}

describe("joining", () => {
  test("a code is short, unambiguous and forgiving, and only a room's maker gets a host token", async () => {
    const { create, join } = await signalling();
    const host = await create();
    expect(host.room).toMatch(/^[^AEIOUYL01258a-z]{6}$/);
    const guest = await join(` ${host.room.slice(0, 3)}-${host.room.slice(3).toLowerCase()}`);
    expect(guest).toMatchObject({ room: host.room, iceServers: [] });
    expect(guest.hostToken).toBeUndefined();
    expect(new Set([host.identity, host.token, host.hostToken, guest.identity, guest.token]).size).toBe(5);
  });

  test("members are told the ICE servers that were configured", async () => {
    const iceServers = [{ urls: "turn:127.0.0.1:3478", username: "a", credential: "b" }];
    expect((await party({ iceServers })).bo.iceServers).toEqual(iceServers);
  });

  test.each([
    [{ name: "chess" }, "game", "another game"],
    [{ version: "2" }, "version", "another version"],
    [{ schemaHash: 8 }, "schema", "other schemas"],
    [{ netcodeHash: 8 }, "netcode", "another tick rate"],
  ])("a peer with %o is told how its rules differ, also when it returns", async (change, reason, words) => {
    const { ask, join, host, bo } = await party();
    const game = { ...RULES, ...change };
    const refusal = { status: 409, reason, message: expect.stringContaining(words), retry: false };
    expect(await join(host.room, { game })).toMatchObject(refusal);
    expect(await ask("rejoin", { game, room: host.room, token: bo.token })).toMatchObject(refusal);
  });

  test("a full room and an ended match say so, and still take spectators and those who return", async () => {
    const { ask, join, describe, host, bo } = await party();
    await describe(host, 4, [], false);
    expect(await join(host.room)).toMatchObject({
      reason: "full",
      message: expect.stringContaining("seats are taken"),
    });
    expect((await join(host.room, { spectator: true })).status).toBe(200);
    expect((await ask("rejoin", { game: RULES, room: host.room, token: bo.token })).identity).toBe(bo.identity);
    await describe(host, 2, [], false);
    expect((await join(host.room)).reason).toBe("ended");
  });

  test("a wrong token says nothing about a code, and one kind of token does not pass for the other", async () => {
    const { ask, host, bo } = await party();
    const replies = [
      await ask("rejoin", { game: RULES, room: host.room, token: "x" }),
      await ask("rejoin", { game: RULES, room: "AAAAAA", token: "x" }),
      await ask("rejoin", { game: RULES, room: "AAAAAA", token: bo.token }),
      await ask("host/resign", { hostToken: host.token }),
      await ask("guest/find", { token: host.hostToken, canHost: true }),
    ];
    expect(new Set(replies.map(({ status, reason }) => `${status} ${reason}`))).toEqual(new Set(["401 token"]));
  });

  test("the lobby shows listed rooms of the same rules that have a host, open ones first and then the fullest", async () => {
    const { ask, create, describe } = await signalling();
    await create();
    await create({ listed: true, game: { ...RULES, version: "2" } });
    const rooms = [];
    for (const players of [4, 1, 3, 2]) {
      rooms.push(await create({ listed: true }));
      await describe(rooms.at(-1), players, [], players < 4);
    }
    await ask("host/resign", rooms[3]);
    expect((await ask("lobby", { game: RULES })).rooms).toEqual([
      { room: rooms[2].room, players: 3, seats: 4, isOpen: true },
      { room: rooms[1].room, players: 1, seats: 4, isOpen: true },
      { room: rooms[0].room, players: 4, seats: 4, isOpen: false },
    ]);
  });

  test("peers that ask for any room at once fill one after another", async () => {
    const { ask } = await signalling();
    const peers = await Promise.all(
      Array.from({ length: 9 }, () => ask("match", { game: RULES, seats: 4, spectator: false })),
    );
    const hosts = peers.filter(({ hostToken }) => hostToken);
    expect(hosts.map(({ room }) => peers.filter((each) => each.room === room).length).sort()).toEqual([1, 4, 4]);
  });
});

describe("signals", () => {
  test("go between the host and each guest under the sender's own identity, and stay until acknowledged", async () => {
    const { ask, hold, poll, found, host, bo, cy } = await party();
    const waiting = await poll(host);
    const { term } = await found(bo, false);
    expect(waiting.isHeld()).toBe(true);
    await ask("guest/send", { token: bo.token, term, signal: { ...OFFER, from: cy.identity } });
    expect((await waiting.reply).letters).toEqual([{ ...OFFER, from: bo.identity, number: 1 }]);
    await ask("guest/send", { token: cy.token, term, signal: OFFER });
    expect((await (await poll(host)).reply).letters.map(({ from }) => from)).toEqual([bo.identity, cy.identity]);
    expect((await poll(host, 2)).isHeld()).toBe(true);

    const [bos, cys] = [
      await hold("guest/poll", { token: bo.token, term, after: 0 }),
      await hold("guest/poll", { token: cy.token, term, after: 0 }),
    ];
    await ask("host/send", { hostToken: host.hostToken, to: bo.identity, signal: ANSWER });
    expect(await bos.reply).toMatchObject({ letters: [{ ...ANSWER, from: host.identity }], hostHasGone: false });
    expect(cys.isHeld()).toBe(true);
  });

  test("a poll comes back empty after ten seconds, or when its token makes another", async () => {
    const { clock, poll, host } = await party();
    const first = await poll(host);
    const second = await poll(host);
    expect((await first.reply).letters).toEqual([]);
    clock.advance(9999);
    expect(second.isHeld()).toBe(true);
    clock.advance(1);
    expect((await second.reply).letters).toEqual([]);
  });
});

describe("a change of host", () => {
  test("after a resignation, the first who can host does, and the rest are sent to it", async () => {
    const { ask, find, found, poll, join, host, bo, cy } = await party();
    const oldPoll = await poll(host);
    await ask("host/resign", host);
    const newcomer = await find(await join(host.room), false);
    expect(newcomer.isHeld()).toBe(true);
    const elected = await found(cy, true);
    expect(elected).toMatchObject({ hostToken: expect.any(String), formerHost: host.identity });
    expect([(await found(bo, true)).term, (await newcomer.reply).term]).toEqual([2, 2]);
    expect((await oldPoll.reply).reason).toBe("deposed");
    expect((await ask("host/resign", host)).reason).toBe("deposed");
    expect((await poll(elected)).isHeld()).toBe(true);
  });

  test("a host that keeps polling is never deposed, however long others ask", async () => {
    const { clock, found, poll, host, bo } = await party();
    for (let round = 0; round < 10; round++) {
      await poll(host);
      clock.advance(9000);
      expect((await found(bo, true)).term).toBe(1);
      clock.advance(1000 + 3999);
      expect((await found(bo, true)).term).toBe(1);
    }
  });

  test("a host that takes an offer and falls silent is replaced after four seconds, and learns so", async () => {
    const { clock, ask, hold, found, poll, host, bo } = await party();
    await poll(host);
    await ask("guest/send", { token: bo.token, term: 1, signal: OFFER });
    clock.advance(3999);
    const waiting = await hold("guest/poll", { token: bo.token, term: 1, after: 0 });
    expect(waiting.isHeld()).toBe(true);
    clock.advance(1);
    expect((await waiting.reply).hostHasGone).toBe(true);
    const elected = await found(bo, true);
    expect((await (await poll(host)).reply).reason).toBe("deposed");
    await ask("guest/send", { token: host.token, term: 1, signal: OFFER });
    expect((await poll(elected)).isHeld()).toBe(true);
  });

  test("a host whose poll is cut off has a second and a half to come back", async () => {
    const { clock, found, poll, host, bo } = await party();
    for (let cut = 0; cut < 2; cut++) {
      await (await poll(host)).hangUp();
      clock.advance(1499);
      expect((await found(bo, true)).term).toBe(1);
    }
    clock.advance(1);
    expect((await found(bo, true)).formerHost).toBe(host.identity);
  });

  test("a host that was told to wait is not deposed for waiting", async () => {
    const { clock, ask, found, host, bo } = await party({ limits: { hostRequestsPerMin: 1 } });
    expect((await ask("host/poll", { ...host, after: 0 })).headers["retry-after"]).toBe("60");
    clock.advance(60_000);
    expect((await found(bo, true)).term).toBe(1);
  });

  test("one who cannot host waits ten seconds for an heir, and not at all if there can be none", async () => {
    const { clock, ask, create, found, find, host } = await party();
    await ask("host/resign", host);
    clock.advance(7999);
    const waiting = await find(host, false);
    clock.advance(2000);
    expect((await waiting.reply).term).toBeNull();
    clock.advance(1);
    const refusal = { reason: "room", message: expect.stringContaining("nobody was left to take over") };
    expect(await found(host, false)).toMatchObject(refusal);

    const alone = await create();
    await ask("host/resign", alone);
    expect(await found(alone, false)).toMatchObject(refusal);
  });

  test("a room with no host expires after a minute, with its code and its tokens", async () => {
    const { clock, ask, join, found, host, bo } = await party();
    await ask("host/resign", host);
    clock.advance(59_999);
    expect((await join(host.room)).status).toBe(200);
    clock.advance(1);
    expect(await join(host.room)).toMatchObject({
      status: 404,
      message: expect.stringContaining("No room has that code"),
    });
    expect((await found(bo, true)).reason).toBe("token");
  });
});
