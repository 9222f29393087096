import { expect, test } from "vitest";
import { checkNetwork, drawChaosNetwork, NETWORKS } from "../../src/transport/simulated/network.js";
import { rig } from "./rig.js";

const PACKETS = 100_000;
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const expectWithin = (actual, wanted, share) => expect(Math.abs(actual - wanted)).toBeLessThanOrEqual(wanted * share);

function play(network, packets = PACKETS, seed = 1) {
  const { link, arrivals, send, drain } = rig(network, seed);
  send(packets);
  const ids = drain();
  return { ids, arrivals, stats: link.stats.up, isReordered: ids.some((id, i) => id < ids[i - 1]) };
}

test.each([
  ["perfect", 0, 0, NETWORKS.perfect],
  ["broadband", 40, 4, NETWORKS.broadband],
  ["wifi", 80, 20, NETWORKS.wifi],
  ["mobile", 160, 50, { ...NETWORKS.mobile, stallMs: 0, duplicatePct: 0 }],
  ["websocket", 80, 20, { ...NETWORKS.websocket, lossPct: 0 }],
  ["jitter without reordering", 200, 150, { rttMs: 200, jitterMs: 150 }],
])("between stalls, round trips on %s are %d ± %d ms", (_, rttMs, jitterMs, network) => {
  const { clock, link, send, drain } = rig(network);
  const trips = [];
  const sentAtMs = [];
  link.server.onPacket = (packet) => link.server.send(packet);
  link.client.onPacket = (packet) => trips.push(clock.now() - sentAtMs[packet[0] | (packet[1] << 8)]);
  for (let i = 0; i < 60_000; i++) {
    sentAtMs.push(clock.now());
    send(1);
  }
  drain();
  expectWithin(mean(trips), rttMs, 0.02);
  const widestMs = trips.reduce((most, ms) => Math.max(most, Math.abs(ms - rttMs)), 0);
  expect(widestMs).toBeLessThanOrEqual(jitterMs + 1e-6);
  expect(widestMs).toBeGreaterThanOrEqual(jitterMs * 0.9);
});

test.each([
  ["broadband", 0.2, 1, 0, false],
  ["wifi", 2, 3, 0, true],
  ["mobile", 5, 4, 1, true],
])(
  "%s loses %d per cent in bursts of %d and duplicates %d per cent",
  (name, lossPct, burst, duplicatePct, reorders) => {
    const packets = 3 * PACKETS;
    const { ids, stats, isReordered } = play(NETWORKS[name], packets);
    const got = new Set(ids);
    const lost = packets - got.size;
    let bursts = 0;
    for (let id = 0; id < packets; id++) if (!got.has(id) && (id === 0 || got.has(id - 1))) bursts++;
    expectWithin((100 * lost) / packets, lossPct, 0.12);
    expectWithin(lost / bursts, burst, 0.08);
    expectWithin((100 * (ids.length - got.size)) / got.size, duplicatePct, 0.08);
    expect(isReordered).toBe(reorders);
    expect(stats).toEqual({
      packets,
      bytes: 4 * packets,
      lost,
      duplicated: ids.length - got.size,
      oversized: 0,
      overflowed: 0,
    });
  },
);

const silencesMs = (arrivals, overMs) =>
  arrivals.map(({ atMs }, i) => atMs - (arrivals[i - 1]?.atMs ?? atMs)).filter((ms) => ms > overMs);

test("mobile stalls for 300 ms about every 20 s, and loses nothing by it", () => {
  const { arrivals, stats } = play({ ...NETWORKS.mobile, lossPct: 0 });
  const silences = silencesMs(arrivals, 150);
  expectWithin(PACKETS / 60 / silences.length, 20, 0.1);
  expectWithin(mean(silences), 300, 0.1);
  expect(stats.lost).toBe(0);
});

test("on websocket a loss is a stall and then a burst, never a drop", () => {
  const { ids, arrivals } = play(NETWORKS.websocket);
  expect([ids.length, ids.every((id, i) => id === i)]).toEqual([PACKETS, true]);
  expectWithin(
    arrivals.filter(({ delayMs }, i) => delayMs > 200 && arrivals[i - 1].atMs < arrivals[i].atMs).length,
    1000,
    0.1,
  );
  expectWithin(mean(silencesMs(arrivals, 190)), 200 + 1000 / 60, 0.05);
  expect(arrivals.filter(({ atMs }, i) => atMs === arrivals[i - 1]?.atMs).length).toBeGreaterThan(9000);
});

test("one seed gives one run, and its neighbour another", () => {
  const run = (seed) => play(NETWORKS.mobile, 500, seed).arrivals;
  expect(run(7)).toEqual(run(7));
  expect(run(7)).not.toEqual(run(8));
});

test("switching one fault off leaves the others as they were", () => {
  const run = (change) => play({ ...NETWORKS.mobile, ...change }, 5000);
  const sorted = ({ ids }) => ids.toSorted((a, b) => a - b);
  const all = run({});
  const survivors = new Set(all.ids);
  expect(run({ lossPct: 0 }).arrivals.filter(({ id }) => survivors.has(id))).toEqual(all.arrivals);
  expect(sorted(run({ jitterMs: 0 }))).toEqual(sorted(all));
  expect(sorted(run({ stallMs: 0 }))).toEqual(sorted(all));
  expect(sorted(run({ duplicatePct: 0 }))).toEqual([...new Set(sorted(all))]);
});

test("chaos networks are valid and reach their limits", () => {
  const drawn = Array.from({ length: 3000 }, (_, seed) => checkNetwork("chaos", drawChaosNetwork(seed)));
  const most = (key) => Math.max(...drawn.map((network) => network[key]));
  expect(["rttMs", "jitterMs", "lossPct", "burstPackets", "duplicatePct"].map(most)).toEqual([400, 100, 30, 8, 5]);
});

test.each([
  [null, "must be an object"],
  [{}, "rttMs is missing"],
  [{ rttMs: "80" }, 'rttMs must be a number from 0 to 10000; got "80"'],
  [{ rttMs: 80, lossPct: Number.NaN }, "lossPct must be a number from 0 to 100; got NaN"],
  [{ rttMs: 80, jiterMs: 1 }, 'Did you mean "jitterMs"?'],
  [{ rttMs: 80, toString: 1 }, '"toString" is not a setting'],
  [{ rttMs: 80, reorder: 1 }, "reorder must be true or false"],
  [{ rttMs: 8, jitterMs: 9 }, "at most rttMs"],
  [{ rttMs: 8, stallMs: 9 }, "needs stallEverySec"],
  [{ rttMs: 8, stallEverySec: 9 }, "needs stallMs"],
  [{ rttMs: 8, stallMs: 900, stallEverySec: 1 }, "would overlap"],
  [{ rttMs: 8, ordered: true, reorder: true }, "Remove reorder"],
  [{ rttMs: 8, downBytesPerSec: 0 }, "downBytesPerSec must be a number from 100 to"],
  [{ rttMs: 8, dipMs: 900 }, "a dip needs three settings"],
  [{ rttMs: 8, dipBytesPerSec: 900, dipMs: 1001, dipEverySec: 1 }, "dips would overlap"],
])("the network %j is refused with its cause", (value, message) => {
  expect(() => checkNetwork("mine", value)).toThrow(/^Network "mine": /);
  expect(() => checkNetwork("mine", value)).toThrow(message);
});
