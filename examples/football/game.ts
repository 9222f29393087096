import { defineGame } from "tickproof";
import { addBall, addCar, createPhysics, removeBody } from "./physics.js";
import { BOOST, KICK_OFF_TICKS, PADS, TEAM_SIZE, TICK_RATE } from "./pitch.js";
import { schemas } from "./schemas.js";
import { step } from "./step.js";
import { admitToTeam, clearStartOf } from "./teams.js";

/** Football with cars, two a side. Everyone pushes the same ball, so everyone simulates it, under rollback. */
export const game = defineGame({
  name: "football",
  tickRate: TICK_RATE,
  seats: { min: 2, max: 2 * TEAM_SIZE },
  netcode: { mode: "rollback" },
  ...schemas,
  defaultSettings: { matchSec: 180, overtimeSec: 60, replaySec: 0 },

  setup(ctx) {
    const physics = createPhysics(ctx.dt);
    return {
      physics,
      ball: addBall(physics),
      phase: "kickOff" as const,
      waitTicks: KICK_OFF_TICKS,
      clockTicks: ctx.settings.matchSec * TICK_RATE,
      overtime: false,
      score: { blue: 0, orange: 0 },
      scoredBy: "blue" as const,
      lastTouch: { blue: null, orange: null },
      pads: PADS.map(() => 0),
    };
  },

  spawn(_seat, state, ctx) {
    const team = admitToTeam(state, ctx);
    return {
      name: ctx.join.name,
      team,
      hasChosen: team === ctx.join.team,
      ...addCar(state.world.physics, clearStartOf(team, state)),
      throttle: 0,
      steer: 0,
      boosting: false,
      fuel: BOOST.atKickOff,
      touching: false,
    };
  },

  // `move` cannot reach the physics world. It sets the controls, and `step` drives the car by them.
  move(car, input, { world }) {
    car.throttle = input.throttle;
    car.steer = input.steer;
    car.boosting = input.boost && car.fuel > 0 && world.phase !== "kickOff";
    if (car.boosting) car.fuel--;
  },

  step,

  leave(car, { world }) {
    removeBody(world.physics, car);
    // The seat may go to someone else, who must not be credited with a goal.
    if (world.lastTouch[car.team] === car.seat) world.lastTouch[car.team] = null;
  },
});
