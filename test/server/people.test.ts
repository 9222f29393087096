import { t } from "tickproof";
import { describe, expect, it } from "vitest";
import { club, clubGame, MODES, playing, recorded, stateOf } from "./club.js";
import { metric, settled, sleep, until } from "./support.js";

const named = (name, asked) => ({ ...asked, name });
const never = () => new Promise(() => {});

/** Hooks that note who comes and goes. */
function register() {
  const log = [];
  const onJoin = (_room, { identity, seat }) => log.push(`${identity} joins ${seat}`);
  const onLeave = (_room, { identity }, reason) => log.push(`${identity}: ${reason}`);
  return { log, hooks: { onJoin, onLeave } };
}

describe.each(MODES)("in %s mode", (mode) => {
  it("joinAs names a player, a kick runs leave, the server commands, and all of it is recorded", async () => {
    const { log, hooks } = register();
    const { room, game, enter, refusalOf, errors } = await club({ game: clubGame(mode), joinAs: named, ...hooks });
    room.send("level", { to: 2 });
    const ada = await enter("Ada", { join: { name: "Bob", team: 1 } });
    const bob = await enter("Bob");
    await playing([ada, bob]);
    expect(stateOf(bob).players).toMatchObject([{ name: "Ada", team: 1 }, { name: "Bob" }]);
    const { token } = bob;
    room.kick(1, "Mind your <b>language</b>.");
    expect(room.players.map(({ identity }) => identity)).toEqual(["Ada"]);
    await until(() => bob.status === "closed" && stateOf(ada).world.gone === 1);
    const kicked = { reason: "kicked", message: "Mind your <b>language</b>." };
    expect(bob.snapshot().error).toMatchObject(kicked);
    expect(await refusalOf("Bob", { token })).toEqual(kicked);
    expect(log).toEqual(["Ada joins 0", "Bob joins 1", "Bob: kicked"]);
    expect(room.participants).toMatchObject([{ left: null }, { identity: "Bob", left: "kicked", connected: false }]);
    const { all } = recorded(game, room.recording());
    expect(all("joins").map(({ data }) => data.name)).toEqual(["Ada", "Bob"]);
    expect(all("leaves")).toEqual([1]);
    expect(all("commands")).toEqual([{ name: "level", data: { to: 2 }, seat: null }]);
    expect([stateOf(ada).world.level, errors]).toEqual([2, []]);
  });
});

describe("joinAs", () => {
  it.each([
    ["throws", () => Promise.reject(new Error("a password")), "a password"],
    ["never answers", never, "joinAs did not answer within 4 s."],
    ["returns nothing", () => {}, "joinAs must return join data"],
    ["returns what does not fit", () => ({ team: 7 }), "join.team"],
  ])("that %s refuses only that person, in fixed words", async (_what, fail, cause) => {
    const joinAs = (name, asked) => (name === "Eve" ? fail() : named(name, asked));
    const { room, enter, refusalOf, errors } = await club({ joinAs });
    const ada = await enter("Ada");
    const refusal = await refusalOf("Eve");
    expect(refusal).toEqual({ reason: "join", message: expect.stringContaining("did not accept") });
    expect(errors.map(({ message }) => message)).toEqual([expect.stringContaining(cause)]);
    await playing([ada, await enter("Bob")]);
    expect(room.people.map(({ join }) => join.name)).toEqual(["Ada", "Bob"]);
  });

  it("refuses in its own words with a string, and is told who only watches", async () => {
    const joinAs = (_name, asked, _room, { spectator }) => (spectator ? asked : "Members only.");
    const { refusalOf, errors } = await club({ joinAs });
    expect(await refusalOf("Eve")).toEqual({ reason: "join", message: "Members only." });
    expect([await refusalOf("Eve", { spectator: true }), errors]).toEqual(["admitted", []]);
  });

  it("that is slow is asked once, holds nobody else up, and seats nobody who has gone meanwhile", async () => {
    const asked = [];
    const joinAs = (name, join) => (asked.push(name) === 1 ? sleep(1000).then(() => join) : join);
    const { room, enter } = await club({ joinAs });
    const abort = new AbortController();
    const slow = enter("Eve", { signal: abort.signal }).catch(() => "gave up");
    await until(() => asked.length === 1);
    await playing([await enter("Ada"), await enter("Bob")]);
    abort.abort();
    await settled(sleep(1200));
    expect([await slow, asked, room.people.length]).toEqual(["gave up", ["Eve", "Ada", "Bob"], 2]);
  });
});

describe("identityKey", () => {
  const identityKey = (name) => name.toLowerCase();

  it("gives a second client the first one's seat, also in a locked room", async () => {
    const { log, hooks } = register();
    const { room, enter, refusalOf } = await club({ identityKey, ...hooks });
    const [first, bob] = [await enter("Ada"), await enter("Bob")];
    const watching = await enter("Ada", { spectator: true });
    await playing([first, bob, watching]);
    room.lock();
    const second = await enter("ADA");
    await until(() => first.status === "closed");
    await playing([second]);
    expect([first.snapshot().error.reason, second.seat, second.id]).toEqual(["replaced", 0, first.id]);
    expect(log).toEqual(["Ada joins 0", "Bob joins 1", "Ada joins null"]);
    expect(await refusalOf("Ada", { token: bob.token })).toMatchObject({ reason: "token" });
  });

  it("gives one seat to two clients that wait for joinAs together", async () => {
    const { room, enter } = await club({ identityKey, joinAs: (_name, join) => sleep(200).then(() => join) });
    await Promise.allSettled([enter("Ada"), enter("Ada")]);
    expect(room.people).toMatchObject([{ seat: 0, connected: true }]);
  });

  it("that gives no key refuses that person", async () => {
    const { refusalOf, errors } = await club({ identityKey: (user) => user.id });
    expect(await refusalOf("Eve")).toMatchObject({ reason: "join" });
    expect(errors[0].message).toContain("identityKey must return a string");
  });
});

