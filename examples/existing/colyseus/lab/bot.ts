import { play } from "../client.js";
import { centreOf } from "../rules.js";

const towards = (distance: number): number => (Math.abs(distance) < 0.1 ? 0 : Math.sign(distance));

play("http://localhost:2567", (me, board) => {
  const star = centreOf(board.star);
  return { dx: towards(star.x - me.x), dy: towards(star.y - me.y) };
});
