import { describe, expect, it } from "vitest";
import { Explainer } from "../../src/explain/explainer.js";
import { defineGame, t } from "../../src/index.js";
import { NETWORKS } from "../../src/transport/simulated/network.js";
import { Room } from "../support/wired.js";
import { sampleFrames, seat, steps } from "./seated.js";

const place = t.fixed(0, 30, 0.01);
const isAboard = (player, ferry) => Math.abs(player.x - ferry.x) <= 2;

/** A ferry at 3 units a second, which turns round every two seconds. */
function fly(ferry, _state, { dt }) {
  ferry.x += ferry.vx * dt;
  if (ferry.x >= 16 || ferry.x <= 10) ferry.vx = ferry.x >= 16 ? -3 : 3;
}

function carry(player, from, to) {
  if (isAboard(player, from)) player.x += to.x - from.x;
}

function walk(player, { dx }, { world }, ctx) {
  const isBarred = world.doors.some((door) => door.phase < 60 && player.x <= door.x && player.x + dx * 0.1 > door.x);
  if (!isBarred) player.x += dx * 6 * ctx.dt;
}

function walkAndRide(player, input, state, ctx) {
  for (const ferry of state.world.ferries) if (isAboard(player, ferry)) player.x += ferry.vx * ctx.dt;
  walk(player, input, state, ctx);
}

function doors(door) {
  door.phase = (door.phase + 1) % 120;
}

function harbour(netcode = {}, more = {}): any {
  return defineGame({
    name: "harbour",
    tickRate: 60,
    seats: { min: 1, max: 3 },
    netcode,
    input: t.struct({ dx: t.int(-1, 1), look: t.press() }),
    player: t.struct({ x: place }),
    world: t.struct({
      ferries: t.entities(t.struct({ x: place, vx: t.fixed(-3, 3, 0.5) }), 2),
      doors: t.entities(t.struct({ x: place, phase: t.int(0, 119) }), 2),
      dust: t.entities(t.struct({ n: t.int(0, 2 ** 30) }), 60),
    }),
    commands: { do: t.enum(["turn", "dock", "dust"]) },
    events: { saw: t.struct({ ferry: place, other: place }), looked: t.struct({}) },
    setup: () => ({ ferries: [{ id: 1, x: 12, vx: 3 }], doors: [], dust: [] }),
    spawn: (_seat, { world }) => ({ x: world.ferries[0]!.x }),
    move(player, input, state, ctx) {
      walk(player, input, state, ctx);
      if (input.look) ctx.emit("looked");
    },
    projectiles: { ferries: { fly, carry }, doors },
    step({ world, players }, ctx) {
      for (const { data } of ctx.commands) {
        if (data === "turn") world.ferries[0]!.vx *= -1;
        if (data === "dust") for (let n = 0; n < 60; n++) ctx.create(world.dust, { n });
        if (data !== "dock") continue;
        players[0]!.x = 20;
        ctx.create(world.doors, { x: 21, phase: 0 });
      }
      for (const mote of world.dust) mote.n = Math.floor(ctx.random() * 2 ** 30);
      for (const event of ctx.events) {
        const seen = ctx.seenBy(event);
        ctx.emit("saw", { ferry: seen.world.ferries[0]!.x, other: seen.players[1]!.x });
      }
    },
    ...more,
  });
}

const spread = (values: number[]) => Math.max(...values) - Math.min(...values);
const offsets = ({ world, players }) => players.map(({ x }) => x - world.ferries[0].x);

/** Two riders stand still. The first draws frames, and the second has each correction proven, or throws. */
function ride(game, network: object = { rttMs: 120 }, prepare = (_client) => {}) {
  const room = new Room<any>(game, { network });
  const { client } = seat(room);
  const guest = room.join();
  prepare(client);
  sampleFrames(room, client, 1000, () => 0, 20);
  guest.causes.length = 0;
  const onServer: number[][] = [];
  room.onTick = ({ state }) => onServer.push(offsets(state as any));
  const drawn = sampleFrames(room, client, 4500, ({ state }) => offsets(state), 23);
  const [own, other] = [0, 1].map((index) => spread(drawn.map((each) => each[index])));
  const server = Math.max(...[0, 1].map((index) => spread(onServer.map((each) => each[index]!))));
  return { room, client, guest, own: own!, other: other!, server };
}

