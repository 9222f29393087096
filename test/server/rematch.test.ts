import { describe, expect, it } from "vitest";
import { defineMetrics } from "../../src/metrics/define.js";
import { club, clubGame, MODES, playing, recorded, stateOf } from "./club.js";
import { inMemory, metric, now, settled, sleep, until } from "./support.js";

const places = (room) => room.people.map(({ id, seat, bot }) => ({ id, seat, bot }));

describe.each(MODES)("in %s mode", (mode) => {
  it("players, bots and spectators play on over the same sockets, and each match has its own record", async () => {
    const ends = [];
    const onEnd = (room, outcome) => {
      if (room.match < 3) room.rematch(room.match === 1 ? { settings: { stride: 3 } } : { settings: { laps: 2 } });
      room.send("level", { to: room.match });
      ends.push({ outcome, atMs: now(), played: room.participants.length, ...recorded(game, room.recording()) });
    };
    const game = clubGame(mode);
    const { server, room, enter, errors } = await club({
      game,
      onEnd,
      bots: { count: 1, bot: () => () => ({ dx: 1 }) },
    });
    const clients = [await enter("Ada"), await enter("Bob"), await enter("Cat", { spectator: true })];
    await playing(clients);
    const identify = () => [places(room), clients.map(({ token, seat, id }) => [token, seat, id])];
    const [before, links] = [identify(), clients.map(({ link }) => link)];
    for (const match of [1, 2, 3]) {
      await playing(clients, match);
      // The room does not sit out its wait for acknowledgements.
      if (match > 1) expect(now() - ends.at(-1).atMs).toBeLessThan(1000);
      await until(() => stateOf(clients[2]).world.level === match - 1 && stateOf(clients[2]).players.length === 3);
      clients[match % 2].send("win", {});
      await until(
        () => ends.length === match && clients.every(({ status, match: own }) => status === "ended" || own > match),
      );
    }
    expect(identify()).toEqual(before);
    expect(clients.every(({ link }, index) => link === links[index])).toBe(true);
    const [ada, bob] = clients.map(({ seat }) => seat);
    expect(ends.map(({ outcome }) => outcome.winner)).toEqual([bob, ada, bob]);
    expect(ends.map(({ ticks }) => ticks.at(-1).outcome.winner)).toEqual([bob, ada, bob]);
    expect(ends.map(({ settings }) => Object.values(settings))).toEqual([
      [1, 1],
      [3, 1],
      [3, 2],
    ]);
    expect(new Set(ends.flatMap(({ moveSeed, stepSeed }) => [moveSeed, stepSeed])).size).toBe(6);
    expect(ends.map(({ played, all }) => [played, all("joins").length])).toEqual(Array(3).fill([3, 3]));
    expect([errors, await metric(server, "desyncs_total")]).toEqual([[], 0]);
    expect((await server.metrics()).match(/^tickproof_dropped_packets_total.* [1-9]\d*$/gm)).toBeNull();
  });

  it("a player who was away comes back to its seat in the new match", async () => {
    const { room, enter } = await club({ game: clubGame(mode), onEnd: (ended) => ended.rematch() });
    const gate = { isShut: false };
    class Gated extends inMemory().WebSocket {
      constructor(url) {
        super(url);
        if (gate.isShut) this.terminate();
      }
    }
    const [ada, bob] = [await enter("Ada"), await enter("Bob", { WebSocket: Gated })];
    await playing([ada, bob]);
    gate.isShut = true;
    bob.driver.reconnect();
    ada.send("win", {});
    await playing([ada], 2);
    expect(room.players.map(({ connected }) => connected)).toEqual([true, false]);
    // The others play on meanwhile.
    await settled(sleep(500));
    room.send("level", { to: 1 });
    await until(() => stateOf(ada).world.level === 1);
    expect(ada.driver.end.dropped.malformed).toBe(0);
    gate.isShut = false;
    await playing([bob], 2);
    expect(bob.seat).toBe(1);
  });
});

it("with a lobby everyone readies again, nobody is shown as away, and a newcomer can take a free seat", async () => {
  const game = clubGame("server", { netcode: { graceMs: 0 } });
  const joins = [];
  const hooks = { onEnd: (room) => room.rematch(), onJoin: (_room, { identity }) => joins.push(identity) };
  const { room, enter } = await club({ game, lobby: true, ...hooks });
  const [ada, bob] = [await enter("Ada"), await enter("Bob")];
  const away = [];
  ada.subscribe(() => away.push(...ada.people.filter(({ connected }) => !connected)));
  for (const client of [ada, bob]) client.ready();
  await playing([ada, bob]);
  ada.send("win", {});
  await until(() => room.phase === "ended");
  const cat = await enter("Cat");
  await settled(sleep(300));
  expect([room.match, room.phase, ada.status, room.participants]).toEqual([2, "waiting", "waiting", []]);
  expect(ada.people.map(({ ready }) => ready)).toEqual([false, false, false]);
  bob.choose({ team: 1 });
  for (const client of [ada, bob, cat]) client.ready();
  await playing([ada, bob, cat], 2);
  expect([stateOf(ada).players[1].team, away, joins]).toEqual([1, [], ["Ada", "Bob", "Cat"]]);
});

