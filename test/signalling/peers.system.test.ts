import { RTCPeerConnection } from "node-datachannel/polyfill";
import { listRooms } from "tickproof";
import { createServer, createSignalServer } from "tickproof/server";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { connectClient } from "../../src/client/connect.js";
import { enterRoom } from "../../src/client/peers/signalling/enter-room.js";
import { modelOf } from "../../src/game/model.js";
import { eventually } from "../browser/chromium.js";
import { walkers } from "./support.js";

const game = walkers();
afterEach(() => vi.unstubAllGlobals());

async function signalServer(options = {}) {
  const server = await createSignalServer({ port: 0, ...options });
  onTestFinished(() => server.close());
  return server;
}

async function join(url: string, options = {}) {
  const all = { game, url, peerToPeer: true, RTCPeerConnection, controls: () => ({ go: true }), ...options };
  const client = await connectClient(all, {}, "127.0.0.1");
  onTestFinished(() => client.leave());
  return client;
}

/** Enters a room with no client, and finds its host. */
async function enter(url: string, where: object) {
  const peer = await enterRoom({ model: modelOf(game), url, RTCPeerConnection, bindAddress: "127.0.0.1", ...where });
  onTestFinished(() => peer.close());
  const found = await new Promise((resolve) => peer.find(true, resolve));
  if (found instanceof Error) throw found;
  return [peer, found];
}

const tickOf = (client) => client.driver.end.follower.confirmedTick;

async function expectPlayingOn(clients) {
  await eventually(() => clients.map((client) => [client.status, client.view()?.state.players.length])).toEqual(
    clients.map(() => ["playing", clients.length]),
  );
  const from = Math.max(...clients.map(tickOf));
  await eventually(() => Math.min(...clients.map(tickOf))).toBeGreaterThan(from + 5);
  expect(clients.filter((client) => client.isHost)).toHaveLength(1);
}

test("eight players behind one address join at once and change host twice, within the default limits", async () => {
  const { url } = await signalServer();
  const statuses = new Set();
  const realFetch = fetch;
  vi.stubGlobal("fetch", (...args) => realFetch(...args).then((response) => statuses.add(response.status) && response));
  const first = await join(url, { create: true, listed: true });
  const { room } = first;
  let clients = [first, ...(await Promise.all(Array.from({ length: 7 }, () => join(url, { room }))))];
  await expectPlayingOn(clients);
  await eventually(() => listRooms({ game, url })).toEqual([{ room, players: 8, seats: 8, isOpen: false }]);
  await expect(join(url, { room })).rejects.toMatchObject({
    reason: "full",
    message: expect.stringContaining("All seats are taken"),
  });

  for (let change = 0; change < 2; change++) {
    clients.find((client) => client.isHost).leave();
    clients = clients.filter((client) => client.status !== "closed");
    const seats = clients.map((client) => client.seat);
    await eventually(() => clients.some((client) => client.isHost)).toBe(true);
    await expectPlayingOn(clients);
    expect(clients.map((client) => client.seat)).toEqual(seats);
  }
  await eventually(() => listRooms({ game, url })).toEqual([{ room, players: 6, seats: 8, isOpen: true }]);
  expect(statuses).not.toContain(429);
});

test("a game's own server signals too, and a token takes a guest back to its seat", async () => {
  const server = await createServer({ game, port: 0, datagrams: false });
  onTestFinished(() => server.close());
  const host = await join(server.url, { shareCauses: true });
  const guest = await join(server.url);
  await expectPlayingOn([host, guest]);
  expect([guest.room, guest.link.sharesCauses, server.rooms]).toEqual([host.room, true, []]);
  await expect(guest.link.requestRecording()).rejects.toThrow("only the host keeps a recording");

  const again = await join(server.url, { room: guest.room, token: guest.token });
  expect(again.seat).toBe(guest.seat);
  await eventually(() => guest.status).toBe("closed");
  await expectPlayingOn([host, again]);
});

test("a match goes on when its signalling server has stopped", async () => {
  const server = await signalServer();
  const clients = [await join(server.url), await join(server.url)];
  await server.close();
  await expectPlayingOn(clients);
});

test("a host with no seat is told who each guest is, and that its link has died", async () => {
  const { url } = await signalServer();
  const [host, { hosting, formerHost }] = await enter(url, { create: true });
  const arrival = new Promise((resolve) => {
    hosting.onGuest = (...args) => resolve(args);
  });
  const [guest, { link }] = await enter(url, { room: host.room });
  const [hostsEnd, identity] = await arrival;
  expect([formerHost, identity]).toEqual(["", guest.identity]);
  await new Promise((resolve) => {
    hostsEnd.onClose = resolve;
    link.close();
  });
});

test("a host that is cut off from signalling is replaced, and learns so when it is back", async () => {
  const { url } = await signalServer({ limits: { hostSilenceMs: 300 } });
  const realFetch = fetch;
  vi.stubGlobal("fetch", (to, init) =>
    to.includes("/host/") ? Promise.reject(new Error("down")) : realFetch(to, init),
  );
  const [host, { hosting }] = await enter(url, { create: true });
  const deposed = new Promise((resolve) => {
    hosting.onDeposed = resolve;
  });
  const [, heir] = await enter(url, { room: host.room });
  expect(heir.hosting).toBeDefined();
  vi.unstubAllGlobals();
  await deposed;
});

test("a guest whose connection fails is told about TURN", async () => {
  const { url } = await signalServer();
  const { room } = await join(url, { create: true });
  class Walled extends RTCPeerConnection {
    // As a browser reports it when no pair of addresses works.
    async setRemoteDescription() {
      Object.defineProperty(this, "connectionState", { value: "failed" });
      this.onconnectionstatechange(new Event("connectionstatechange"));
    }
  }
  await expect(join(url, { room, RTCPeerConnection: Walled })).rejects.toThrow(/could not connect.*TURN/);
});

test("a guest whose first handshake fails calls again", async () => {
  const { url } = await signalServer();
  const host = await join(url, { create: true });
  let handshakes = 0;
  class Unlucky extends RTCPeerConnection {
    async setRemoteDescription(description) {
      if (++handshakes === 1) throw new Error("The handshake failed.");
      await super.setRemoteDescription(description);
    }
  }
  await expectPlayingOn([host, await join(url, { room: host.room, RTCPeerConnection: Unlucky })]);
  expect(handshakes).toBeGreaterThan(1);
});
