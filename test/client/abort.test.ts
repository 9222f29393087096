import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, it } from "vitest";
import { inMemory, serveInMemory, settled, sleep, until } from "../server/support.js";
import { begin, inTab, join } from "./joined.js";

const pass = (durationMs) => settled(sleep(durationMs));

it("mount, unmount and mount again opens one socket, and takes one seat in one new room", async () => {
  const server = await serveInMemory();
  inTab();
  const abort = new AbortController();
  const first = begin(server, { create: true, signal: abort.signal });
  abort.abort("unmounted");
  await join(server, { create: true });
  await expect(first.joining).rejects.toBe("unmounted");
  expect([first.log.sockets, server.rooms.map((room) => room.players.length)]).toEqual([[], [1]]);
});

it("an abort at any step of joining leaves no seat taken and no socket open", async () => {
  const server = await serveInMemory();
  const { room } = await join(server);
  const results = new Set();
  const steps = {
    constructed: (_socket, abort) => abort(),
    opened: (socket, abort) => socket.on("open", abort),
    admitted: (socket, abort) => socket.on("message", (_data, isBinary) => isBinary || abort()),
    greeting: (socket, abort) => {
      const send = socket.send.bind(socket);
      socket.send = (data) => {
        send(data);
        if (typeof data !== "string") queueMicrotask(abort);
      };
    },
    welcomed: (socket, abort) => socket.on("message", (_data, isBinary) => isBinary && abort()),
    playing: (_socket, abort) => sleep(200).then(abort),
  };
  for (const [step, arm] of Object.entries(steps)) {
    const abort = new AbortController();
    const route = (url) => {
      queueMicrotask(() => arm(log.sockets[0], () => abort.abort(step)));
      return url;
    };
    const { log, joining } = begin(server, { room, route, signal: abort.signal });
    await until(() => abort.signal.aborted);
    results.add(await joining.then((client) => client.status, String));
    await pass(50);
    expect([step, server.rooms[0].players.length, log.sockets.map((each) => each.readyState)]).toEqual([step, 1, [3]]);
  }
  expect([...results]).toEqual(["constructed", "opened", "admitted", "greeting", "welcomed", "closed"]);
});

it("the seat of an aborted client is free for one that connects in the same moment", async () => {
  const server = await serveInMemory();
  await join(server);
  inTab();
  const abort = new AbortController();
  await join(server, { signal: abort.signal });
  await pass(100);
  abort.abort();
  const { joining } = begin(server);
  // The server's clock stands still, so no tick comes between the goodbye and the newcomer.
  inMemory().clock.advance(0);
  for (let turn = 0; turn < 20; turn++) {
    await nextTurn();
    inMemory().clock.advance(0);
  }
  expect([(await settled(joining)).seat, server.rooms.length]).toEqual([1, 1]);
});

it("a signal that is no AbortSignal is refused", async () => {
  const server = await serveInMemory();
  await expect(join(server, { signal: new AbortController() })).rejects.toThrow("an AbortController's signal");
});
