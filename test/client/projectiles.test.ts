import { describe, expect, it } from "vitest";
import { defineGame, t } from "../../src/index.js";
import { creatorOf } from "../../src/simulate/entity-ids.js";
import { NETWORKS } from "../../src/transport/simulated/network.js";
import { Room } from "../support/wired.js";
import { sampleFrames, seat, steps } from "./seated.js";

const place = t.fixed(0, 1000, 1 / 64);
const FRAME_MS = 7;
/** A bullet's travel in a frame. Its speed is no multiple of the schema's step, so rounding matters. */
const PACE = (2.01 * 60 * FRAME_MS) / 1000;

function range(netcode = {}, more = {}) {
  return defineGame({
    name: "range",
    tickRate: 60,
    seats: { min: 1, max: 3 },
    netcode,
    input: t.struct({ run: t.bool(), fire: t.press() }),
    player: t.struct({ x: place, y: place, jammed: t.bool() }),
    world: t.struct({
      wall: place,
      air: t.struct({ bullets: t.entities(t.struct({ x: place, y: place }), 40) }),
      dust: t.entities(t.struct({ n: t.int(0, 2 ** 30) }), 60),
    }),
    commands: { do: t.enum(["shove", "jam", "wall", "warp", "dust", "sweep", "stop"]) },
    setup: () => ({ wall: 1000, air: { bullets: [] }, dust: [] }),
    spawn: () => ({ x: 0, y: 0, jammed: false }),
    move(player, { run, fire }, { world }, ctx) {
      if (run) player.y = (player.y + 1) % 1000;
      if (fire && !player.jammed) ctx.create(world.air.bullets, { x: player.x, y: player.y });
    },
    projectiles: {
      "air.bullets"(bullet, _state, { dt }) {
        bullet.x += 120.6 * dt;
        return bullet.x < 300;
      },
    },
    step({ world, players }, ctx) {
      for (const { data } of ctx.commands) {
        if (data === "shove") players[0]!.y += 10;
        if (data === "jam") players[0]!.jammed = true;
        if (data === "wall") world.wall = 1;
        if (data === "stop") ctx.end();
        if (data === "sweep") world.air.bullets = [];
        if (data === "dust") for (let n = 0; n < 60; n++) ctx.create(world.dust, { n });
        for (const bullet of data === "warp" ? world.air.bullets : []) {
          bullet.y += 20;
          ctx.teleport(bullet);
        }
      }
      for (const mote of world.dust) mote.n = Math.floor(ctx.random() * 2 ** 30);
      world.air.bullets = world.air.bullets.filter(({ x }) => x < world.wall);
    },
    ...more,
  });
}

function shooter(game, network: object = { rttMs: 160 }) {
  const room = new Room(game, { network });
  const seated = seat(room);
  const { client } = seated;
  sampleFrames(room, client, 2000, () => 0);
  const real = new Set<number>();
  room.onTick = ({ state }) => {
    for (const { id } of state.world.air.bullets) real.add(id);
  };
  const watch = (durationMs: number, who = client) =>
    sampleFrames(room, who, durationMs, (view) => structuredClone(view.state.world.air.bullets), FRAME_MS);
  const fire = () => {
    client.press({ fire: true });
    room.run(17);
  };
  return { ...seated, room, real, watch, fire };
}

const idsIn = (frames) => [...new Set(frames.flat().map(({ id }) => id))];
/** How many bullets were drawn, each time that changed. */
const counts = (frames) => frames.map(({ length }) => length).filter((n, at, all) => n !== all[at - 1]);
const paces = (frames) => steps(frames.flat().map(({ x }) => x));

