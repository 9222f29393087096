import { t } from "tickproof";
import { describe, expect, it } from "vitest";
import { serveInMemory, settled, sleep, until, walkers } from "../server/support.js";
import { inTab, join } from "./joined.js";

const controls = ({ held }) => ({ dx: Number(held("KeyD")) });
const pass = (durationMs) => settled(sleep(durationMs));

async function finish(client) {
  await until(() => client.status === "playing");
  client.send("win", {});
  await until(() => client.status === "ended");
}

describe("the lobby", () => {
  const fields = { name: t.string(20), team: t.int(0, 2), pin: t.serverOnly(t.int(0, 99)) };
  const game = walkers({ join: t.struct(fields) });

  it("people, choices, chat and readiness reach every client, and a snapshot changes only with them", async () => {
    const server = await serveInMemory({ game, lobby: true });
    const ann = await join(server, { game, join: { name: "<b>Änn", pin: 42 } });
    expect(ann.people.map(({ id }) => id)).toEqual([ann.id]);
    const fan = await join(server, { game, room: ann.room, spectator: true });
    const { subscribe, snapshot } = fan;
    const seen = [snapshot()];
    const unsubscribe = subscribe(() => seen.push(snapshot()));
    ann.choose({ team: 1 });
    ann.choose({ name: "Ann" });
    fan.chat("go");
    await pass(300);
    expect(fan.people[0]).toMatchObject({ seat: 0, ready: false, join: { name: "Ann", team: 1, pin: 0 } });
    expect([server.rooms[0].people[0].join.pin, ann.log.chat, ann.status]).toEqual([42, [[fan.id, "go"]], "waiting"]);
    ann.ready();
    await until(() => fan.status === "playing");
    await pass(300);
    expect([new Set(seen).size, seen.at(-1) === snapshot(), seen[0].people[0].join.team]).toEqual([
      seen.length,
      true,
      0,
    ]);
    unsubscribe();
    fan.leave();
    expect([seen.at(-1).status, snapshot().status, fan.chat("bye")]).toEqual(["playing", "closed", false]);
  });

  it("a declined choice is not asked for again, and a reloaded page's choice keeps the earlier ones", async () => {
    const joinAs = (_identity, asked) => {
      if (asked.team === 2) throw new Error("That team is full.");
      return asked;
    };
    const server = await serveInMemory({ game, lobby: true, joinAs, onError() {} });
    const tab = inTab();
    const first = await join(server, { game });
    expect(() => first.choose({ teem: 1 })).toThrow('Did you mean "team"');
    for (const choice of [{ team: 1 }, { team: 2 }, { name: "a" }]) {
      first.choose(choice);
      await pass(100);
    }
    expect([first.log.declined, first.people[0].join]).toEqual([["choose"], { name: "a", team: 1, pin: 0 }]);
    tab.reload(first);
    const second = await join(server, { game });
    second.choose({ name: "b" });
    await pass(100);
    expect(second.people[0].join).toMatchObject({ name: "b", team: 1 });
  });

  it("a choice and a ready that are made during a reconnect arrive after it", async () => {
    const server = await serveInMemory({ game, lobby: true });
    const client = await join(server, { game });
    client.driver.reconnect();
    client.choose({ team: 1 });
    client.ready();
    expect(client.chat("lost")).toBe(false);
    await until(() => client.status === "playing");
    expect(client.people[0].join.team).toBe(1);
  });
});

it.each(["server", "lockstep", "rollback"])(
  "in %s mode a rematch keeps the link, the seat and the keys",
  async (mode) => {
    const game = walkers({ netcode: { mode } });
    const server = await serveInMemory({ game, onEnd: (room) => room.rematch({ settings: { stride: 3 } }) });
    const tab = inTab();
    const client = await join(server, { game, controls, keepSec: 5 });
    const { token } = client;
    await pass(600);
    await finish(client);
    expect(client.viewAt(25)).toBeDefined();
    await until(() => client.status === "playing");
    expect([client.match, client.outcome, client.viewAt(25), client.token]).toEqual([2, undefined, undefined, token]);
    expect(client.log.statuses).toEqual(["playing", "ended", "waiting", "playing"]);
    window.dispatchEvent(Object.assign(new Event("keydown"), { code: "KeyD" }));
    await until(() => client.view()?.self?.x > 0);
    expect([client.view().settings.stride, client.log.sockets.length]).toEqual([3, 1]);
    tab.reload(client);
    expect(await join(server, { game })).toMatchObject({ token, match: 2 });
  },
);

it("a client whose link drops after the end still gets the rematch, and stops dialling once the room is gone", async () => {
  const server = await serveInMemory();
  const client = await join(server);
  await finish(client);
  client.driver.reconnect();
  server.rooms[0].rematch();
  await until(() => client.match === 2);
  await finish(client);
  server.rooms[0].close();
  await pass(1000);
  expect([client.log.statuses.includes("reconnecting"), client.status, client.log.sockets.length]).toEqual([
    false,
    "ended",
    2,
  ]);
});

it("a page that is reloaded after the end returns only to a room that it names or that has a rematch", async () => {
  const server = await serveInMemory();
  const tab = inTab();
  const reload = async (client, options = {}, meanwhile = async () => {}) => {
    await until(() => client.status !== "waiting");
    if (client.status === "playing") await finish(client);
    tab.reload(client);
    await meanwhile();
    return join(server, options);
  };
  const first = await join(server);
  const named = await reload(first, { room: first.room });
  await until(() => named.status === "ended");
  const rematched = await reload(named, {}, async () => {
    server.rooms[0].rematch();
    await until(() => server.rooms[0].match === 2);
  });
  expect([named.token, rematched.token]).toEqual([first.token, first.token]);
  expect((await reload(rematched)).room).not.toBe(first.room);
});

it("a remembered seat is not used for other tags", async () => {
  const server = await serveInMemory();
  const tab = inTab();
  const duel = await join(server, { tags: { mode: "duel", region: "eu" } });
  tab.reload(duel);
  const again = await join(server, { tags: { region: "eu", mode: "duel" } });
  tab.reload(again);
  expect([again.token, (await join(server, { tags: { mode: "race" } })).room === duel.room]).toEqual([
    duel.token,
    false,
  ]);
});

it.each(["playing", "ended"])(
  "a kick while %s closes with the reason, and nothing returns to the seat",
  async (status) => {
    const server = await serveInMemory();
    const tab = inTab();
    const client = await join(server);
    if (status === "ended") await finish(client);
    await until(() => client.status === status);
    server.rooms[0].kick(0, "Be nice.");
    await pass(1000);
    expect(client.snapshot()).toMatchObject({ status: "closed", error: { reason: "kicked", message: "Be nice." } });
    expect([client.log.sockets.length, tab.stored.size]).toEqual([1, 0]);
  },
);
