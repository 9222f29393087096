// Each of a server's time limits and rates, one millisecond before it takes effect and at that moment.
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { iceServersFor } from "../../src/server/admission/hooks.js";
import { DatagramPeer } from "../../src/server/webrtc/datagram-peer.js";
import { ADMISSION_VERSION } from "../../src/transport/admission.js";
import { PROBE } from "../../src/transport/datagrams.js";
import { bare, inMemory, joined, metric, now, open, serveInMemory, until, walkers } from "./support.js";

/** Rooms look at their limits on ticks, and this game's fall on whole multiples of 50 ms. */
const TICK_MS = 50;
const game = walkers({ tickRate: 1000 / TICK_MS });
const serve = (options = {}) => serveInMemory({ game, ...options });
const runUntil = (timeMs) => inMemory().runUntil(timeMs);
const hits = (server, limit) => metric(server, `limit_hits_total{limit="${limit}"}`);
const never = () => new Promise(() => {});
const refusalTo = ({ heard }) => heard.find(({ type }) => type === "refused");

/** What `read` gives one millisecond before `timeMs`, and at that time. */
async function around(timeMs, read) {
  expect(now()).toBeLessThan(timeMs);
  await runUntil(timeMs - 1);
  const before = await read();
  await runUntil(timeMs);
  return [before, await read()];
}

/** Runs the clock to the next tick, and returns its time. */
async function nextTick() {
  await runUntil((Math.floor(now() / TICK_MS) + 1) * TICK_MS);
  return now();
}

describe("a connection", () => {
  it.each([
    ["says nothing", undefined],
    ["is admitted and never says hello", {}],
  ])("that %s is closed after helloMs", async (_name, enter) => {
    const server = await serve();
    const peer = await bare(server, enter);
    expect(await around(15_000, () => peer.closeCode !== undefined)).toEqual([false, true]);
    expect([refusalTo(peer).retry, await hits(server, "helloMs")]).toEqual([true, 1]);
  });

  it("that has a seat outlasts helloMs", async () => {
    const server = await serve({ limits: { helloMs: 1000 } });
    const client = await joined(server, { game });
    await runUntil(3000);
    expect([client.links.length, client.refusal, await hits(server, "helloMs")]).toEqual([1, undefined, 0]);
  });

  it("is pinged every 15 s", async () => {
    const { socket } = await bare(await serve({ limits: { helloMs: 60_000 } }));
    let pings = 0;
    socket.on("ping", () => pings++);
    expect([await around(15_000, () => pings), await around(30_000, () => pings)]).toEqual([
      [0, 1],
      [1, 2],
    ]);
  });

  it("that does not answer a close is cut off after 1 s", async () => {
    const server = await serve({ limits: { helloMs: 500 } });
    (await bare(server)).socket.pause();
    expect(await around(1500, () => metric(server, 'connections{transport="websocket"}'))).toEqual([1, 0]);
  });
});

describe("a hook", () => {
  it("has 8 s to authenticate, and then the client may try again", async () => {
    const errors = [];
    const peer = await bare(await serve({ authenticate: never, onError: (error) => errors.push(error.message) }));
    peer.socket.send(JSON.stringify({ type: "enter", door: ADMISSION_VERSION }));
    expect(await around(8000, () => refusalTo(peer))).toMatchObject([
      undefined,
      { reason: "unavailable", retry: true },
    ]);
    expect(errors).toEqual(["authenticate did not answer within 8 s."]);
  });

  it("that authenticates in the last millisecond admits the client", async () => {
    const authenticate = () =>
      new Promise((resolve) =>
        inMemory()
          .clock.timer(() => resolve(true))
          .at(7999),
      );
    const peer = await bare(await serve({ authenticate }));
    peer.socket.send(JSON.stringify({ type: "enter", door: ADMISSION_VERSION }));
    await around(8000, () => {});
    expect(peer.heard).toMatchObject([{ type: "admitted" }]);
  });

  it("has 3 s to give the ICE servers", async () => {
    let failure;
    iceServersFor(never, { address: "127.0.0.1" }, inMemory().clock).catch((error) => (failure = error.message));
    expect(await around(3000, () => failure)).toEqual([undefined, "iceServers did not answer within 3 s."]);
  });

  it("holds up a shutdown for hookMs", async () => {
    const server = await serve({ onEnd: never, onError() {} });
    await joined(server, { game });
    const closed = vi.fn();
    server.close().then(closed);
    expect(await around(now() + 10_000, () => closed.mock.calls.length)).toEqual([0, 1]);
    expect(await hits(server, "hookMs")).toBe(1);
  });
});

