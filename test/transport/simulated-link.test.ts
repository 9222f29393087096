import { expect, test } from "vitest";
import { NETWORKS } from "../../src/transport/simulated/network.js";
import { MAX_HELD_DATAGRAMS, MAX_IN_FLIGHT_BYTES } from "../../src/transport/simulated/simulated-path.js";
import { rig } from "./rig.js";

const DATAGRAMS = { rttMs: 100 };
const STREAM = { rttMs: 100, ordered: true };
const times = (arrivals) => arrivals.map(({ atMs }) => atMs);

test("even a perfect link delivers a copy, from a timer, in a reused buffer", () => {
  const { clock, link } = rig(NETWORKS.perfect);
  const buffers = new Set();
  const seen = [];
  link.client.onPacket = (packet) => seen.push([...packet]) && buffers.add(packet);
  for (let i = 0; i < 3; i++) {
    const bytes = Uint8Array.of(i, 9);
    link.server.send(bytes);
    bytes.fill(0);
    expect(seen).toHaveLength(i);
    clock.advance(0);
    expect(seen[i]).toEqual([i, 9]);
  }
  expect(buffers.size).toBe(1);
});

test("only a datagram link drops packets over 1,200 bytes, even after healing", () => {
  for (const network of [DATAGRAMS, STREAM]) {
    const { link, drain } = rig(network);
    link.setNetwork(NETWORKS.perfect);
    for (const length of [1200, 1201]) link.client.send(new Uint8Array(length));
    const found = [link.client.backlogBytes, drain().length, link.stats.up.oversized, link.client.backlogBytes];
    expect(found).toEqual(network === STREAM ? [2401, 2, 0, 0] : [0, 1, 1, 0]);
  }
});

test("healing ends loss at once, and packets in flight still arrive", () => {
  const { link, send, drain } = rig(DATAGRAMS);
  send(1, 1);
  link.setNetwork({ rttMs: 100, lossPct: 100 });
  send(2, 1);
  link.setNetwork(NETWORKS.perfect);
  send(1, 1);
  expect(drain()).toEqual([0, 3]);
});

test.each([
  ["loses datagrams", DATAGRAMS, [250]],
  ["stalls a stream", STREAM, [200, 200, 250]],
])("a cut %s, in one direction, until it is ended", (_, network, arrivedAtMs) => {
  const { link, arrivals, send, drain } = rig(network);
  let replies = 0;
  link.client.onPacket = () => replies++;
  link.cut("up", Infinity);
  link.server.send(Uint8Array.of(1));
  send(2, 100);
  expect(replies).toBe(1);
  link.cut("up", 0);
  send(1);
  drain();
  expect(times(arrivals)).toEqual(arrivedAtMs);
});

test("a filter scripts single faults, and each fate is reported", () => {
  const { link, send, drain } = rig(DATAGRAMS);
  const fates = [];
  link.onFate = (...fate) => fates.push(fate.slice(0, 4).join());
  link.filter = ({ index }) => [{ delayMs: 100 }, "drop", "duplicate"][index];
  send(4, 10);
  expect(drain()).toEqual([2, 2, 3, 0]);
  expect(fates).toEqual(["up,10,,4", "up,20,70,4", "up,20,70,4", "up,30,80,4", "up,0,150,4"]);
});

test.each([
  ["a buffer's worth of datagrams", DATAGRAMS, MAX_HELD_DATAGRAMS],
  ["all of a stream", STREAM, 400],
])("a paused machine wakes to %s, and then the close", (_, network, kept) => {
  const { link, serverClock, arrivals, send, drain } = rig(network);
  let arrivedBeforeClose = null;
  link.server.onClose = () => {
    arrivedBeforeClose = arrivals.length;
  };
  serverClock.pause(1000);
  send(400, 1);
  link.client.close();
  expect(drain()).toEqual([...Array(kept).keys()]);
  expect([new Set(times(arrivals)), arrivedBeforeClose, link.stats.up.lost]).toEqual([
    new Set([1000]),
    kept,
    400 - kept,
  ]);
});

test("a close arrives once, behind a slow packet, and the closed end falls silent", () => {
  const { clock, link, send, drain } = rig(DATAGRAMS);
  const log = [];
  link.server.onClose = () => log.push(clock.now());
  link.client.onClose = link.client.onPacket = () => log.push("client");
  link.filter = () => ({ delayMs: 30 });
  send(1, 0);
  link.server.send(Uint8Array.of(1));
  link.client.close();
  link.client.close();
  send(1);
  expect([drain(), log]).toEqual([[0], [80]]);
});

test("a stream whose backlog passes its bound breaks at both ends", () => {
  const { link, drain } = rig(STREAM);
  let closes = 0;
  link.client.onClose = link.server.onClose = () => closes++;
  for (let i = 0; i < 10; i++) link.client.send(new Uint8Array(MAX_IN_FLIGHT_BYTES / 4));
  expect([drain().length, closes]).toEqual([3, 2]);
});

test("a handler that throws does not strand the packets behind it", () => {
  const { link, send, drain } = rig(DATAGRAMS);
  const { onPacket } = link.server;
  link.server.onPacket = () => {
    link.server.onPacket = onPacket;
    throw new Error("boom");
  };
  send(3, 0);
  expect(drain).toThrow("boom");
  expect(drain()).toEqual([1, 2]);
});

test("misuse is refused by name", () => {
  const { link, send } = rig(DATAGRAMS);
  expect(() => link.cut("left", 1)).toThrow("direction must be");
  expect(() => link.cut("up", -1)).toThrow("durationMs");
  link.filter = () => true;
  expect(() => send(1)).toThrow("filter must return");
});
