import { expect, it } from "vitest";
import { serveInMemory, settled, sleep, until, walkers } from "../server/support.js";
import { inTab, join } from "./joined.js";

const [PUBLIC, OLD] = ["http://public.invalid", "http://old.invalid"];

/** Two processes behind a proxy. `to` says where each name leads, and `dialled` lists the names that were tried. */
async function deployment(fresh = {}) {
  const [old, next] = [await serveInMemory({ address: OLD }), await serveInMemory(fresh)];
  const to = { public: old, old };
  const dialled = [];
  const route = (url) => {
    const name = new URL(url).hostname.split(".")[0];
    dialled.push(name);
    if (to[name] === undefined) throw new Error("unreachable");
    return to[name].url;
  };
  return { old, next, to, dialled, enter: (options = {}) => join({ url: PUBLIC }, { route, ...options }) };
}

async function drop(client) {
  await until(() => client.status === "playing");
  client.log.sockets.at(-1).terminate();
  await until(() => client.status === "reconnecting");
}

it("a reconnect and a reload find the old process while the public URL leads to the new one", async () => {
  const { next, to, dialled, enter } = await deployment();
  const tab = inTab();
  const client = await enter();
  to.public = next;
  await drop(client);
  await until(() => client.status === "playing");
  tab.reload(client);
  expect((await enter()).token).toBe(client.token);
  expect([dialled, next.rooms]).toEqual([["public", "old", "old"], []]);
});

it("a client that cannot reach the address returns by the public URL, if that is the same process", async () => {
  const { to, enter } = await deployment();
  const client = await enter();
  to.old = undefined;
  await drop(client);
  await until(() => client.status === "playing");
  expect(client.log.sockets).toHaveLength(2);
});

it.each([false, true])(
  "it outlasts a gap at the address, and asks the new process once (same code: %s)",
  async (hasCode) => {
    const { old, next, to, dialled, enter } = await deployment();
    const client = await enter();
    if (hasCode) next.createRoom({ code: client.room });
    Object.assign(to, { public: next, old: undefined });
    await drop(client);
    await settled(sleep(1500));
    to.old = old;
    await until(() => client.status !== "reconnecting");
    expect([client.status, dialled.filter((name) => name === "public").length]).toEqual(["playing", 2]);
  },
);

it("a reloaded page whose process is gone joins the new one", async () => {
  const { next, to, enter } = await deployment();
  const tab = inTab();
  tab.reload(await enter());
  Object.assign(to, { public: next, old: undefined });
  expect((await enter()).room).toBe(next.rooms[0].code);
});

it("old rules are refused with reload, and the reloaded page leaves the old process for the new one", async () => {
  const game = walkers({ version: 2 });
  const { next, to, enter } = await deployment({ game });
  const tab = inTab();
  const client = await enter();
  to.public = next;
  await expect(enter({ remember: false })).rejects.toMatchObject({ reload: true, message: /Reload the page/ });
  await expect(enter({ remember: false, room: "NOSUCH" })).rejects.toMatchObject({ reload: false });
  tab.reload(client);
  expect((await enter({ game })).room).toBe(next.rooms[0].code);
});
