import { describe, expect, test } from "vitest";
import { createRandom } from "../../src/math/random.js";
import { webRtcGlobals } from "../../src/virtual/webrtc/browser.js";
import { Negotiation } from "../../src/virtual/webrtc/negotiation.js";
import { dataChannelModule } from "../../src/virtual/webrtc/node-datachannel.js";
import { fuzz, takes } from "../fuzz/harness.js";
import { mutateString } from "../fuzz/mutations.js";
import { testWorld } from "./support.js";
import { PAGE_TRACE, PROGRAMS, pageProgram } from "./webrtc-programs.js";

test.each(PROGRAMS)("the stand-in for node-datachannel $name", async ({ run, trace }) => {
  const lab = testWorld();
  const adapter = lab.attach("server");
  const [native, polyfill] = ["", "/polyfill"].map((path) => dataChannelModule(adapter, `node-datachannel${path}`));
  let result: unknown;
  adapter.machine.schedule(async () => {
    result = await run({ native, polyfill });
  });
  await lab.run(1000);
  expect(lab.crashes).toEqual([]);
  expect(result).toEqual(trace);
});

test("a page's connection behaves as Chromium's", async () => {
  const lab = testWorld();
  const result = pageProgram(webRtcGlobals(lab.attach("page")));
  await lab.run(1000);
  expect(await Promise.race([result, "unfinished"])).toEqual(PAGE_TRACE);
});

test("a damaged description is taken or refused, and breaks nothing", async () => {
  const offerer = new Negotiation(createRandom(1), 1000);
  offerer.wanted.push("application", "audio");
  const offer = `${offerer.create("offer")}a=candidate:1 1 udp 1 10.0.0.1 5 typ host\r\n`;
  const round = (random) =>
    takes(() => {
      const answerer = new Negotiation(random, 1000);
      answerer.apply("remote", "offer", mutateString(offer, random));
      answerer.apply("local", "answer", answerer.create("answer"));
    }, DOMException);
  const { inputs, refused } = await fuzz("session descriptions", round, 1000);
  expect(refused).toBeGreaterThan(0);
  expect(refused).toBeLessThan(inputs);
});

/** Two pages that follow the standard's "perfect negotiation", with signalling that takes 10 ms. */
function pages(network = { rttMs: 40 }, seed = 1) {
  const lab = testWorld({ network, seed });
  const [a, b] = ["a", "b"].map((name) => {
    const adapter = lab.attach(name);
    const peer = new (webRtcGlobals(adapter).RTCPeerConnection)();
    const page = { adapter, peer, states: [], got: [], channels: [], signals: [] };
    peer.onconnectionstatechange = () => page.states.push(peer.connectionState);
    peer.ondatachannel = ({ channel }) => {
      page.channels.push(channel);
      channel.onmessage = ({ data }) => page.got.push(data);
    };
    return page;
  });
  for (const [from, to] of [
    [a, b],
    [b, a],
  ]) {
    const signal = (value) => {
      const text = JSON.stringify(value);
      from.signals.push(text);
      to.adapter.machine.schedule(() => to.hear(JSON.parse(text)), lab.world.nowMs + 10);
    };
    const { peer } = from;
    const describeSelf = () => peer.setLocalDescription().then(() => signal(peer.localDescription));
    peer.onnegotiationneeded = describeSelf;
    peer.onicecandidate = ({ candidate }) => candidate && signal(candidate);
    from.hear = async (value) => {
      if (value.candidate) return peer.addIceCandidate(value).catch((error) => expect(from, error.message).toBe(a));
      if (value.type === "offer" && from === a && peer.signalingState !== "stable") return;
      await peer.setRemoteDescription(value);
      if (value.type === "offer") await describeSelf();
    };
  }
  const run = async (durationMs: number) => {
    await lab.run(durationMs);
    expect(lab.crashes).toEqual([]);
  };
  return { lab, a, b, run };
}

async function connected(init = {}, network = { rttMs: 40 }, seed = 1) {
  const match = pages(network, seed);
  const channel = match.a.peer.createDataChannel("game", init);
  await match.run(4000);
  expect(channel.readyState).toBe("open");
  return { ...match, channel };
}

