import { describe, expect, test } from "vitest";
import { createRandom, defineGame, type Network, t } from "../../src/index.js";
import { NETWORKS } from "../../src/transport/simulated/network.js";
import { Room } from "../support/wired.js";

const MODES = {
  server: {},
  selective: { remotes: "predict" },
  lockstep: { mode: "lockstep" },
  rollback: { mode: "rollback" },
} as const;
const LINKS = { datagrams: { rttMs: 80, jitterMs: 10, lossPct: 1 }, stream: { rttMs: 80, ordered: true } };
const RATE = 30;

const base = {
  name: "links",
  tickRate: RATE,
  seats: { min: 1, max: 4 },
  input: t.struct({ aim: t.int(0, 65_535) }),
  player: t.struct({ aim: t.int(0, 65_535) }),
  spawn: () => ({ aim: 0 }),
  move(player, input) {
    player.aim = input.aim;
  },
};

/** Every cell changes on every tick. */
const swarm = (netcode, cells = 300) =>
  defineGame({
    ...base,
    netcode,
    world: t.struct({ cells: t.list(t.int(0, 65_535), cells) }),
    setup: () => ({ cells: Array(cells).fill(0) }),
    step({ world }, ctx) {
      for (let index = 0; index < cells; index++) world.cells[index] = Math.floor(ctx.random() * 65_536);
    },
  });

const noise = (length: number, seed = 1) =>
  Uint8Array.from(
    { length },
    (
      (dice) => () =>
        256 * dice()
    )(createRandom(seed)),
  );

/** A map that does not compress, and rests until it is replaced at `newMapTick`. */
const atlas = (netcode, bytes: number, newMapTick = -1) =>
  defineGame({
    ...base,
    tickRate: 10,
    netcode,
    world: t.struct({ map: t.bytes(bytes), level: t.int(0, 1) }),
    events: { chime: t.struct({ at: t.int(0, 1e6) }) },
    setup: () => ({ map: noise(bytes), level: 0 }),
    step({ world }, ctx) {
      if (ctx.tick === newMapTick) Object.assign(world, { map: noise(bytes, 2), level: 1 });
      ctx.emit("chime", { at: ctx.tick });
    },
  });

/** Runs a room while its guests keep changing their inputs. Returns each one's worst lag, in seconds. */
function play(room, durationMs: number) {
  const random = createRandom(room.tick);
  const lags = room.guests.map(() => 0);
  for (let ms = 0; ms < durationMs; ms += 1000 / RATE) {
    for (const guest of room.guests) guest.held = { aim: Math.floor(random() * 65_536) };
    room.run(1000 / RATE);
    for (const [index, { end }] of room.guests.entries())
      lags[index] = Math.max(lags[index], (room.tick - end.follower.confirmedTick) / RATE);
  }
  return lags;
}

/** How long it takes until something is so. */
function until(room, isSo: () => boolean, limitMs = 120_000) {
  const startMs = room.clock.now();
  while (!isSo() && room.clock.now() - startMs < limitMs) room.run(20);
  return room.clock.now() - startMs;
}