it("onJoin and onLeave are called once for each person, with why it left", async () => {
  const { log, hooks } = register();
  const { room, enter } = await club({ ...hooks, bots: { count: 1 } });
  const [ada, bob, cat] = [await enter("Ada"), await enter("Bob"), await enter("Cat", { spectator: true })];
  await enter("Dan");
  ada.driver.reconnect();
  await until(() => ada.status === "playing");
  ada.leave();
  bob.driver.stop();
  await until(() => log.includes("Bob: timeout"));
  room.kick(room.people.find(({ id }) => id === cat.id));
  room.close();
  expect(log.slice(4)).toEqual(["Ada: left", "Bob: timeout", "Cat: kicked", "Dan: closed"]);
  expect(log.slice(0, 4).map((line) => line.slice(0, 9))).toEqual(["Ada joins", "Bob joins", "Cat joins", "Dan joins"]);
});

it("hooks that throw, hang or kick disturb nobody else", async () => {
  const onJoin = (room, person) => {
    if (person.identity === "Eve") return room.kick(person, "Banned.");
    if (person.identity === "Ada") throw new Error("no database");
    return sleep(2000);
  };
  const { enter, errors } = await club({ onJoin });
  const [eve, ada, bob] = [await enter("Eve"), await enter("Ada"), await enter("Bob")];
  await playing([ada, bob]);
  expect([eve.status, stateOf(ada).players.length, errors.length]).toEqual(["closed", 2, 1]);
});

it("a kick reaches a player who was away, frees a bot's seat, and throws where nobody is", async () => {
  const { room, enter, refusalOf, server } = await club({ bots: { count: 1 } });
  const [ada] = [await enter("Ada"), await enter("Bob")];
  await playing([ada]);
  ada.driver.stop();
  await until(() => !room.players[0].connected);
  const [person] = room.people;
  room.kick(0, "Idle.");
  expect(await refusalOf("Ada", { token: ada.token })).toEqual({ reason: "kicked", message: "Idle." });
  const bot = room.people.find(({ bot }) => bot);
  room.kick(bot);
  expect(room.people.map(({ id }) => id)).not.toContain(bot.id);
  expect(() => room.kick(0)).toThrow("Cannot kick seat 0: it is empty.");
  expect(() => room.kick(person)).toThrow("that person has left");
  expect(() => room.kick("Bob")).toThrow("kick takes a seat or one of room.people");
  expect(await metric(server, 'closed_rooms_total{reason="error"}')).toBe(0);
});

it("a locked room refuses newcomers, and takes back those who have a place", async () => {
  const { room, enter, refusalOf } = await club();
  const ada = await enter("Ada");
  room.lock();
  expect([await refusalOf("Bob"), await refusalOf("Cat", { spectator: true })]).toMatchObject([
    { reason: "locked" },
    { reason: "locked" },
  ]);
  expect((await enter("Ada", { token: ada.token })).seat).toBe(0);
  room.unlock();
  expect([room.locked, await refusalOf("Bob")]).toEqual([false, "admitted"]);
});

it("with neither a lobby nor joinAs, a client is told no join data but its own", async () => {
  const { enter } = await club({ joinAs: undefined, lobby: false });
  const ada = await enter("Ada", { join: { name: "secret", team: 1 } });
  const bob = await enter("Bob", { join: { name: "hidden", team: 1 } });
  await until(() => ada.people.length === 2);
  expect(ada.people.map(({ join }) => join.name)).toEqual(["secret", ""]);
  expect(bob.people.map(({ join }) => join.name)).toEqual(["", "hidden"]);
});

it("clients are told no identity and no hidden field", async () => {
  const join = t.struct({
    name: t.string(16),
    team: t.int(0, 1),
    rating: t.serverOnly(t.int(0, 9)),
    deck: t.ownerOnly(t.int(0, 9)),
  });
  const joinAs = (name, asked) => ({ ...asked, name, rating: 7 });
  const { room, enter } = await club({ game: clubGame("server", { join }), joinAs });
  await enter("Ada", { join: { deck: 5 } });
  const bob = await enter("Bob", { spectator: true });
  const plain = { bot: false, connected: true, ready: false };
  expect(bob.people).toEqual([
    { ...plain, id: 1, seat: 0, join: { name: "Ada", team: 0, rating: 0, deck: 0 } },
    { ...plain, id: 2, seat: null, join: { name: "Bob", team: 0, rating: 0, deck: 0 } },
  ]);
  expect(room.people[0]).toMatchObject({ identity: "Ada", join: { rating: 7, deck: 5 } });
});
