import { describe, expect, it } from "vitest";
import { defineGame, t } from "../../src/index.js";
import { NETWORKS } from "../../src/transport/simulated/network.js";
import { Room } from "../support/wired.js";
import { sampleFrames, seat, steps } from "./seated.js";

const position = t.fixed(0, 10_000, 0.01);
const degrees = (radians: number) => (radians * 180) / Math.PI;

/** Players run at 60 units a second. Commands make `step` do things to them. */
const game = defineGame({
  name: "track",
  tickRate: 60,
  seats: { min: 1, max: 3 },
  input: t.struct({ run: t.bool(), blink: t.press() }),
  player: t.struct({ x: position, heading: t.angle() }),
  world: t.struct({ balls: t.entities(t.struct({ x: position }), 4) }),
  commands: {
    shove: t.struct({ by: t.int(0, 5000), teleport: t.bool() }),
    turn: t.struct({ to: t.int(0, 359) }),
    ball: t.enum(["jump", "replace"]),
    stop: t.struct({}),
  },
  outcome: t.int(0, 9),
  setup(ctx) {
    const balls: { readonly id: number; x: number }[] = [];
    ctx.create(balls, { x: 0 });
    return { balls };
  },
  spawn: () => ({ x: 0, heading: 0 }),
  move(player, input, _state, ctx) {
    if (input.run) player.x += 1;
    if (!input.blink) return;
    player.x += 20;
    ctx.teleport(player);
  },
  step({ players, world }, ctx) {
    for (const { name, data, seat } of ctx.commands as any) {
      const player = players.find((one) => one.seat === seat)!;
      if (name === "turn") player.heading = (data.to * Math.PI) / 180;
      if (name === "shove") player.x += data.by;
      if (name === "shove" && data.teleport) ctx.teleport(player);
      if (name === "stop") ctx.end(7);
      if (data === "replace") {
        world.balls = [];
        ctx.create(world.balls, { x: 50 });
      }
      if (data === "jump") {
        world.balls[0]!.x += 5;
        ctx.teleport(world.balls[0]!);
      }
    }
  },
});

const running = { controls: () => ({ run: true }) };
const distinct = (values: number[]) => [...new Set(values)];

describe("the others", () => {
  it("move evenly at any frame rate on wifi, and never backwards", () => {
    const room = new Room(game, { network: NETWORKS.wifi });
    seat(room, running, { rttMs: 0 });
    const { client } = seat(room);
    sampleFrames(room, client, 3000, () => 0);
    for (const frameMs of [4, 1000 / 60, 41]) {
      const speeds = steps(sampleFrames(room, client, 10_000, (view) => view.state.players[0].x, frameMs)).map(
        (dx) => (1000 * dx) / frameMs,
      );
      expect(Math.min(...speeds)).toBeGreaterThanOrEqual(0);
      expect(speeds.filter((speed) => Math.abs(speed - 60) <= 6.01).length / speeds.length).toBeGreaterThan(0.98);
    }
  });

  it("are drawn later where there is jitter, and sooner again when it passes", () => {
    const room = new Room(game, { network: { rttMs: 200 } });
    const { client, links } = seat(room);
    const delayAfter = (jitterMs: number) => {
      links[0]!.setNetwork({ rttMs: 200, jitterMs });
      sampleFrames(room, client, 5000, () => 0);
      return client.stats().interpolationDelayMs;
    };
    expect(delayAfter(0)).toBeCloseTo(50, 0);
    expect(delayAfter(120)).toBeGreaterThan(120);
    expect(delayAfter(0)).toBeCloseTo(50, 0);
  });

  it("run on for 100 ms when snapshots stop, wait, and never go back in time", () => {
    const room = new Room(game);
    seat(room, running);
    const { client, links } = seat(room);
    sampleFrames(room, client, 1000, () => 0);
    links[0]!.cut("down", 1500);
    const frames = sampleFrames(room, client, 1200, (view) => view.state.players[0].x);
    expect(frames.at(-1)! - client.driver.end.state.players[0].x).toBeCloseTo(6, 1);
    const ticks = sampleFrames(room, client, 3000, (view) => view.tick);
    expect(Math.min(...steps(ticks))).toBeGreaterThanOrEqual(0);
    expect(room.tick - ticks.at(-1)!).toBeLessThan(12);
  });

  it.each([true, false])(
    "a short jump whose snapshot is lost has no places in between, if declared (%s)",
    (teleport) => {
      const room = new Room(game);
      const jumper = seat(room).client;
      const { client, links } = seat(room);
      let dropped = 0;
      links[0]!.filter = ({ direction }) =>
        direction === "down" && room.player(0).x > 0 && dropped++ === 0 ? "drop" : undefined;
      jumper.send("shove", { by: 3, teleport });
      const xs = distinct(sampleFrames(room, client, 1000, (view) => view.state.players[0].x));
      expect(dropped).toBeGreaterThan(1);
      if (teleport) expect(xs).toEqual([0, 3]);
      else expect(xs.length).toBeGreaterThan(2);
    },
  );

  it("turn from 359° to 1° the short way", () => {
    const room = new Room(game);
    const turner = seat(room).client;
    const { client } = seat(room);
    for (const [from, to] of [
      [359, 1],
      [179, 181],
    ] as const) {
      turner.send("turn", { to: from });
      sampleFrames(room, client, 500, () => 0);
      turner.send("turn", { to });
      const drawn = distinct(
        sampleFrames(room, client, 500, (view) => (degrees(view.state.players[0].heading) - from + 720.5) % 360),
      );
      expect(drawn.length).toBeGreaterThan(4);
      expect(Math.max(...drawn)).toBeLessThan(2.6);
    }
  });

  it("an entity that teleports, or is replaced by another, is never drawn in between", () => {
    const room = new Room(game);
    const { client } = seat(room);
    client.send("ball", "jump");
    expect(distinct(sampleFrames(room, client, 500, (view) => view.state.world.balls[0].x))).toEqual([0, 5]);
    client.send("ball", "replace");
    expect(distinct(sampleFrames(room, client, 500, (view) => view.state.world.balls[0].x))).toEqual([5, 50]);
  });

  it("come to rest exactly as the match ended", () => {
    const room = new Room(game);
    const runner = seat(room, running).client;
    const { client, statuses } = seat(room);
    runner.send("stop");
    const last = sampleFrames(room, client, 1000, (view) => structuredClone(view)).at(-1)!;
    expect(last.state).toEqual(room.match.current!.state);
    expect([last.outcome, client.outcome, statuses.at(-1)]).toEqual([7, 7, "ended"]);
  });
});

