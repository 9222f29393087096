import { expect, it } from "vitest";
import { createRandom, defineGame, type Link, type StateOf, t } from "../../src/index.js";
import { ScriptedMatch } from "../../src/lab/scenario/scenario.js";
import { tagFiles, writeProject } from "../support/project.js";
import { Room, walker } from "../support/wired.js";

type Crate = { readonly id: number; x: number };

/** A world of crates, which `script` moves. It may make one with `create`. */
function crates(
  count: number,
  script: (crates: Crate[], tick: number, create: (x: number) => void) => void,
  rate = 20,
) {
  return defineGame({
    name: "crates",
    tickRate: 60,
    seats: { min: 1, max: 2 },
    netcode: { snapshotRate: rate },
    input: t.struct({}),
    player: t.struct({}),
    world: t.struct({ crates: t.entities(t.struct({ x: t.int(0, 2 ** 30) }), count) }),
    setup: () => ({ crates: [] }),
    spawn: () => ({}),
    move() {},
    step({ world }, ctx) {
      const create = (x: number) => void ctx.create(world.crates, { x });
      if (ctx.tick === 1) for (let index = 0; index < count; index++) create(index);
      script(world.crates, ctx.tick, create);
    },
  });
}

const seen = (guest: { end: { state: unknown } }) =>
  (guest.end.state as StateOf<ReturnType<typeof crates>>).world.crates;

it("numbers pass 16 bits unseen, and an entity that rested all that time moves", () => {
  const game = crates(1, ([crate], tick) => crate && tick === 66_000 && crate.x++, 60);
  const room = new Room(game, { network: { rttMs: 10 } });
  const guest = room.join();
  room.run((65_900 - room.tick) * room.model.tickMs);
  expect(seen(guest)[0]?.x).toBe(0);
  room.run(3000);
  const { sentSequence, lastSequence } = guest.connection;
  expect(Math.min(sentSequence, lastSequence, guest.queue.acknowledged, guest.snapshots)).toBeGreaterThan(2 ** 16);
  expect(seen(guest)[0]?.x).toBe(1);
  expect([guest.end.dropped, room.server.end.dropped].flatMap(Object.values).filter(Boolean)).toEqual([]);
  expect(guest.lines).toHaveLength(1);
});

it("each snapshot equals the server's state while acknowledgements are lost, late and reordered", () => {
  const game = crates(20, (all, tick) => ((all[tick % 20] as Crate).x = tick));
  const room = new Room(game, { network: { rttMs: 80, jitterMs: 60, reorder: true, lossPct: 10, duplicatePct: 5 } });
  const guest = room.join();
  const random = createRandom(3);
  guest.filter = ({ direction }) =>
    direction === "down" ? undefined : random() < 0.6 ? "drop" : { delayMs: random() * 1500 };
  room.run(20_000);
  // Longer than the history of baselines.
  guest.link.cut("up", 4500);
  room.run(10_000);
  // Such delays look like a queue, so both ends send less.
  expect(guest.link.stats.up.lost).toBeGreaterThan(30);
  expect(guest.snapshots).toBeGreaterThan(50);
  expect(guest.end.dropped.replayed).toBeGreaterThan(2);
  expect(guest.end.dropped.malformed + room.server.end.dropped.malformed).toBe(0);
});

it("a client converges, and never goes back, when the last update is lost and an older one arrives", () => {
  const room = new Room(crates(1, ([crate], tick) => crate && tick <= 240 && crate.x++));
  const guest = room.join();
  const places: number[] = [];
  guest.onSnapshot = () => places.push(seen(guest)[0]?.x ?? -1);
  guest.filter = ({ direction }) => {
    if (direction === "up" || room.tick < 237 || room.tick >= 246) return undefined;
    return room.tick < 240 ? { delayMs: 400 } : "drop";
  };
  room.run(3000);
  expect([guest.link.stats.down.lost, guest.end.dropped.replayed]).toEqual([2, 1]);
  expect(places).toEqual([...places].sort((a, b) => a - b));
  expect(places.at(-1)).toBe(240);
});

it("an entity made while a snapshot of a destroyed one is in flight gets nothing of it", () => {
  const game = crates(1, (all, tick, create) => {
    if (tick === 240) {
      all.pop();
      create(5000);
    } else if (tick < 240) (all[0] as Crate).x++;
  });
  const room = new Room(game);
  const guest = room.join();
  const firstId = seen(guest)[0]?.id;
  const later: Crate[] = [];
  guest.filter = ({ direction }) =>
    direction === "down" && room.tick >= 230 && room.tick < 240 ? { delayMs: 300 } : undefined;
  guest.onSnapshot = () => guest.end.tick >= 240 && later.push(...structuredClone(seen(guest)));
  room.run(3000);
  expect(guest.end.dropped.replayed).toBeGreaterThanOrEqual(3);
  expect(later.length).toBeGreaterThan(30);
  expect(later.filter(({ id, x }) => id === firstId || x !== 5000)).toEqual([]);
});