describe.each(Object.entries(MODES))("%s", (name, netcode) => {
  describe.each(Object.entries(LINKS))("on %s", (_kind, link) => {
    test.each(["down", "up"])(
      "with half the bandwidth %s, a client stays within a second, and then recovers",
      (way) => {
        const room = new Room(swarm(netcode, name === "selective" ? 200 : 300), { network: link, explain: false });
        const [other, slow] = [room.join(), room.join({ isChecked: false })];
        play(room, 2000);
        const counts = () => [other, slow].map(({ end, link }) => [end.snapshots.received, link.stats[way].bytes]);
        const measure = () => {
          const before = counts();
          const lags = play(room, 4000);
          const [ofOther, ofSlow] = counts().map((now, guest) => now.map((count, at) => count - before[guest][at]));
          return {
            lags,
            snapshots: [ofOther[0], ofSlow[0]],
            bytesPerSec: ofSlow[1] / 4,
            delay: other.end.follower.delayTicks,
          };
        };
        const free = measure();
        expect(slow.end.isLimited).toBe(false);

        slow.link.setNetwork({ ...link, [`${way}BytesPerSec`]: free.bytesPerSec / 2, queueBytes: 1e6 });
        const [, firstLag] = play(room, 4000);
        const applied = slow.queue.ledger.applied;
        const [, worstLag] = play(room, 12_000);
        const limited = measure();
        // A client learns of a queue towards the server only from what comes back through it.
        expect(firstLag).toBeLessThanOrEqual(way === "up" ? 1.2 : 1);
        expect(Math.max(worstLag, limited.lags[1])).toBeLessThanOrEqual(1);
        expect(slow.queue.ledger.applied - applied).toBeGreaterThan(0.7 * 16 * RATE);
        expect(limited.snapshots[0]).toBeGreaterThan(0.95 * free.snapshots[0]);
        expect([other.end.isLimited, slow.lines.length]).toEqual([false, 1]);
        expect(limited.delay).toBeLessThanOrEqual(free.delay + 1);
        if (way === "down") expect([slow.end.isLimited, slow.connection.flow.isLimited]).toEqual([true, true]);

        slow.link.setNetwork(link);
        play(room, 10_000);
        expect(measure().snapshots[1]).toBeGreaterThan(0.95 * free.snapshots[1]);
        expect(slow.end.isLimited).toBe(false);
      },
    );
  });

  test.each([45_000, 1_250_000])(
    "a world of 1 MB arrives once at %i B/s and 10% loss, and the client catches up",
    (rate) => {
      const network: Network = { rttMs: 80, jitterMs: 20, reorder: true, lossPct: 10, downBytesPerSec: rate };
      const room = new Room(atlas(netcode, 1e6), { network, explain: false });
      const guest = room.add({ isChecked: false });
      const progress = [];
      const tookMs = until(room, () => {
        if (guest.end.download) progress.push(guest.end.download.receivedBytes / guest.end.download.totalBytes);
        return guest.end.tick >= 0;
      });
      const caughtUpMs = until(room, () => room.tick - guest.end.follower.confirmedTick < 5);
      expect(tookMs).toBeLessThan(1.5e9 / rate + 1000);
      expect(caughtUpMs).toBeLessThan(2000);
      expect(guest.link.stats.down.bytes).toBeLessThan(1.25e6);
      expect(progress).toEqual(progress.toSorted((a, b) => a - b));
      expect([progress.at(-1) > 0.9, guest.end.download, guest.lines.length]).toEqual([true, null, 1]);
      expect(Buffer.compare(guest.end.state.world.map, noise(1e6))).toBe(0);
      const chimes = guest.events.map(({ data }) => data.at);
      expect(chimes).toEqual(chimes.map((_, index) => chimes[0] + index));
    },
  );

  test("a repair or a new map of 200 kB is sent once on a slow link, and no event is missed", () => {
    const network = { rttMs: 80, lossPct: 5, downBytesPerSec: 20_000 };
    const room = new Room(atlas(netcode, 200_000, 150), { network, explain: false });
    const guest = room.add({ isChecked: false });
    room.run(30_000);
    expect([guest.end.state.world.level, guest.lines.length, guest.refusals]).toEqual([1, 1, []]);
    expect(room.tick - guest.end.follower.confirmedTick).toBeLessThan(5);
    expect(guest.link.stats.down.bytes).toBeLessThan(470_000);
    const chimes = guest.events.map(({ data }) => data.at);
    expect(chimes.length).toBeGreaterThan(280);
    expect(chimes).toEqual(chimes.map((_, index) => chimes[0] + index));
  });

  test("loss, jitter and stalls alone hold nothing back for a queue", () => {
    const room = new Room(swarm(netcode, 20), { network: NETWORKS.mobile, explain: false });
    const guest = room.join();
    let limitedSec = 0;
    for (let sec = 0; sec < 60; sec++, play(room, 1000)) limitedSec += Number(guest.end.isLimited);
    expect([limitedSec, guest.connection.flow.skipped]).toEqual([0, expect.toSatisfy((count) => count < 12)]);
  });
});

