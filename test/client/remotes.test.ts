import { expect, test } from "vitest";
import { game as duel } from "../../examples/duel/game.js";
import { defineGame, t } from "../../src/index.js";
import { Room } from "../support/wired.js";
import { sampleFrames, seat, steps } from "./seated.js";

const place = t.fixed(0, 10_000, 0.01);
const marks = t.entities(t.struct({ x: place }), 4);

/** Everyone runs a unit a tick from the same line, once the gun has gone. */
const race = (remotes) =>
  defineGame({
    name: "race",
    tickRate: 60,
    seats: { min: 1, max: 3 },
    netcode: { remotes },
    input: t.struct({ run: t.bool(), shout: t.bool(), lap: t.bool() }),
    player: t.struct({ x: place, marks }),
    world: t.struct({ marks }),
    commands: { gun: t.struct({}), warp: t.struct({}), stop: t.struct({}) },
    events: { shout: t.struct({}) },
    setup: () => ({ marks: [] }),
    spawn: () => ({ x: 0, marks: [] }),
    move(player, { run, shout, lap }, { world }, ctx) {
      if (run) player.x += 1;
      if (lap && player.x >= 40) {
        player.x = 0;
        ctx.teleport(player);
      }
      if (!shout) return;
      ctx.emit("shout");
      ctx.create(world.marks, { x: 0 });
      ctx.create(player.marks, { x: 0 });
    },
    step({ players, world }, ctx) {
      world.marks = [];
      for (const player of players) player.marks = [];
      for (const { name } of ctx.commands) {
        if (name === "gun") for (const player of players) player.x = 0;
        if (name === "stop") ctx.end();
        if (name !== "warp") continue;
        players[0]!.x += 20;
        ctx.teleport(players[0]!);
      }
    },
  });

function pair(game, held: object = { run: true }, own: object = {}) {
  const room = new Room(game, { network: { rttMs: 160 }, maxSpectators: 1 });
  const remote = seat(room, { controls: () => held });
  const me = seat(room, { controls: () => own });
  sampleFrames(room, me.client, 2000, () => 0);
  const watch = (durationMs: number, take = (view) => view.state.players[0].x) =>
    sampleFrames(room, me.client, durationMs, take);
  return { room, remote, me, watch };
}

const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;

test("at a round trip of 160 ms a predicted remote is level with the own player, and an interpolated one far behind", () => {
  const [predicted, interpolated] = ["predict", "interpolate"].map((remotes) => {
    const { me, watch } = pair(race(remotes), { run: true }, { run: true });
    me.client.send("gun");
    watch(1500);
    return watch(3000, ({ self, state }) => self.x - state.players[0].x);
  });
  expect(Math.max(...predicted.map(Math.abs))).toBeLessThan(0.1);
  expect(Math.min(...interpolated)).toBeGreaterThan(12);
});

test("a remote that stops is eased back to where it stopped", () => {
  const held = { run: true };
  const { room, watch } = pair(race("predict"), held);
  held.run = false;
  const xs = watch(1500);
  expect(Math.max(...xs) - room.player(0).x).toBeGreaterThan(8);
  expect(Math.max(...steps(xs).map(Math.abs))).toBeLessThan(1.3);
  expect(xs.at(-1)).toBe(room.player(0).x);
});

test("a teleport by step is not eased", () => {
  const { me, watch } = pair(race("predict"), {});
  me.client.send("warp");
  expect(new Set(watch(1000))).toEqual(new Set([0, 20]));
});

test("nor is one by a guessed move", () => {
  const { watch } = pair(race("predict"), { run: true, lap: true });
  const back = steps(watch(3000)).filter((step) => step < 0);
  expect(back.length).toBeGreaterThan(3);
  expect(Math.max(...back)).toBeLessThan(-37);
});

test("guessed moves emit and create nothing, and the real ones' effects come once", () => {
  const held = { shout: false };
  const { room, watch } = pair(race("predict"), held);
  const take = ({ effects, state }) => ({
    effects,
    marks: state.world.marks.length + state.players[0].marks.length,
  });
  held.shout = true;
  const frames = watch(500, take);
  held.shout = false;
  frames.push(...watch(1000, take));
  expect(frames.flatMap(({ effects }) => effects.map(({ tick }) => tick))).toEqual(room.events.map(({ tick }) => tick));
  expect(room.events.length).toBeGreaterThan(25);
  expect(frames.every(({ marks }) => marks === 0)).toBe(true);
});

test("a remote waits 300 ms after snapshots stop, and the state that move reads is never run forward", () => {
  const { me, watch } = pair(race("predict"));
  me.links[0].filter = () => "drop";
  watch(100);
  const known = me.client.driver.end.state.players[0].x;
  const xs = watch(2000);
  expect(new Set(xs.slice(50)).size).toBe(1);
  expect(xs.at(-1) - known).toBeGreaterThan(18);
  expect(xs.at(-1) - known).toBeLessThanOrEqual(36);
  expect(me.client.driver.end.state.players[0].x).toBe(known);
});

test("remotes come to rest as the match ended, and one that leaves is gone", () => {
  const { room, me, watch } = pair(race("predict"));
  const third = seat(room);
  expect(me.client.view().state.players.map(({ seat }) => seat)).toEqual([0, 1, 2]);
  third.client.leave();
  watch(500);
  me.client.send("stop");
  watch(1500);
  expect(me.client.view().state).toEqual(room.match.current.state);
});

test("a spectator draws them between snapshots", () => {
  const { room } = pair(race("predict"));
  const { client } = seat(room, { spectator: true });
  const behind = sampleFrames(room, client, 500, ({ state }) => room.player(0).x - state.players[0].x);
  expect(Math.min(...behind)).toBeGreaterThan(4);
});

test("a duellist who runs to and fro is drawn nearer to where it will be when this input arrives", () => {
  const [predicted, interpolated] = ["predict", "interpolate"].map((remotes) => {
    const held = { dx: 0 };
    const { room, me, watch } = pair(defineGame({ ...duel, netcode: { remotes } }), held);
    const actual = new Map<number, number>();
    room.onTick = ({ moves, moveCount, state }) => {
      for (const { seat, number } of moves.slice(0, moveCount)) if (seat === 1) actual.set(number, state.players[0].x);
    };
    const { predictor } = me.client.driver.end.prediction;
    const frames = [-1, 1, -1, 1, -1, 1].flatMap((direction) => {
      held.dx = direction;
      return watch(800, ({ state }) => [predictor.nextNumber - 1, state.players[0].x]);
    });
    room.run(500);
    return mean(frames.map(([number, x]) => Math.abs(x - actual.get(number))));
  });
  expect(predicted).toBeLessThan(interpolated / 3);
});