it("a stream that stalls for 3 s is sent half a second of snapshots, and no more", () => {
  const room = new Room(walker(), { network: { rttMs: 80, ordered: true } });
  const guest = room.join();
  const { snapshots } = guest;
  guest.link.cut("down", 3000);
  room.run(1000);
  const { backlogBytes } = guest.link.server;
  room.run(1990);
  expect(guest.snapshots).toBe(snapshots);
  expect(guest.link.server.backlogBytes).toBe(backlogBytes);
  room.run(11);
  expect(guest.snapshots - snapshots).toBe(10);
  room.run(150);
  expect(room.tick - guest.end.tick).toBeLessThan(7);
  expect(guest.lines).toHaveLength(1);
});

it("500 moving entities converge over a lossy datagram link, in packets that fit", () => {
  const game = crates(500, (all, tick) => {
    if (tick <= 360) for (const crate of all) crate.x = (crate.x * 31 + tick) % 2 ** 30;
  });
  const room = new Room(game, { network: { rttMs: 80, jitterMs: 20, reorder: true, lossPct: 10 } });
  const guest = room.join();
  room.run(3000);
  expect(guest.snapshots).toBeGreaterThan(60);
  room.run(1000);
  const { down } = guest.link.stats;
  expect(down.packets).toBeGreaterThan(1.7 * guest.connection.sentSequence);
  expect(down.oversized).toBe(0);
  expect(seen(guest)).toHaveLength(500);
  expect(guest.end.state).toEqual(room.match.current?.state);
});

it("a game that mispredicts all the time has no desync", async () => {
  const files = tagFiles();
  const drift = "for (const player of players) player.x = ctx.random() * SIZE;\n    const it = ";
  const project = writeProject({ ...files, "game.ts": files["game.ts"].replace("const it = ", drift) });
  const match = await ScriptedMatch.start({ project, network: "mobile", bots: true, seed: 4 });
  await match.run(10_000);
  const { findings, corrections } = await match.end();
  expect(corrections.total).toBeGreaterThan(300);
  expect(findings.filter(({ kind }) => kind === "desync" || kind === "unexplained")).toEqual([]);
});

it("ten of 200 clients stall and then flush on a capped uplink: the burst is bounded, and nobody is dropped", () => {
  const room = new Room(walker({}, { min: 1, max: 200 }), { network: { rttMs: 40, ordered: true }, explain: false });
  // The server's sockets share one queue, which a stalled socket's packets join only when it flushes.
  const uplink: { bytes: number; send: () => void }[] = [];
  const stalled: typeof uplink = [];
  let isStalling = false;
  const socket = (stalls: boolean) => (link: Link) => {
    let queuedBytes = 0;
    const wrapper: Link = {
      onPacket: null,
      onClose: null,
      close: () => link.close(),
      get backlogBytes() {
        return queuedBytes + link.backlogBytes;
      },
      send(packet) {
        const copy = packet.slice();
        const send = () => {
          queuedBytes -= copy.length;
          link.send(copy);
        };
        queuedBytes += copy.length;
        (stalls && isStalling ? stalled : uplink).push({ bytes: copy.length, send });
      },
    };
    link.onPacket = (packet) => wrapper.onPacket?.(packet);
    link.onClose = () => wrapper.onClose?.();
    return wrapper;
  };
  let cappedTicks = 0;
  room.onTick = () => {
    for (let left = 12_000; left > 0 && uplink.length > 0; left -= uplink.shift()?.bytes ?? 0) uplink[0]?.send();
    if (uplink.length > 0) cappedTicks++;
  };
  const guests = Array.from({ length: 200 }, (_, index) => room.add({ wrap: socket(index < 10) }));
  for (const guest of guests.slice(0, 50)) guest.held = { run: true };
  // The whole states of 200 joins have to clear the uplink first.
  room.run(2000);
  isStalling = true;
  room.run(2000);
  isStalling = false;
  expect(stalled.length).toBeGreaterThan(50);
  expect(stalled.length).toBeLessThanOrEqual(10 * 10);
  uplink.push(...stalled);
  cappedTicks = 0;
  room.run(500);
  expect(cappedTicks).toBeGreaterThan(0);
  expect(guests.filter((guest) => guest.lines.length > 1 || room.tick - guest.end.tick > 10)).toHaveLength(0);
  expect(room.server.end.connections).toHaveLength(200);
});

it.each([2, 600])("a move that writes to its view spoils no baseline, with a journal of %s ticks", (journalTicks) => {
  const game = defineGame({
    name: "vandals",
    tickRate: 60,
    seats: { min: 1, max: 2 },
    input: t.struct({}),
    player: t.struct({ hp: t.int(0, 2 ** 20) }),
    world: t.struct({ marks: t.int(0, 2 ** 20) }),
    setup: () => ({ marks: 0 }),
    spawn: () => ({ hp: 0 }),
    move(_player, _input, state) {
      (state.world as { marks: number }).marks++;
      for (const player of state.players) (player as { hp: number }).hp += 7;
    },
    step({ players }) {
      for (const player of players) player.hp++;
    },
  });
  const room = new Room(game, { network: { rttMs: 150, lossPct: 10 }, journalTicks, explain: journalTicks > 2 });
  const states = new Map();
  let compared = 0;
  room.onTick = ({ number, state }) => states.set(number, structuredClone(state));
  const guest = room.join();
  guest.onSnapshot = () => {
    expect(guest.end.follower.original).toEqual(states.get(guest.end.tick));
    compared++;
  };
  room.run(5000);
  expect(compared).toBeGreaterThan(50);
});