it("a slow onEnd holds nobody up, and reads its own match even after the next has ended", async () => {
  const seen = [];
  let release;
  const held = new Promise((resolve) => (release = resolve));
  const onEnd = async (room, outcome) => {
    await sleep(100);
    if (room.match === 1) room.rematch();
    await held;
    const played = room.participants.map(({ identity, left }) => `${identity} ${left}`);
    seen.push([outcome.winner, recorded(game, room.recording()).ticks.at(-1).outcome.winner, ...played]);
  };
  const game = clubGame();
  const { room, enter } = await club({ game, onEnd });
  const [ada, bob, cat] = [await enter("Ada"), await enter("Bob"), await enter("Cat")];
  await playing([ada, bob, cat]);
  cat.leave();
  ada.send("win", {});
  await playing([ada, bob], 2);
  expect(recorded(game, room.recording()).ticks.at(-1).ended).toBe(true);
  bob.send("win", {});
  await until(() => room.phase === "ended");
  release();
  await until(() => seen.length === 2);
  expect(seen).toEqual([
    [0, 0, "Ada null", "Bob null", "Cat left"],
    [1, 1, "Ada null", "Bob null"],
  ]);
});

it("a client that has gone silent delays a rematch by seconds, and can be kicked meanwhile", async () => {
  const { room, enter } = await club({ onEnd: (ended) => ended.rematch() });
  const [ada, bob, cat] = [await enter("Ada"), await enter("Bob"), await enter("Cat")];
  await playing([ada, bob, cat]);
  cat.link.send = () => {};
  const startMs = now();
  ada.send("win", {});
  await playing([ada, bob], 2);
  expect(now() - startMs).toBeLessThan(4600);
  room.kick(2, "Silent.");
  await until(() => cat.status === "closed");
  expect(cat.snapshot().error.reason).toBe("kicked");
});

it("a hello that a rematch overtakes still gets one seat", async () => {
  const { room, enter } = await club();
  const [ada, bob] = [await enter("Ada"), await enter("Bob")];
  await playing([ada, bob]);
  ada.send("win", {});
  await until(() => bob.status === "ended");
  const queue = [];
  class Slow extends inMemory().WebSocket {
    send(data) {
      if (typeof data === "string") return super.send(data);
      const copy = data.slice();
      queue.push(sleep(300).then(() => super.send(copy)));
    }
  }
  const entering = enter("Cat", { WebSocket: Slow });
  await until(() => queue.length > 0);
  room.rematch();
  await playing([ada, bob, await entering], 2);
  expect(room.players.map(({ identity }) => identity)).toEqual(["Ada", "Bob", "Cat"]);
});

it("rematch throws before the end or at wrong settings, and does nothing on a server that drains", async () => {
  const { server, room, enter } = await club();
  expect(() => room.rematch()).toThrow("match 1 has not started");
  const [ada, bob] = [await enter("Ada"), await enter("Bob")];
  await playing([ada, bob]);
  expect(() => room.rematch()).toThrow("match 1 is still being played");
  ada.send("win", {});
  await until(() => room.phase === "ended");
  expect(() => room.rematch({ settings: { stride: 99 } })).toThrow("settings.stride");
  expect(() => room.rematch({ stride: 2 })).toThrow("stride");
  expect(() => room.send("win")).toThrow("serverCommands");
  expect(room.rematch()).toBe(true);
  const drained = server.drain();
  expect(room.rematch()).toBe(false);
  await settled(drained);
  expect([room.match, room.phase, room.rematch()]).toEqual([1, "closed", false]);
});

it("each match has its own metrics", async () => {
  const game = clubGame();
  const metrics = defineMetrics(game, (m) => ({ play: { ticks: m.team.ticks.count() } }));
  const counts = [];
  const onEnd = async (room) => {
    room.rematch();
    await sleep(500);
    counts.push([room.metrics().team["play.ticks"], recorded(game, room.recording()).ticks.length]);
  };
  const { enter } = await club({ game, metrics, onEnd });
  const clients = [await enter("Ada"), await enter("Bob")];
  for (const match of [1, 2]) {
    await playing(clients, match);
    clients[0].send("win", {});
    await until(() => counts.length === match);
  }
  // Tick 0 is the setup, which is recorded and not played.
  for (const [counted, inRecording] of counts) expect(counted).toBe(inRecording - 1);
});
