import { defineGame, t } from "tickproof";

const BUGS = 450;

/** A game whose every snapshot takes about 1 kB, at 60 a second. */
export const swarm = defineGame({
  name: "swarm",
  tickRate: 60,
  netcode: { snapshotRate: 60 },
  seats: { min: 1, max: 1 },
  input: t.struct({}),
  player: t.struct({}),
  world: t.struct({ bugs: t.list(t.int(0, 65_535), BUGS) }),
  setup: () => ({ bugs: Array(BUGS).fill(0) }),
  spawn: () => ({}),
  move() {},
  step({ world }, ctx) {
    world.bugs = world.bugs.map(() => Math.floor(ctx.random() * 65_536));
  },
});