describe.each([
  ["whole", {}],
  ["selective", { maxBytesPerSec: 20_000 }],
])("on %s snapshots, an own projectile", (_name, netcode) => {
  const game = range(netcode);

  it.each([0, 160, 600])("is drawn at once, and flies evenly under the server's id at a round trip of %d", (rttMs) => {
    const { fire, watch, real } = shooter(game, { rttMs });
    fire();
    const frames = watch(3500);
    expect(counts(frames)).toEqual([1, 0]);
    expect(frames[0][0].x).toBeLessThan(4);
    expect(idsIn(frames)).toEqual([...real]);
    for (const pace of paces(frames)) expect(Math.abs(pace / PACE - 1)).toBeLessThan(0.05);
    expect(frames.flat().at(-1).x).toBeGreaterThan(295);
  });

  it("is drawn between snapshots by the others", () => {
    const { room, fire, watch, client } = shooter(game);
    const other = seat(room).client;
    fire();
    const frames = watch(600, other);
    expect(counts(frames)).toEqual([0, 1]);
    expect(client.view().state.world.air.bullets[0].x - frames.at(-1)[0].x).toBeGreaterThan(25);
  });

  it.each([Number.POSITIVE_INFINITY, 3])("eases from a mispredicted muzzle, replaying %d moves at once", (budget) => {
    const { client, room, fire, watch, real } = shooter(game);
    const { prediction } = client.driver.end;
    Object.defineProperty(prediction, "replayBudget", { get: () => budget, set() {} });
    client.send("do", "shove");
    room.run(100);
    fire();
    const frames = watch(1000);
    expect([counts(frames), idsIn(frames)]).toEqual([[1], [...real]]);
    const ys = frames.map(([{ y }]) => y);
    expect([ys[0], ys.at(-1)]).toEqual([0, 10]);
    expect(Math.max(...steps(ys).map(Math.abs))).toBeLessThan(1);
    expect(prediction.spreadReplays > 0).toBe(budget === 3);
  });

  it("goes when a replay no longer creates it", () => {
    const { client, room, fire, watch, real } = shooter(game);
    client.send("do", "jam");
    room.run(120);
    fire();
    const frames = watch(1000);
    expect([counts(frames), real.size]).toEqual([[1, 0], 0]);
    expect(frames.flat().length * FRAME_MS).toBeLessThan(160);
  });

  it("goes when it hits before any snapshot has it", () => {
    const { client, room, fire, watch, real } = shooter(game);
    client.send("do", "wall");
    room.run(500);
    fire();
    expect([counts(watch(400)), real.size]).toEqual([[1, 0], 0]);
  });

  it("goes when its input is lost", () => {
    const { links, room, fire, watch, real } = shooter(range({ ...netcode, inputRedundancy: 0 }));
    links[0].filter = ({ direction }) => (direction === "up" ? "drop" : undefined);
    fire();
    room.run(17);
    links[0].filter = null;
    expect([counts(watch(600)), real.size]).toEqual([[1, 0], 0]);
  });

  it("becomes the server's when its press is carried into another input", () => {
    const { links, fire, watch, real } = shooter(range({ ...netcode, inputQueueLimit: 2 }));
    links[0].filter = ({ direction }) => (direction === "up" ? "drop" : undefined);
    watch(60);
    fire();
    const frames = watch(30);
    links[0].filter = null;
    frames.push(...watch(1000));
    expect(counts(frames)).toEqual([1]);
    expect(idsIn(frames)).toEqual([expect.any(Number), ...real]);
    for (const pace of paces(frames)) expect(Math.abs(pace - PACE)).toBeLessThan(1.5);
  });

  it("is eased while the server waits for inputs, and then runs two in a tick", () => {
    const { links, room, fire, watch } = shooter(game);
    const moveCounts = new Set();
    fire();
    const frames = watch(300);
    room.onTick = ({ moveCount }) => moveCounts.add(moveCount);
    links[0].filter = ({ direction }) => (direction === "up" ? "drop" : undefined);
    frames.push(...watch(120));
    links[0].filter = null;
    frames.push(...watch(1000));
    expect([counts(frames), moveCounts]).toEqual([[1], new Set([0, 1, 2])]);
    for (const pace of paces(frames)) expect(Math.abs(pace - PACE)).toBeLessThan(PACE);
  });

  it("is not drawn along a teleport", () => {
    const { client, fire, watch } = shooter(game);
    fire();
    watch(300);
    client.send("do", "warp");
    expect(new Set(watch(600).map(([{ y }]) => y))).toEqual(new Set([0, 20]));
  });

  it("is not blended with one that replaces it, nor given its teleport", () => {
    const { client, fire, watch, real } = shooter(game);
    fire();
    watch(600);
    client.send("do", "warp");
    client.send("do", "sweep");
    watch(50);
    fire();
    const frames = watch(600);
    const second = frames.map((bullets) => bullets.filter(({ id }) => id === [...real][1]));
    expect([counts(frames), counts(second)]).toEqual([[2, 1], [1]]);
    expect(second.flat().every(({ y }) => y === 0)).toBe(true);
    for (const pace of paces(second)) expect(pace).toBeCloseTo(PACE, 1);
  });

  it("outlives a reconnect if the server has it, and not otherwise", () => {
    const { client, fire, watch, real } = shooter(game);
    fire();
    watch(300);
    client.driver.link.send = () => {};
    fire();
    client.driver.reconnect();
    const frames = watch(1000);
    expect([counts(frames), idsIn(frames.slice(-1))]).toEqual([[2, 1], [...real]]);
  });

  it("comes to rest as the match ended, without those fired too late", () => {
    const { client, room, fire, watch } = shooter(game);
    fire();
    watch(300);
    client.send("do", "stop");
    watch(80);
    fire();
    const frames = watch(1500);
    expect(counts(frames)).toEqual([2, 1]);
    expect(frames.at(-1)).toEqual(room.match.current.state.world.air.bullets);
  });

  it("is never doubled or left behind on a bad link", () => {
    const { fire, watch, real } = shooter(game, NETWORKS.mobile);
    for (let shots = 1; shots <= 30; shots++) {
      fire();
      for (const bullets of watch(200)) {
        expect(idsIn([bullets]).length).toBe(bullets.length);
        expect(bullets.length).toBeLessThanOrEqual(shots);
      }
    }
    expect([real.size, watch(4000).at(-1)]).toEqual([30, []]);
  });

  it("takes no more room than its list has, however long the server is silent", () => {
    const { links, fire, watch } = shooter(game);
    links[0].filter = () => "drop";
    for (let shots = 0; shots < 100; shots++) fire();
    expect(counts(watch(50))).toEqual([40]);
  });
});

