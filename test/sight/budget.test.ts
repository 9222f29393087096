import { expect, test } from "vitest";
import { createRandom } from "../../src/math/random.js";
import { NETWORKS } from "../../src/transport/simulated/network.js";
import { mutate } from "../support/mutate.js";
import { Room } from "../support/wired.js";
import { FOG, field } from "./field.js";

const LOSSY = { rttMs: 160, jitterMs: 60, lossPct: 25, burstPackets: 3, reorder: true, duplicatePct: 3 };

/** 500 motes that drift until `still` is set. */
function swarm(parts, network = LOSSY) {
  const control = { still: false };
  const each = ({ world }, ctx) => {
    if (!control.still) for (const mote of world.map.motes) mote.x = (mote.x + ctx.random()) % 100;
  };
  const room = new Room(field(parts, { motes: 500, each }), { network });
  const guest = room.add();
  const sizes = [];
  guest.filter = ({ direction, bytes }) => void (direction === "down" && sizes.push(bytes.length));
  const motesOf = ({ world }) => world.map.motes.map(({ id, x }) => [id, x]);
  return {
    room,
    guest,
    control,
    sizes,
    isCurrent: () => `${motesOf(guest.end.state)}` === `${motesOf(room.match.current.state)}`,
  };
}

test.each([4000, 24_000])(
  "500 moving entities stay within %i bytes a second and 1,200 a packet, and converge under loss",
  (maxBytesPerSec) => {
    const { room, guest, control, sizes, isCurrent } = swarm({ netcode: { maxBytesPerSec } });
    room.run(10_000);
    const sent = sizes.reduce((sum, size) => sum + size, 0);
    expect(sent).toBeLessThanOrEqual(10 * maxBytesPerSec);
    expect(sent).toBeGreaterThan(8.5 * maxBytesPerSec);
    expect([guest.end.state.world.map.motes.length, isCurrent()]).toEqual([500, false]);
    control.still = true;
    room.run(4e7 / maxBytesPerSec);
    expect([isCurrent(), guest.end.follower.isUpToDate]).toEqual([true, true]);
    expect([Math.max(...sizes) <= 1200, guest.link.stats.down.oversized, guest.end.dropped.malformed]).toEqual([
      true,
      0,
      0,
    ]);
    // What is current costs nothing.
    room.run(1000);
    expect(Math.max(...sizes.slice(-10))).toBeLessThan(30);
  },
);

test("things are sent in proportion to their priority, and none starves", () => {
  const priority = (_viewer, mote) => (mote.code < 50 ? 8 : 1);
  const { room, guest } = swarm(
    { netcode: { maxBytesPerSec: 8000 }, visibility: { entities: { "map.motes": { priority } } } },
    NETWORKS.broadband,
  );
  room.run(4000);
  const [last, updates] = [new Map(), new Array(500).fill(0)];
  guest.onSnapshot = () => {
    for (const [index, { x }] of guest.end.state.world.map.motes.entries())
      if (last.get(index) !== last.set(index, x).get(index)) updates[index]++;
  };
  room.run(10_000);
  const mean = (counts) => counts.reduce((sum, count) => sum + count, 0) / counts.length;
  expect(mean(updates.slice(0, 50)) / mean(updates.slice(50))).toBeGreaterThan(5);
  expect(Math.min(...updates)).toBeGreaterThan(10);
});

test("things that come and go from sight under loss and reconnects never show a value that is not theirs", () => {
  const each = ({ world }, ctx) => {
    const { motes } = world.map;
    for (const mote of motes) mote.x = (mote.x + 2 * ctx.random()) % 100;
    motes.splice(Math.floor(ctx.random() * motes.length), 1);
    ctx.create(motes, { x: 0, y: 20 * ctx.random(), hue: ctx.random(), code: 0 });
  };
  const room = new Room(field({ visibility: FOG, netcode: { maxBytesPerSec: 5000 } }, { motes: 300, each }), {
    network: LOSSY,
  });
  const guest = room.join();
  // The guest throws at any snapshot that visibility does not allow.
  for (const trouble of [
    () => guest.link.cut("up", 4000),
    () => guest.link.cut("down", 3000),
    () => guest.driver.reconnect(),
  ]) {
    trouble();
    room.run(6000);
  }
  room.match.end();
  room.run(3000);
  expect([guest.endings, guest.end.dropped.malformed, guest.end.tick]).toEqual([1, 0, room.tick]);
  expect(guest.snapshots).toBeGreaterThan(150);
  expect(guest.end.state.world.map.motes.length).toBeGreaterThan(20);
});

test("an entity that rests for thousands of snapshots, and then moves, is right", () => {
  const deeds = [({ world }) => world.map.motes[0].x++];
  const room = new Room(field({ netcode: { maxBytesPerSec: 5000 } }, { motes: 1, deeds }), { network: LOSSY });
  const guest = room.join();
  room.run(200_000);
  const before = guest.end.state.world.map.motes[0].x;
  guest.end.command("deed", { n: 0 });
  room.run(2000);
  expect([guest.end.state.world.map.motes[0].x, guest.end.dropped.malformed]).toEqual([before + 1, 0]);
});

test("a room's snapshots are spread over its ticks", () => {
  const room = new Room(field({ visibility: FOG }), { network: NETWORKS.perfect });
  const guests = [room.add(), room.add(), room.add()];
  room.run(1000);
  const ticks = [];
  for (const guest of guests) guest.onSnapshot = () => ticks.push(guest.end.tick);
  room.run(1000);
  expect([ticks.length, new Set(ticks).size]).toEqual([60, 60]);
});

test("mutated snapshots never throw", () => {
  const room = new Room(field({ visibility: FOG, netcode: { remotes: "predict" } }, { motes: 40 }), { explain: false });
  const random = createRandom(5);
  const guest = room.add({ isChecked: false });
  room.join();
  const { client } = guest.link;
  const deliver = client.onPacket;
  client.onPacket = (packet) => {
    for (let turn = 0; turn < 20; turn++) deliver(mutate(packet, random));
  };
  room.run(4000);
  expect(guest.end.dropped.malformed).toBeGreaterThan(20);
});
