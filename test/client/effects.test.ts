import { expect, it } from "vitest";
import { defineGame, t } from "../../src/index.js";
import { NETWORKS } from "../../src/transport/simulated/network.js";
import { Room } from "../support/wired.js";
import { sampleFrames, seat } from "./seated.js";

let hitsRun = 0;

/** A swing hits, 12 ticks later, if the target is there. Seat 1's commands move the target. */
const game = defineGame({
  name: "swing",
  tickRate: 60,
  seats: { min: 1, max: 2 },
  input: t.struct({ swing: t.press(), fire: t.bool() }),
  player: t.struct({ windUp: t.int(0, 12) }),
  world: t.struct({ target: t.bool() }),
  commands: { target: t.bool(), ring: t.struct({}) },
  events: { hit: t.struct({}), shot: t.struct({}), bell: t.struct({}) },
  setup: () => ({ target: true }),
  spawn: () => ({ windUp: 0 }),
  move(player, input, { world }, ctx) {
    if (input.fire) ctx.emit("shot");
    if (input.swing) player.windUp = 12;
    else if (player.windUp > 0 && --player.windUp === 0 && world.target) {
      hitsRun++;
      ctx.emit("hit");
    }
  },
  step({ world }, ctx) {
    for (const command of ctx.commands) {
      if (command.name === "target") world.target = command.data;
      else ctx.emit("bell");
    }
  },
});

function start(network = { rttMs: 300 }, options = {}) {
  const room = new Room(game, { network, explain: false });
  const confirmed: string[] = [];
  const { client } = seat(room, { onEvent: ({ name }: any) => confirmed.push(name), ...options });
  const other = seat(room, {}, { rttMs: 0 }).client;
  const log = (durationMs: number) =>
    sampleFrames(room, client, durationMs, (view) => [
      ...view.effects.map(
        (effect: any) => `${effect.predicted ? "predicted" : "confirmed"} ${effect.name} ${effect.id}`,
      ),
      ...view.cancelled.map((effect: any) => `cancelled ${effect.name} ${effect.id}`),
    ]).flat();
  return { room, client, other, confirmed, log };
}

it("a hit that is replayed five times has its effect once, at once", () => {
  const { client, confirmed, log } = start();
  hitsRun = 0;
  client.press({ swing: true });
  expect(log(250)).toEqual(["predicted hit 1"]);
  expect(log(2000)).toEqual([]);
  // Once predicted, once on the server, and the rest in replays.
  expect(hitsRun).toBeGreaterThanOrEqual(7);
  expect(confirmed).toEqual(["hit"]);
});

it("a hit that is revealed late has its effect once", () => {
  const { room, client, other, confirmed, log } = start();
  other.send("target", false);
  room.run(1000);
  client.press({ swing: true });
  expect(log(250)).toEqual([]);
  other.send("target", true);
  expect(log(2000)).toEqual([expect.stringMatching(/hit 1$/)]);
  expect(confirmed).toEqual(["hit"]);
});

it("a hit that is undone has its effect once, and is then cancelled", () => {
  const { client, other, confirmed, log } = start();
  client.press({ swing: true });
  expect(log(250)).toEqual(["predicted hit 1"]);
  other.send("target", false);
  expect(log(2000)).toEqual(["cancelled hit 1"]);
  expect(confirmed).toEqual([]);
});

it("a shot on every tick has one effect each on a lossy network, and none is cancelled", () => {
  let shots = 0;
  let firing = false;
  const controls = () => ({ fire: firing && shots++ < 300 });
  const { confirmed, log } = start(NETWORKS.wifi, { controls });
  firing = true;
  const lines = log(8000);
  expect(confirmed).toHaveLength(300);
  expect(lines).toEqual(Array.from({ length: 300 }, (_, index) => `predicted shot ${index + 1}`));
});

it("what happens elsewhere starts when its tick is drawn", () => {
  const { room, client, other } = start();
  sampleFrames(room, client, 500, () => 0);
  other.send("ring");
  const gaps = sampleFrames(room, client, 1000, (view) =>
    view.effects.map((effect: any) => view.tick - effect.tick),
  ).flat();
  expect(gaps).toHaveLength(1);
  expect(gaps[0]).toBeGreaterThanOrEqual(0);
  expect(gaps[0]).toBeLessThan(1);
});

it("events that came while no frame was drawn are all confirmed, and make no burst of effects", () => {
  const { room, other, confirmed, log } = start();
  for (let ring = 0; ring < 20; ring++) other.send("ring");
  room.run(5000);
  expect(log(500)).toEqual([]);
  expect(confirmed).toHaveLength(20);
});

it.each(["server", "lockstep", "rollback"])("in %s, a reader of only the state takes no effect", (mode) => {
  const room = new Room(defineGame({ ...game, netcode: { mode } }), { explain: false });
  const { client } = seat(room);
  const ids: number[] = [];
  for (let frame = 0; frame < 200; frame++) {
    if (frame < 100 && frame % 5 === 0) client.send("ring");
    room.run(9);
    expect(client.view().state.players).toHaveLength(1);
    room.run(7);
    const view = client.view();
    // Another caller in the middle of the frame changes nothing either.
    const before = view.effects;
    expect(client.view().self.seat).toBe(0);
    expect(view.effects).toBe(before);
    ids.push(...view.effects.map(({ id }) => id));
  }
  expect([ids.length, new Set(ids).size]).toEqual([20, 20]);
});

it("a reader of only the state takes no cancellation, and unread effects go stale", () => {
  const { room, client, other, log } = start();
  const hud = (durationMs) => sampleFrames(room, client, durationMs, ({ state }) => state.players.length);
  client.press({ swing: true });
  room.run(150);
  other.send("target", false);
  expect(log(100)).toEqual(["predicted hit 1"]);
  other.send("ring");
  hud(2000);
  expect(log(20)).toEqual(["cancelled hit 1"]);
});