describe("a rider on a ferry", () => {
  it("slides if step moves the ferry", () => {
    const step = ({ world }, ctx) => fly(world.ferries[0], undefined, ctx);
    expect(ride(harbour({}, { projectiles: {}, move: walkAndRide, step })).own).toBeGreaterThan(1);
  });

  it.each([
    ["whole snapshots", {}],
    ["selective snapshots", { maxBytesPerSec: 20_000 }],
    ["predicted remotes", { remotes: "predict" }],
    ["lockstep", { mode: "lockstep" }],
    ["rollback", { mode: "rollback" }],
  ])("stays in place with %s, and is not corrected", (_name, netcode) => {
    const { own, other, server, guest } = ride(harbour(netcode));
    expect(Math.max(own, other, server)).toBeLessThan(0.02);
    expect(guest.causes).toEqual([]);
  });

  it.each([
    ["wifi", {}],
    ["mobile", {}],
    ["satellite", { remotes: "predict" }],
    ["mobile", { inputRedundancy: 0 }],
  ])("stays in place on %s with %o", (name, netcode) => {
    const { own, other, server } = ride(harbour(netcode), NETWORKS[name]);
    expect(Math.max(own, other)).toBeLessThan(0.25);
    expect(server).toBeLessThan(0.001);
  });

  it("stays in place while the budget holds the ferry back", () => {
    const visibility = { entities: { ferries: { priority: () => 0.8 } } };
    const { own, other } = ride(harbour({ maxBytesPerSec: 2500 }, { visibility }), undefined, (c) =>
      c.send("do", "dust"),
    );
    expect(Math.max(own, other)).toBeLessThan(0.25);
  });

  it("may be moved by move, which sees the ferry in its own time", () => {
    const game = harbour({ remotes: "predict" }, { projectiles: { ferries: fly }, move: walkAndRide });
    const { own, other, server, guest } = ride(game);
    expect(Math.max(own, other, server)).toBeLessThan(0.25);
    expect(guest.causes).toEqual([]);
  });

  it.each([Number.POSITIVE_INFINITY, 3])("stays aboard through an outage, replaying %d moves at once", (budget) => {
    const room = new Room<any>(harbour(), { network: { rttMs: 120 } });
    const { client, links } = seat(room);
    Object.defineProperty(client.driver.end.prediction, "replayBudget", { get: () => budget, set() {} });
    const watch = (durationMs) => sampleFrames(room, client, durationMs, ({ state }) => offsets(state)[0], 14);
    links[0]!.filter = ({ direction }) => (direction === "up" ? "drop" : undefined);
    const drawn = watch(300);
    links[0]!.filter = null;
    expect(spread([...drawn, ...watch(2000)])).toBeLessThan(0.25);
  });

  it("stays in place on screen while a turn by step is eased away", () => {
    const room = new Room<any>(harbour(), { network: { rttMs: 120 } });
    const { client } = seat(room);
    const drawn = [1, 2, 3].flatMap(() => {
      client.send("do", "turn");
      return sampleFrames(room, client, 400, ({ state }) => offsets(state)[0]);
    });
    expect(spread(drawn)).toBeLessThan(0.02);
  });

  it("is eased into the past when it walks off, on another's screen", () => {
    const { room, client, guest } = ride(harbour());
    guest.held = { dx: 1 };
    const drawn = sampleFrames(room, client, 1200, ({ state }) => state.players[1].x);
    expect(drawn.at(-1) - drawn[0]).toBeGreaterThan(3);
    expect(Math.max(...steps(drawn).map(Math.abs))).toBeLessThan(0.2);
  });

  it("is rewound to where another drew it, as is the ferry", () => {
    const { room, client } = ride(harbour({ maxRewindMs: 400 }));
    const { world, players } = structuredClone(client.view().state);
    client.press({ look: true });
    room.run(500);
    const saw: any = room.events.find(({ name }) => name === "saw")!.data;
    expect(Math.abs(saw.ferry - world.ferries[0].x)).toBeLessThan(0.11);
    expect(Math.abs(saw.other - players[1].x)).toBeLessThan(0.11);
  });
});