describe("under a budget that holds things back, an own projectile", () => {
  const visibility = { entities: { "air.bullets": { priority: () => 0.8 } } };
  const dusty = () => {
    const all = shooter(range({ maxBytesPerSec: 1500 }, { visibility }));
    all.client.send("do", "dust");
    all.watch(1000);
    return all;
  };

  it("flies on evenly while its confirmation and its updates are late", () => {
    const { client, fire, watch, real } = dusty();
    fire();
    const frames = watch(300);
    expect([real.size, client.driver.end.state.world.air.bullets]).toEqual([1, []]);
    frames.push(...watch(1500));
    expect([counts(frames), idsIn(frames)]).toEqual([[1], [...real]]);
    for (const pace of paces(frames)) expect(Math.abs(pace / PACE - 1)).toBeLessThan(0.05);
  });

  it("goes if it is never confirmed", () => {
    const { client, fire, watch } = dusty();
    client.send("do", "wall");
    fire();
    expect(counts(watch(1000))).toEqual([1, 0]);
  });
});

it("an own projectile goes when visibility hides it", () => {
  const { fire, watch, room } = shooter(range({}, { visibility: { entities: { "air.bullets": { within: 50 } } } }));
  fire();
  expect(counts(watch(1200))).toEqual([1, 0]);
  expect(room.match.current.state.world.air.bullets.map(({ id }) => creatorOf(id))).toEqual([0]);
});

it("the server flies and removes projectiles in a game with no step", () => {
  const { fire, room } = shooter(range({}, { step: undefined }));
  const xs: number[] = [];
  room.onTick = ({ state }) => xs.push(...state.world.air.bullets.map(({ x }) => x));
  fire();
  room.run(3000);
  expect([xs[0], xs.length]).toEqual([129 / 64, 148]);
});

it.each([
  [{ "air.bulets": () => {} }, 'no t.entities list of the world. Did you mean "air.bullets"?'],
  [{ wall: () => {} }, 'projectiles names "wall"'],
  [{ dust: 1 }, "projectiles.dust must be a function"],
  [null, "projectiles must be an object"],
])("projectiles of %o are refused", (projectiles, message) => {
  expect(() => range({}, { projectiles })).toThrow(message);
});

it("an own projectile that step will remove at a wall is not drawn through it", () => {
  const fly = (bullet) => {
    bullet.x += 2;
  };
  const step = ({ world }) => {
    world.air.bullets = world.air.bullets.filter(({ x }) => x < 100);
  };
  const furthest = (rules) => {
    const { fire, watch } = shooter(range({}, { projectiles: { "air.bullets": rules }, step }));
    fire();
    const frames = watch(1500);
    expect(counts(frames)).toEqual([1, 0]);
    return frames.flat().at(-1).x;
  };
  expect(furthest(fly)).toBeGreaterThan(115);
  expect(furthest({ fly, isSpent: ({ x }) => x >= 100 })).toBeCloseTo(97.5, 0);
});