describe("the own player", () => {
  it("answers a key within a tick, and moves evenly between ticks", () => {
    const room = new Room(game, { network: { rttMs: 300 } });
    const { client, keys } = seat(room, { controls: ({ held }: any) => ({ run: held("KeyD") }) });
    room.run(8000);
    keys.down("KeyD");
    const xs = sampleFrames(room, client, 2000, (view) => view.self.x, 4);
    expect(xs[5]).toBeGreaterThan(0);
    for (const dx of steps(xs.slice(6))) expect(dx).toBeCloseTo(0.24, 1);
    const view = client.view();
    expect(view.state.players[0]).toBe(view.self);
  });

  const shoved = (by: number, teleport: boolean, options = {}) => {
    const room = new Room(game);
    const corrections: any[] = [];
    const onCorrection = ({ seen, settled, ...rest }: any) =>
      corrections.push({ from: seen.x, to: settled.x, ...rest });
    const { client } = seat(room, { onCorrection, ...options });
    client.send("shove", { by, teleport });
    const frames = sampleFrames(room, client, 1500, (view) => ({
      drawn: view.self.x,
      predicted: client.driver.end.self.x,
    }));
    expect(distinct(frames.map(({ predicted }) => predicted))).toEqual([0, by]);
    return { drawn: frames.map(({ drawn }) => drawn), corrections, client };
  };

  it("eases a small correction in what is drawn, and only there", () => {
    const { drawn, corrections, client } = shoved(10, false);
    expect(corrections).toMatchObject([{ from: 0, to: 10, size: 10, snapped: false }]);
    expect(Math.max(...steps(drawn))).toBeLessThan(1);
    expect(Math.min(...steps(drawn))).toBeGreaterThanOrEqual(0);
    expect(drawn.at(-1)).toBe(10);
    expect(client.stats().corrections).toEqual({ smoothed: 1, snapped: 0, abnormal: 0 });
  });

  it.each([
    ["a large correction", 4000, false, {}],
    ["a small one that step calls a teleport", 10, true, {}],
    ["one above the game's own limit", 10, false, { smoothing: { snapAbove: 5 } }],
  ])("snaps %s", (_name, by, teleport, options) => {
    const { drawn, corrections } = shoved(by, teleport, options);
    expect(distinct(drawn)).toEqual([0, by]);
    expect(corrections).toMatchObject([{ snapped: true }]);
  });

  it("is not drawn along a jump that its own move declares", () => {
    const room = new Room(game);
    const { client } = seat(room);
    client.press({ blink: true });
    expect(distinct(sampleFrames(room, client, 500, (view) => view.self.x, 1))).toEqual([0, 20]);
  });

  it("has the server's ghost behind it only when that is asked for", () => {
    const room = new Room(game, { network: { rttMs: 200 } });
    const { client } = seat(room, running);
    expect(client.view().ghost).toBeUndefined();
    client.presenter.showsGhost = true;
    expect(client.view().self.x - client.view().ghost.x).toBeGreaterThan(10);
  });
});