describe("a correction of a rider", () => {
  function explained(game, disturb) {
    const room = new Room<any>(game, { network: { rttMs: 120 } });
    const guest = room.join();
    const all: any[] = [];
    const explain = room.explainer!.explain.bind(room.explainer);
    room.explainer!.explain = (claim) => all[all.push({ ...explain(claim), claim }) - 1];
    disturb(guest, room);
    room.run(1500);
    const read = all.flatMap(({ reasons }) => reasons.flatMap((reason) => reason.read?.map(({ path }) => path) ?? []));
    return { room, all, causes: new Set(guest.causes), read: new Set(read) };
  }

  it.each([
    ["carry", {}],
    ["move", { projectiles: { ferries: fly }, move: walkAndRide }],
  ])("who is moved by %s is a stale view when step turns the ferry", (_name, more) => {
    const { causes, read } = explained(harbour({}, more), (guest, room) => {
      for (let turns = 0; turns < 3; turns++) {
        guest.end.command("do", "turn");
        room.run(217);
      }
    });
    expect([causes, read]).toEqual([new Set(["stale-view"]), new Set(["world.ferries[#1].vx"])]);
  });

  it("names the ferry when the server ran no move in some ticks and two in others", () => {
    const { causes, read } = explained(harbour(), (guest, room) => {
      guest.filter = ({ direction }) => (direction === "up" ? "drop" : undefined);
      room.run(200);
      guest.filter = undefined;
    });
    expect(causes).toEqual(new Set(["stale-view"]));
    expect(read).toContain("world.ferries[#1].x");
  });

  it("from a recording of format 1 is replayed on the snapshot alone", () => {
    const game = harbour({}, { projectiles: { ferries: fly }, move: (p, _i, s) => (p.x = s.world.ferries[0].x) });
    const room = new Room<any>(game, { network: { rttMs: 120 } });
    room.join();
    const { model, match, tick } = room;
    const moves = [tick - 2, tick - 1].map((number) => match.journal.at(number)!.moves[0]!);
    const { x } = (match.journal.at(tick - 3)!.state.world as any).ferries[0];
    const inputs = moves.map(({ input }) => input);
    const predicted = { seat: 0, x };
    const claim = { seat: 0, fromTick: tick - 3, toTick: tick - 1, firstNumber: moves[0]!.number, inputs, predicted };
    const causeWith = (interpolatesPlatforms) =>
      new Explainer(model, { moveSeed: 1, stepSeed: 1, settings: {}, interpolatesPlatforms }, match.journal).explain(
        claim,
      ).cause;
    expect([causeWith(true), causeWith(false)]).toEqual(["stale-view", "unexplained"]);
  });
});

it("a door on a timer lets a player through as it is drawn to open, with no correction", () => {
  const room = new Room<any>(harbour(), { network: { rttMs: 120 } });
  let dx = 0;
  const { client } = seat(room, { controls: () => ({ dx, look: false }) });
  client.send("do", "dock");
  sampleFrames(room, client, 500, () => 0);
  const before = client.stats().corrections;
  dx = 1;
  const frames = sampleFrames(room, client, 1000, ({ self, state }) => [self.x, state.world.doors[0].phase]);
  expect(frames.find(([x]) => x > 21.05)![1]).toBeGreaterThanOrEqual(60);
  expect(frames.find(([x]) => x > 21.05)![1]).toBeLessThan(63);
  expect(client.stats().corrections).toEqual(before);
});

it.each([
  [{ carry }, "projectiles.ferries.fly must be a function"],
  [{ fly, cary: carry }, 'Did you mean "carry"?'],
  [{ fly, isSpent: true }, "projectiles.ferries.isSpent must be a function"],
])("the rules %o are refused", (ferries, message) => {
  expect(() => harbour({}, { projectiles: { ferries } })).toThrow(message);
});
