import { describe, expect, it } from "vitest";
import { defineGame, t } from "../../src/index.js";
import { Room } from "../support/wired.js";
import { seat } from "./seated.js";

/** `x` is the tick, plus 1000 from the jump at tick 151 on. Every tick has an event. */
const clockwork = (mode, secret = t.int(0, 9)) =>
  defineGame({
    name: "clockwork",
    tickRate: 60,
    seats: { min: 1, max: 2 },
    netcode: { mode },
    input: t.struct({}),
    player: t.struct({ x: t.fixed(0, 9000, 0.01) }),
    world: t.struct({ secret }),
    events: { ticked: t.struct({}) },
    setup: () => ({ secret: 7 }),
    spawn: () => ({ x: 0 }),
    move() {},
    step({ players }, ctx) {
      ctx.emit("ticked");
      for (const player of players) {
        player.x = ctx.tick + (ctx.tick >= 151 ? 1000 : 0);
        if (ctx.tick === 151) ctx.teleport(player);
      }
    },
  });

describe.each(["server", "lockstep", "rollback"])("in %s mode", (mode) => {
  const start = () => {
    const room = new Room(clockwork(mode), { network: { rttMs: 80, jitterMs: 20, lossPct: 15 }, explain: false });
    const { client } = seat(room, { keepSec: 2 });
    room.run(1500);
    return { room, client, newest: client.driver.end.follower.confirmedTick };
  };

  it("viewAt shows each kept tick, blends between them, and draws a teleport as a jump", () => {
    const { client, newest } = start();
    for (let tick = newest - 120; tick <= newest; tick += 0.25) {
      const { self, state, tick: drawn } = client.viewAt(tick);
      expect([drawn, state.players[0]]).toEqual([tick, self]);
      if (Math.abs(tick - 151) > 12) expect(self.x).toBeCloseTo(tick + (tick >= 151 ? 1000 : 0), 5);
      else expect(Math.abs(self.x - tick - (tick >= 151 ? 1000 : 0))).toBeLessThan(12);
    }
  });

  it("it has no tick that is unconfirmed or older than keepSec", () => {
    const { client, newest } = start();
    expect([newest + 0.5, newest - 135, Number.NaN].map((tick) => client.viewAt(tick))).toEqual(
      Array(3).fill(undefined),
    );
  });

  it("it takes no effect from the live view, and leaves that view's objects alone", () => {
    const { client, newest } = start();
    const live = client.view();
    const { x } = live.self;
    expect(client.viewAt(newest - 60).effects).toEqual([]);
    expect([live.self.x, live.effects.length > 0]).toEqual([x, true]);
  });
});

it("what the server hides stays hidden", () => {
  const { client } = seat(new Room(clockwork("server", t.serverOnly(t.int(0, 9)))), { keepSec: 1 });
  expect(client.viewAt(client.driver.end.tick - 10).state.world.secret).toBe(0);
});

it("viewAt without keepSec, and a keepSec out of range, each name the fix", () => {
  const room = new Room(clockwork("server"));
  expect(() => seat(room).client.viewAt(1)).toThrow("needs connect's option keepSec");
  for (const keepSec of [-1, 61, Number.NaN, "5"]) expect(() => seat(room, { keepSec })).toThrow("from 0 to 60");
});
