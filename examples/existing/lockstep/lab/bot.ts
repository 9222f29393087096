import { play } from "../client.js";

/** A bot that never rested would always be at the ball with its rival, and nobody would score. */
let restTicks = 0;

play("ws://localhost:8090", (me, { ball }) => {
  if (Math.random() < 0.005) restTicks = 90;
  if (restTicks-- > 0) return { dx: 0, dy: 0, kick: false };
  return { dx: Math.sign(ball.x - me.x), dy: Math.sign(ball.y - me.y), kick: Math.random() < 0.7 };
});