const COUNT = 300;
const ALL = Array.from({ length: COUNT }, (_, index) => index);
const ROUGH = { rttMs: 60, jitterMs: 40, lossPct: 20, reorder: true, duplicatePct: 20 };
const sorted = (numbers: number[]) => numbers.toSorted((x, y) => x - y);

async function stream(init, { size = 4, seed = 1 } = {}) {
  const { lab, a, b, channel, run } = await connected(init, ROUGH, seed);
  for (const index of ALL)
    a.adapter.machine.schedule(() => channel.send(`${index}`.padEnd(size)), lab.world.nowMs + 5 * index);
  await run(8000);
  expect(a.adapter.bytes.up).toBe(COUNT * size);
  expect(new Set(b.got).size).toBe(b.got.length);
  return { got: b.got.map(Number), digest: lab.network.traffic.digest, signals: a.signals };
}

describe("on a network that loses, reorders and duplicates", () => {
  test.each([
    [{}, 1, 1],
    [{ maxRetransmits: 0 }, 0.7, 0.9],
    [{ maxRetransmits: 1 }, 0.92, 0.99],
    [{ maxPacketLifeTime: 20 }, 0.7, 0.9],
    [{ maxPacketLifeTime: 200 }, 0.92, 0.99],
  ])("a channel with %j delivers its share, in order only if asked", async (limit, least, most) => {
    for (const ordered of [true, false]) {
      const { got } = await stream({ ...limit, ordered });
      expect(got.length / COUNT).toBeGreaterThanOrEqual(least);
      expect(got.length / COUNT).toBeLessThanOrEqual(most);
      expect(`${got}` === `${sorted(got)}`).toBe(ordered);
    }
  });

  test("a message of five packets is lost if any is", async () => {
    const { got } = await stream({ maxRetransmits: 0, ordered: false }, { size: 7000 });
    expect(got.length / COUNT).toBeCloseTo(0.8 ** 5, 1);
  });

  test("one seed gives one result", async () => {
    const [first, again, other] = [await stream({}), await stream({}), await stream({}, { seed: 2 })];
    expect(again).toEqual(first);
    expect(other.signals).not.toEqual(first.signals);
  });
});

