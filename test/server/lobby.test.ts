import { expect, it } from "vitest";
import { createRandom } from "../../src/index.js";
import { mutateText, pick } from "../fuzz/mutations.js";
import { club, clubGame, MODES, playing, stateOf } from "./club.js";
import { bare, inMemory, metric, settled, sleep, until } from "./support.js";

const pause = (durationMs) => settled(sleep(durationMs));
const reasons = (client) => client.declines.map(({ reason }) => reason);

/** A WebSocket class that lists its sockets, and the text frames that they receive. */
function tapped() {
  const tap = { sockets: [], texts: [] };
  tap.WebSocket = class extends inMemory().WebSocket {
    constructor(url) {
      super(url);
      tap.sockets.push(this);
      this.on("message", (data, isBinary) => isBinary || tap.texts.push(String(data)));
    }
  };
  return tap;
}

it.each(MODES)(
  "in %s mode a match waits until each connected player is ready, and uses their choices",
  async (mode) => {
    const { room, enter } = await club({ game: clubGame(mode, { netcode: { mode } }), lobby: true });
    const [ada, bob, cat] = [await enter("Ada"), await enter("Bob"), await enter("Cat")];
    const watcher = await enter("Dan", { spectator: true });
    ada.choose({ team: 1 });
    ada.ready();
    bob.ready();
    await until(() => watcher.people[0].join.team === 1 && watcher.people[1].ready);
    await pause(200);
    expect(room.phase).toBe("waiting");
    cat.driver.stop();
    await pause(1000);
    expect(room.phase).toBe("waiting");
    await playing([ada, bob, watcher]);
    expect(stateOf(watcher).players.map(({ team }) => team)).toEqual([1, 0, 0]);
    ada.choose({ team: 0 });
    await until(() => ada.declines.length > 0);
    expect([reasons(ada), room.players[0].join.team]).toEqual([["playing"], 1]);
  },
);

it("bots are always ready, but do not start a match for a player who is away", async () => {
  const { room, enter } = await club({ lobby: true, bots: { count: 2 } });
  const ada = await enter("Ada");
  await until(() => ada.people.length === 3);
  expect(ada.people.map(({ ready }) => ready)).toEqual([false, true, true]);
  ada.ready();
  ada.driver.stop();
  await pause(300);
  expect(room.phase).toBe("waiting");
});

it("joinAs answers choices in order, and the match waits for the answer", async () => {
  const joinAs = async (name, asked, room) => {
    if (room.people.some(({ identity }) => identity === name)) await sleep(asked.name === "slow" ? 400 : 50);
    return asked.name === "rude" ? "Choose another name." : asked;
  };
  const { enter } = await club({ lobby: true, joinAs });
  const [ada, bob] = [await enter("Ada"), await enter("Bob")];
  bob.choose({ name: "rude" });
  bob.ready();
  ada.choose({ name: "slow" });
  ada.choose({ name: "quick" });
  ada.ready();
  await playing([ada, bob]);
  expect(stateOf(bob).players.map(({ name }) => name)).toEqual(["quick", ""]);
  expect(bob.declines).toEqual([{ request: "choose", reason: "join", message: "Choose another name." }]);
});

it("chat reaches everyone unchanged, before, during and after a match", async () => {
  const { enter } = await club();
  const [ada, watcher] = [await enter("Ada"), await enter("Dan", { spectator: true })];
  const lines = ['<img src=x onerror="alert(1)">\u001b[2J', "=1+1 ✓\n", "gg"];
  watcher.chat(lines[0]);
  await playing([ada, await enter("Bob")]);
  ada.chat(lines[1]);
  ada.send("win", {});
  await until(() => watcher.status === "ended");
  ada.chat(lines[2]);
  await until(() => watcher.chats.length === 3);
  expect(watcher.chats.map(({ from, text }) => [from.seat, text])).toEqual([
    [null, lines[0]],
    [0, lines[1]],
    [0, lines[2]],
  ]);
});

