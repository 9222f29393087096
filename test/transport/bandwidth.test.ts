import { expect, test } from "vitest";
import { VirtualClock } from "../../src/kit/virtual-clock.js";
import { ClientNetwork } from "../../src/lab/match/client-network.js";
import { drawChaosNetwork, NETWORKS } from "../../src/transport/simulated/network.js";
import { SimulatedLink } from "../../src/transport/simulated/simulated-link.js";
import { rig } from "./rig.js";

/** The rig's packets have 4 bytes, so each takes 10 ms, and the queue holds ten. */
const NARROW = { rttMs: 20, upBytesPerSec: 400, queueBytes: 40 };
const timesOf = (arrivals) => arrivals.map(({ atMs }) => Math.round(atMs));

test("datagrams leave at the rate, and those past the queue are dropped with a fate of their own", () => {
  const { link, send, drain, arrivals } = rig(NARROW);
  const overflows = [];
  link.onFate = (...fate) => overflows.push(fate[4]);
  send(12, 0);
  expect(drain()).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
  expect(timesOf(arrivals)).toEqual([20, 30, 40, 50, 60, 70, 80, 90, 100, 110]);
  expect(link.stats.up).toMatchObject({ packets: 12, lost: 0, overflowed: 2 });
  expect(overflows.filter(Boolean)).toHaveLength(2);
});

test.each([
  [{ downBytesPerSec: 20_000 }, 20],
  [{ downBytesPerSec: 1000 }, 4],
  [{ downBytesPerSec: 1000, queueBytes: 0 }, 1],
  [{ upBytesPerSec: 1000 }, 50],
  [{ maxDatagramBytes: 999 }, 0],
])("of a burst of 50 kB, %j delivers %i kB", (settings, count) => {
  const clock = new VirtualClock();
  const link = new SimulatedLink({ clock, network: { rttMs: 0, ...settings }, seed: 1 });
  let arrived = 0;
  link.client.onPacket = () => arrived++;
  for (let index = 0; index < 50; index++) link.server.send(new Uint8Array(1000));
  clock.runUntil(Infinity);
  expect(arrived).toBe(count);
});

test("a network may carry larger datagrams than the default", () => {
  const { link } = rig({ rttMs: 0, maxDatagramBytes: 9000 });
  for (const length of [9000, 9001]) link.client.send(new Uint8Array(length));
  expect(link.stats.up.oversized).toBe(1);
});

test("a stream backs up, and delivers its rate despite loss", () => {
  const { link, send, drain, arrivals } = rig({ ...NARROW, ordered: true, lossPct: 10 });
  send(1000, 0);
  expect(link.client.backlogBytes).toBe(4000);
  expect(drain()).toEqual([...Array(1000).keys()]);
  expect(arrivals.at(-1).atMs).toBeGreaterThanOrEqual(10_010);
  expect(arrivals.at(-1).atMs).toBeLessThanOrEqual(10_210);
});

test.each([true, false])("what waits leaves at a new rate, ahead of the close (ordered: %s)", (ordered) => {
  const { clock, link, send, drain, arrivals } = rig({ ...NARROW, ordered });
  link.server.onClose = () => arrivals.push({ atMs: clock.now() });
  send(4, 0);
  link.client.close();
  clock.advance(15);
  link.setNetwork({ rttMs: 20, upBytesPerSec: 2000 });
  drain();
  expect(timesOf(arrivals)).toEqual([20, 26, 28, 30, 30]);
});

test("a stream's backlog does not pass during an outage", () => {
  const { clock, link, send, drain, arrivals } = rig({ ...NARROW, ordered: true });
  send(2, 0);
  link.cut("up", 1000);
  send(1, 0);
  clock.advance(500);
  link.cut("up", 0);
  drain();
  expect(timesOf(arrivals)).toEqual([520, 530, 540]);
});

test("each period has one dip, outside which nothing waits", () => {
  const { send, drain, arrivals } = rig({ rttMs: 0, dipBytesPerSec: 100, dipMs: 1000, dipEverySec: 10 });
  send(3000, 10);
  drain();
  for (const period of [0, 1, 2]) {
    const delays = arrivals.slice(1000 * period, 1000 * (period + 1)).map(({ delayMs }) => delayMs);
    expect(delays.filter((ms) => ms > 1e-6)).toHaveLength(100);
    // A quarter of the dip's packets pass during it, and the rest when it ends.
    expect(Math.abs(Math.max(...delays) - 760)).toBeLessThan(30);
  }
});

test.each([
  [false, 10, 120],
  [true, 1000, 130],
])("a client's queue outlasts its link, but a stream's backlog does not (ordered: %s)", (ordered, count, atMs) => {
  const clock = new VirtualClock();
  const network = new ClientNetwork(0, { clock, network: { ...NARROW, ordered }, seed: 1 });
  const first = network.dial();
  for (let index = 0; index < count; index++) first.client.send(new Uint8Array(4));
  clock.advance(10);
  const second = network.dial();
  const arrivals = [];
  second.server.onPacket = () => arrivals.push({ atMs: clock.now() });
  second.client.send(new Uint8Array(4));
  clock.runUntil(Infinity);
  expect(timesOf(arrivals)).toEqual([atMs]);
});

test("a link takes each built-in network by its name", () => {
  const play = (network, later = undefined) => {
    const { link, send, drain, arrivals } = rig(network, 7);
    if (later !== undefined) link.setNetwork(later);
    send(100);
    drain();
    return arrivals;
  };
  for (const [name, network] of Object.entries({ ...NETWORKS, chaos: drawChaosNetwork(7) })) {
    expect(play(name)).toEqual(play(network));
    expect(play("perfect", name)).toEqual(play("perfect", network));
  }
  expect(() => rig("wify")).toThrow('There is no built-in network "wify". Did you mean "wifi"?');
  expect(() => play("wifi", "toString")).toThrow('There is no built-in network "toString".');
});