test("large snapshots on a clean, fast link keep their rate", () => {
  const room = new Room(swarm({}, 8000), { network: { rttMs: 120, ordered: true }, explain: false });
  const guest = room.add({ isChecked: false });
  room.run(4000);
  const { received } = guest.end.snapshots;
  room.run(2000);
  expect(guest.end.snapshots.received - received).toBeGreaterThan(37);
});

test("snapshots of many pieces still arrive at 30% loss", () => {
  const room = new Room(swarm({}, 4000), { network: { rttMs: 80, lossPct: 30 }, explain: false });
  room.add({ isChecked: false });
  room.run(3000);
  expect(play(room, 10_000)[0]).toBeLessThan(2.5);
});

test("settings of 500 kB reach a client on a lossy link, once", () => {
  const parts = { settings: t.struct({ map: t.bytes(500_000) }), defaultSettings: { map: noise(500_000) } };
  const room = new Room(defineGame({ ...swarm({}, 1), ...parts }), { network: { rttMs: 80, lossPct: 10 } });
  const guest = room.add();
  expect(until(room, () => guest.end.tick >= 0)).toBeLessThan(3000);
  expect(guest.link.stats.down.bytes).toBeLessThan(620_000);
});

describe("events", () => {
  const chatty = (count: number) =>
    defineGame({
      ...base,
      world: t.struct({ sent: t.int(0, 1e6) }),
      events: { page: t.struct({ n: t.int(0, 1e6), text: t.string(8000) }) },
      setup: () => ({ sent: 0 }),
      step({ world }, ctx) {
        for (let left = ctx.tick > 20 ? 20 : 0; left > 0 && world.sent < count; left--)
          ctx.emit("page", { n: world.sent++, text: "é".repeat(4000) });
      },
    });

  test.each(Object.entries(LINKS))("a burst of 3 MB is all heard on %s, and sent about once", (_kind, network) => {
    const room = new Room(chatty(400), { network });
    const guest = room.add();
    expect(until(room, () => guest.events.length === 400)).toBeLessThan(8000);
    expect(guest.events.map(({ data }) => data.n)).toEqual([...Array(400).keys()]);
    expect(guest.link.stats.down.bytes).toBeLessThan(3.6e6);
  });

  test("a client for which too many wait is sent away with the reason, and has missed none before that", () => {
    const room = new Room(chatty(1500), { network: { rttMs: 80, lossPct: 10, downBytesPerSec: 50_000 } });
    const guest = room.add();
    room.run(6000);
    expect(guest.refusals).toMatchObject([{ reason: "behind" }]);
    expect(guest.events.map(({ data }) => data.n)).toEqual([...guest.events.keys()]);
  });

  test("a peer that falls half a minute behind is sent away with the reason", () => {
    const game = defineGame({
      ...swarm({ mode: "lockstep" }, 1),
      input: t.struct({ aim: base.input, pad: t.string(60) }),
      move() {},
    });
    const room = new Room(game, { explain: false });
    const talker = room.join();
    const slow = room.join({ spectator: false, isChecked: false });
    slow.link.setNetwork({ rttMs: 80, downBytesPerSec: 600, queueBytes: 1e6 });
    const dice = createRandom(1);
    for (let tick = 0; tick < 70 * RATE && slow.refusals.length === 0; tick++) {
      talker.held = { pad: String(dice()).repeat(3) };
      room.run(1000 / RATE);
    }
    expect([slow.refusals.map(({ reason }) => reason), slow.lines.length]).toEqual([["behind"], 1]);
  });
});

test("a client that never admits to having a part is sent a bounded amount, and loses its link", () => {
  const room = new Room(atlas({}, 50_000), { explain: false });
  const guest = room.add({ isChecked: false });
  guest.filter = ({ direction, bytes }) => (direction === "down" && bytes.length > 1000 ? "drop" : undefined);
  until(room, () => guest.lines.length > 1);
  expect(guest.lines[0].link.stats.down.bytes).toBeLessThan(20 * 50_000);
  expect(guest.lines.length).toBe(2);
});
