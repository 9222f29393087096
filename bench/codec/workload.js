// Entities that steer about a square. Every codec is given the same unrounded numbers.

export const ACTIONS = ["idle", "run", "attack", "block"];
export const REACH = 512;
export const MAX_SPEED = 32;
const PATCH_SEC = 0.05;
const MAX_TURN_RADIANS_A_SEC = 2;
const SLOWEST = 5;
const FASTEST = 30;
/** They turn back here, so that none leaves the range. */
const WALL = 500;

/** `count` entities, of which one in `every` moves at each call of `step`. */
export function movingEntities(count, every) {
  let seed = 1;
  const random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
  const within = (reach) => (2 * random() - 1) * reach;
  const entities = Array.from({ length: count }, (_, id) => {
    const speed = SLOWEST + random() * (FASTEST - SLOWEST);
    const angle = within(Math.PI);
    const [vx, vy] = [speed * Math.cos(angle), speed * Math.sin(angle)];
    return { id, x: within(WALL), y: within(WALL), vx, vy, angle, hp: 100 - (id % 50), action: id % 4, speed };
  });
  const moving = entities.filter(({ id }) => id % every === 0);
  function step() {
    for (const e of moving) {
      const isLeaving = Math.max(Math.abs(e.x + e.vx * PATCH_SEC), Math.abs(e.y + e.vy * PATCH_SEC)) > WALL;
      const angle = isLeaving ? Math.atan2(-e.y, -e.x) : e.angle + within(MAX_TURN_RADIANS_A_SEC * PATCH_SEC);
      e.angle = angle - 2 * Math.PI * Math.round(angle / (2 * Math.PI));
      e.vx = e.speed * Math.cos(e.angle);
      e.vy = e.speed * Math.sin(e.angle);
      e.x += e.vx * PATCH_SEC;
      e.y += e.vy * PATCH_SEC;
    }
  }
  return { entities, moving, step };
}

/** Throws unless a receiver holds the world's entities, to within half of each field's step. */
export function verify(codec, received, { entities }) {
  const near = (a, b, step) => Math.abs(a - b) <= 0.501 * step;
  if (received.length !== entities.length) throw new Error(`${codec} delivered ${received.length} entities.`);
  entities.forEach((sent, index) => {
    const got = received[index];
    const isRight =
      near(got.x, sent.x, 1 / 64) &&
      near(got.y, sent.y, 1 / 64) &&
      near(got.vx, sent.vx, 1 / 1024) &&
      near(got.vy, sent.vy, 1 / 1024) &&
      near(Math.sin((got.angle - sent.angle) / 2), 0, Math.PI / 65536) &&
      got.hp === sent.hp &&
      (got.action === sent.action || got.action === ACTIONS[sent.action]);
    if (!isRight) throw new Error(`${codec} delivered ${JSON.stringify(got)} for ${JSON.stringify(sent)}.`);
  });
}