describe("a page's connection", () => {
  test("takes round trips to set up", async () => {
    const { a, b, run } = pages({ rttMs: 100 });
    const channel = a.peer.createDataChannel("game");
    await run(350);
    expect([channel.readyState, b.channels]).toEqual(["connecting", []]);
    expect(() => channel.send("x")).toThrow(expect.objectContaining({ name: "InvalidStateError" }));
    await run(250);
    expect([channel.readyState, b.channels[0].id, b.states]).toEqual(["open", 1, ["connecting", "connected"]]);
  });

  test("survives two offers at once, and a later one for media", async () => {
    const { a, b, run } = pages();
    for (const { peer } of [a, b]) peer.createDataChannel("game").onopen = ({ target }) => target.send("hello");
    await run(1000);
    b.peer.addTrack({ kind: "audio" });
    await run(1000);
    expect([a.got, b.got, a.states]).toEqual([["hello"], ["hello"], ["connecting", "connected"]]);
    expect(a.peer.currentRemoteDescription.sdp).toMatch(/m=application.*m=audio/s);
  });

  test("never connects if no candidate is passed on", async () => {
    const { a, b, run } = pages();
    a.peer.onicecandidate = b.peer.onicecandidate = null;
    const channel = a.peer.createDataChannel("game");
    await run(5000);
    expect([channel.readyState, a.peer.signalingState, a.states]).toEqual(["connecting", "stable", []]);
  });

  test.each(["", "v=0\r\nm=application", "\0", "v=\nm=\na=mid:"])("rejects the description %j", async (sdp) => {
    const { a, run } = pages();
    const result = a.peer.setRemoteDescription({ type: "offer", sdp }).catch(({ name }) => name);
    await run(10);
    expect(await result).toBe("OperationError");
  });

  test("counts its buffer, refuses too much, and keeps a Blob in its place", async () => {
    const { a, b, channel, run } = await connected();
    let lows = 0;
    channel.onbufferedamountlow = () => lows++;
    expect(() => channel.send(new Uint8Array(262_145))).toThrow(TypeError);
    channel.send(new Blob(["abc"]));
    channel.send("after");
    expect(channel.bufferedAmount).toBe(8);
    channel.close();
    await run(200);
    const report = a.peer.getStats();
    await run(1);
    expect([Buffer.from(b.got[0]).toString(), b.got[1], channel.bufferedAmount, lows]).toEqual(["abc", "after", 0, 1]);
    expect([channel.readyState, b.channels[0].readyState]).toEqual(["closed", "closed"]);
    expect((await report).get("CP")).toMatchObject({ currentRoundTripTime: 0.04, bytesSent: 8 });
  });

  test.each([
    [{}, ["during", "after"]],
    [{ maxRetransmits: 0 }, ["after"]],
  ])("comes back from an outage, with %j", async (init, expected) => {
    const { a, b, channel, run } = await connected(init);
    a.adapter.cut("up", 7000);
    channel.send("during");
    await run(6900);
    expect(b.got).toEqual([]);
    await run(1000);
    channel.send("after");
    await run(100);
    expect([b.got, b.states.slice(2)]).toEqual([expected, ["disconnected", "connected"]]);
  });

  test("fails when its address changes, until ICE is restarted", async () => {
    const { a, b, channel, run } = await connected();
    a.adapter.loseConnections();
    channel.send("held");
    await run(20_000);
    expect([b.got, a.states.slice(2)]).toEqual([[], ["disconnected", "failed"]]);
    a.peer.restartIce();
    await run(1000);
    expect([b.got, a.peer.connectionState, b.peer.connectionState]).toEqual([["held"], "connected", "connected"]);
  });

  test.each([
    ["closes", "closed", (page) => page.peer.close()],
    ["halts", "open", (page) => page.adapter.machine.halt()],
  ])("fails some time after the other side %s", async (_how, readyState, leave) => {
    const { a, b, channel, run } = await connected();
    leave(b);
    await run(1000);
    expect([channel.readyState, a.peer.connectionState]).toEqual([readyState, "connected"]);
    await run(15_000);
    expect(a.states.slice(2)).toEqual(["disconnected", "failed"]);
  });
});

test("a Node server reaches a page, and closes 30 s after the page has gone", async () => {
  const lab = testWorld();
  const [server, client] = [lab.attach("server"), lab.attach("client")];
  const native = new (dataChannelModule(server, "node-datachannel").default.PeerConnection)("s", { iceServers: [] });
  const page = new (webRtcGlobals(client).RTCPeerConnection)();
  const trace = [];
  native.onStateChange((state) => trace.push(state));
  native.onLocalCandidate((candidate, sdpMid) => page.addIceCandidate({ candidate, sdpMid }));
  native.onLocalDescription(async (sdp, type) => {
    await page.setRemoteDescription({ sdp, type });
    await page.setLocalDescription(await page.createAnswer());
    native.setRemoteDescription(page.localDescription.sdp, "answer");
  });
  page.ondatachannel = ({ channel }) => channel.send(`${channel.ordered} ${channel.maxRetransmits}`);
  native
    .createDataChannel("game", { maxRetransmits: 0, reliability: { unordered: true } })
    .onMessage((text) => trace.push(text));
  await lab.run(1000);
  client.machine.halt();
  await lab.run(29_000);
  expect(trace.splice(0)).toEqual(["connecting", "connected", "false 0"]);
  await lab.run(2000);
  expect([trace, lab.crashes]).toEqual([["failed", "closed"], []]);
});

test.each([
  [{}, 50],
  [{ maxRetransmits: 0 }, 50],
  [{ maxPacketLifeTime: 950 }, 15],
])("on a limited link, a channel with %j buffers what does not fit, and delivers %i of 50", async (limit, count) => {
  const { a, b, channel, run } = await connected(limit, { rttMs: 40, downBytesPerSec: 10_000 });
  a.adapter.machine.schedule(() => {
    for (let index = 0; index < 50; index++) channel.send("x".repeat(1000));
  });
  await run(550);
  expect([b.got.length, channel.bufferedAmount]).toEqual([5, 39_000]);
  await run(5000);
  expect([b.got.length, channel.bufferedAmount]).toEqual([count, 0]);
});
