// The entity of the codec's and the server's benchmarks, as tickproof declares it.
import { t } from "../dist/index.js";
import { ACTIONS, MAX_SPEED, REACH } from "./codec/workload.js";

// Each range stops one step short of its end, which makes it 16 bits.
export const position = t.fixed(-REACH, REACH - 1 / 64, 1 / 64);
const velocity = t.fixed(-MAX_SPEED, MAX_SPEED - 1 / 1024, 1 / 1024);
export const entity = t.struct({
  x: position,
  y: position,
  vx: velocity,
  vy: velocity,
  angle: t.angle(16),
  hp: t.int(0, 255),
  action: t.enum(ACTIONS),
});
