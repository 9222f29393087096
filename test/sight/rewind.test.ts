import { defineGame, t } from "tickproof";
import { expect, test } from "vitest";
import { modelOf } from "../../src/game/model.js";
import { grantSeen } from "../../src/simulate/rewind.js";
import { NETWORKS } from "../../src/transport/simulated/network.js";
import { sampleFrames, seat } from "../client/seated.js";
import { Room } from "../support/wired.js";

const RADIUS = 0.3;
const place = t.fixed(-100, 100, 1 / 256);

/** A target dodges at six units a second, and now and then jumps. A shot names the place that it is aimed at. */
function gallery(netcode) {
  return defineGame({
    name: "gallery",
    tickRate: 60,
    seats: { min: 1, max: 1 },
    netcode,
    input: t.struct({ aim: t.press(place) }),
    player: t.struct({ shots: t.int(0, 1e6) }),
    world: t.struct({ targets: t.entities(t.struct({ x: place, way: t.int(-1, 1) }), 1) }),
    events: { shot: t.struct({ aim: place }), scored: t.struct({ hit: t.bool(), shots: t.int(0, 1e6) }) },
    setup(ctx) {
      const targets = [];
      ctx.create(targets, { x: 0, way: 1 });
      return { targets };
    },
    spawn: () => ({ shots: 0 }),
    move(player, { aim }, _state, ctx) {
      if (aim === null) return;
      player.shots++;
      ctx.emit("shot", { aim });
    },
    step(
      {
        world: {
          targets: [target],
        },
      },
      ctx,
    ) {
      for (const event of ctx.events) {
        const { world, players } = ctx.seenBy(event);
        ctx.emit("scored", { hit: Math.abs(world.targets[0].x - event.data.aim) <= RADIUS, shots: players[0].shots });
      }
      if (ctx.random() < 0.03 || target.x * target.way > 50) target.way *= -1;
      target.x += 6 * ctx.dt * target.way;
      if (ctx.tick % 50 !== 0) return;
      target.x = 20 * ctx.random();
      ctx.teleport(target);
    },
  });
}

/** Shoots at where the target is drawn, about ten times a second for a minute. */
function shoot(netcode, network) {
  const room = new Room(gallery(netcode), { network });
  let [drawn, ticks] = [null, 0];
  const { client } = seat(room, { controls: () => ({ aim: ticks++ % 6 === 0 ? drawn : null }) });
  sampleFrames(room, client, 60_000, (view) => (drawn = view.state.world.targets[0].x));
  const scores = room.events.filter(({ name }) => name === "scored").map(({ data }) => data);
  expect(scores.map(({ shots }) => shots)).toEqual(scores.map((_, index) => index + 1));
  return { shots: scores.length, hitPct: (100 * scores.filter(({ hit }) => hit).length) / scores.length };
}

test.each([
  ["a steady link", { rttMs: 160 }, {}],
  ["jitter and loss", { ...NETWORKS.wifi, rttMs: 160 }, {}],
  ["a budget", { ...NETWORKS.wifi, rttMs: 160 }, { maxBytesPerSec: 8000 }],
])(
  "at a 160 ms round trip with %s, 99 in 100 shots at the drawn target hit with rewinding, and 9 in 10 miss without",
  (_, network, more) => {
    const [rewound, plain] = [shoot({ maxRewindMs: 500, ...more }, network), shoot(more, network)];
    expect(rewound.shots).toBeGreaterThan(590);
    expect(rewound.hitPct).toBeGreaterThanOrEqual(99);
    expect(plain.hitPct).toBeLessThan(10);
  },
);

test("a client that is further behind than maxRewindMs gets no more than that", () => {
  expect(shoot({ maxRewindMs: 100 }, { rttMs: 160 }).hitPct).toBeLessThan(25);
});

test("a lie is held to the bound, to the past, to real pairs of snapshots and to what the seat has claimed before", () => {
  const model = modelOf(gallery({ maxRewindMs: 200 }));
  const grant = (from, gap, steps, last = null) => Object.values(grantSeen(model, { from, gap, steps }, last, 1001));
  expect(grant(990, 3, 24)).toEqual([990, 3, 24]);
  expect(grant(5, 3, 0)).toEqual([988, 0, 0]);
  expect(grant(2 ** 31 - 1, 0, 0)).toEqual([1000, 0, 0]);
  expect(grant(999, 3, 0)).toEqual([999, 0, 0]);
  expect(grant(900, 100, 16 * 95)).toEqual([995, 0, 0]);
  expect(grant(900, 1, 16 * 95)).toEqual([995, 0, 0]);
  expect(grant(990, 0, 0, { from: 994, gap: 3, steps: 8 })).toEqual([995, 0, 0]);
});

test("over the wire too, a client that says it saw the start of the match is rewound only to the bound", () => {
  const room = new Room(gallery({ maxRewindMs: 200 }));
  const guest = room.join();
  guest.end.drawn = { from: 1, gap: 0, steps: 0 };
  room.run(1000);
  const ages = new Set();
  room.onTick = (tick) => tick.moveCount > 0 && ages.add(tick.number - 1 - tick.moves[0].seen.from);
  room.run(1000);
  expect(ages).toEqual(new Set([12]));
});

test("between peers nothing is rewound", () => {
  expect(modelOf(gallery({ mode: "rollback", maxRewindMs: 200 })).historyTicks).toBe(0);
});