describe("a room", () => {
  it("that nobody enters closes after emptyRoomMs", async () => {
    const server = await serve();
    await runUntil(1000);
    const room = server.createRoom();
    expect(await around(61_000, () => room.phase)).toEqual(["waiting", "closed"]);
    expect(await metric(server, 'closed_rooms_total{reason="empty"}')).toBe(1);
  });

  it("holds a seat for graceMs, and counts as empty only from then on", async () => {
    const brief = walkers({ tickRate: 1000 / TICK_MS, netcode: { graceMs: 2000 } });
    const server = await serve({ game: brief, limits: { emptyRoomMs: 500 } });
    const client = await joined(server, { game: brief });
    const [room] = server.rooms;
    const lastHeldMs = (await nextTick()) + 2000;
    client.driver.stop();
    expect(await around(lastHeldMs + TICK_MS, () => room.players.length)).toEqual([1, 0]);
    expect(await around(lastHeldMs + 500, () => room.phase === "closed")).toEqual([false, true]);
  });

  it("closes endedRoomMs after its match", async () => {
    let endedAtMs;
    const server = await serve({ onEnd: () => (endedAtMs = now()) });
    const client = await joined(server, { game });
    client.end.command("win", {});
    await until(() => endedAtMs);
    expect(await around(endedAtMs + 15_000, () => client.refusal?.reason)).toEqual([undefined, "closed"]);
    expect(await metric(server, 'closed_rooms_total{reason="ended"}')).toBe(1);
  });

  it("plays on for drainMs, and then waits 1 s for a client that does not acknowledge the end", async () => {
    const server = await serve();
    const client = await joined(server, { game });
    const [room] = server.rooms;
    const deadlineMs = (await nextTick()) + 25_000;
    server.drain();
    await runUntil(deadlineMs - 200);
    client.link.send = () => {};
    expect(await around(deadlineMs, () => room.phase)).toEqual(["playing", "ended"]);
    expect(await around(deadlineMs + 1000, () => room.phase)).toEqual(["ended", "closed"]);
  });
});

describe("a rate of 2 a minute gives one more after 30 s", () => {
  const outcomeOf = (request) =>
    request.then(
      () => "done",
      ({ reason }) => reason ?? "declined",
    );
  const RATES = {
    connectsPerMin: [(server) => () => open(server), "done", "limit"],
    createsPerMin: [(server) => () => open(server, { create: true }), "done", "limit"],
    guessesPerMin: [(server) => () => open(server, { room: "AAAAAA" }), "room", "limit"],
    recordingsPerMin: [
      async (server) => {
        const { link } = await joined(server, { game });
        return () => link.requestRecording();
      },
      "done",
      "declined",
    ],
  };

  it.each(Object.keys(RATES))("%s", async (limit) => {
    const [prepare, allowed, refused] = RATES[limit];
    const request = await prepare(await serve({ shareCauses: true, limits: { [limit]: 2 } }));
    const attempt = () => outcomeOf(request());
    expect([await attempt(), await attempt(), await attempt()]).toEqual([allowed, allowed, refused]);
    expect(await around(now() + 30_000, attempt)).toEqual([refused, allowed]);
    expect(await attempt()).toBe(refused);
  });

  it.each([
    ["controlsPerMin", (socket) => socket.pong()],
    ["badPacketsPerMin", (socket) => socket.send(new Uint8Array(4))],
  ])("%s", async (limit, send) => {
    const server = await serve({ limits: { [limit]: 2, helloMs: 60_000 } });
    // An answer to the server's pings would count as a control frame.
    const connect = () => bare(server, undefined, { autoPong: false });
    const [early, punctual] = [await connect(), await connect()];
    for (const { socket } of [early, early, punctual, punctual]) send(socket);
    const senders = [early, punctual];
    await around(30_000, () => send(senders.shift().socket));
    await runUntil(30_001);
    expect([refusalTo(early)?.reason, refusalTo(punctual), await hits(server, limit)]).toEqual(["abuse", undefined, 1]);
  });
});

it("packetsPerSec of 2 gives one more after 500 ms", async () => {
  const server = await serve({ limits: { packetsPerSec: 2 } });
  const { socket } = await bare(server, {});
  const floodsAfterOneMore = async () => {
    socket.send(new Uint8Array(4));
    await runUntil(now());
    return hits(server, "packetsPerSec");
  };
  expect([await floodsAfterOneMore(), await floodsAfterOneMore(), await floodsAfterOneMore()]).toEqual([0, 0, 1]);
  expect(await around(500, floodsAfterOneMore)).toEqual([2, 2]);
});

it("packets leave a data channel once eight probes in a row have had 200 ms to be answered", async () => {
  const ignore = () => {};
  const channel = {
    onMessage: vi.fn(),
    onOpen: vi.fn(),
    onClosed: ignore,
    close: ignore,
    sendMessage: ignore,
    bufferedAmount: () => 0,
  };
  class PeerConnection {
    onLocalDescription = ignore;
    onLocalCandidate = ignore;
    onStateChange = ignore;
    onDataChannel = ignore;
    setRemoteDescription = ignore;
    close = ignore;
    createDataChannel = () => channel;
  }
  const peer = new DatagramPeer({ PeerConnection }, {}, 2048, { clock: inMemory().clock, say: ignore });
  onTestFinished(() => peer.close());
  peer.answer("m=application 9 UDP/DTLS/SCTP webrtc-datachannel");
  channel.onOpen.mock.lastCall[0]();
  channel.onMessage.mock.lastCall[0](PROBE);
  expect(await around(9 * 200, () => peer.works)).toEqual([true, false]);
});