it("chat is limited in length, for each person across reconnects, and for the room; a flood is sent away", async () => {
  const left = [];
  const limits = { chatsPerMin: 4, roomChatsPerMin: 3, chatLength: 5 };
  const { server, enter } = await club({ lobby: true, limits, onLeave: (_room, _person, why) => left.push(why) });
  const [ada, bob] = [await enter("Ada"), await enter("Bob")];
  for (const text of ["123456", " ", "12345", "b"]) ada.chat(text);
  await until(() => bob.chats.length === 2);
  const again = await enter("Ada", { token: ada.token });
  again.chat("c");
  for (const text of ["d", "e"]) bob.chat(text);
  await until(() => again.declines.length + bob.declines.length === 2);
  expect([ada, again, bob].map(reasons)).toEqual([["length", "length"], ["limit"], ["limit"]]);
  expect(bob.chats.map(({ text }) => text)).toEqual(["12345", "b", "d"]);
  expect(await metric(server, 'limit_hits_total{limit="roomChatsPerMin"}')).toBe(1);
  for (let count = 0; count < 200; count++) again.chat("x");
  await until(() => left.length > 0);
  expect([left, bob.status]).toEqual([["abuse"], "waiting"]);
});

it("someone who has not been welcomed is not heard, and a server can do without chat", async () => {
  const { server, room, enter } = await club({ limits: { chatsPerMin: 0 } });
  const ada = await enter("Ada");
  const { socket, heard } = await bare(server, { auth: "Eve", room: room.code });
  socket.send(JSON.stringify({ type: "chat", text: "hi" }));
  ada.chat("hi");
  await until(() => heard.length === 2 && ada.declines.length === 1);
  expect([heard[1].reason, reasons(ada), ada.chats]).toEqual(["unseated", ["disabled"], []]);
});

it("a change costs each client the same few bytes, however many are in the room", async () => {
  const { enter } = await club({ game: clubGame("server", { seats: { min: 2, max: 24 } }), lobby: true });
  const tap = tapped();
  const first = await enter("Ada", { WebSocket: tap.WebSocket });
  const others = await Promise.all(Array.from({ length: 23 }, (_, index) => enter(`P${index}`)));
  await until(() => first.people.length === 24);
  tap.texts.length = 0;
  others[5].ready();
  await until(() => first.people.some(({ ready }) => ready));
  expect(tap.texts.join("").length).toBeLessThan(150);
  expect(first.people).toEqual(others[22].people);
});

it("mutated requests are carried out, declined or sent away, and never harm the room", async () => {
  const many = 1_000_000;
  const limits = { chatsPerMin: many, choicesPerMin: many, connectsPerMin: many };
  const { room, enter, errors } = await club({ lobby: true, limits });
  const [ada, tap, random] = [await enter("Ada"), tapped(), createRandom(1)];
  const requests = [
    { type: "ready", ready: true },
    { type: "chat", text: "hello" },
  ];
  let eve;
  for (let round = 0; round < 40; round++) {
    if (eve?.status !== "waiting") eve = await enter("Eve", { WebSocket: tap.WebSocket, spectator: round % 2 === 0 });
    const socket = tap.sockets.at(-1);
    for (let count = 0; count < 25; count++) {
      const join = Buffer.from(Array.from({ length: random() * 24 }, () => random() * 256)).toString("base64");
      socket.send(JSON.stringify({ type: "choose", join }));
    }
    socket.send(mutateText(pick([...requests, { type: "choose", join: "AQID" }], random), random));
    await pause(60);
    for (const { join } of room.people) expect(join.name.length).toBeLessThanOrEqual(16);
  }
  expect(tap.sockets.length).toBeGreaterThan(5);
  expect(tap.texts.filter((text) => text.includes('"declined"')).length).toBeGreaterThan(50);
  expect([errors, room.phase, ada.status]).toEqual([[], "waiting", "waiting"]);
});
