import { defineGame, hypot, t } from "tickproof";

export const SIZE = 20;
export const RADIUS = 0.6;
const WINNING_COINS = 10;
const RUN_SPEED = 6;
const DASH = { speed: 16, ticks: 10, cooldownTicks: 90 };
const STUN_TICKS = 40;

const position = t.fixed(0, SIZE, 0.01);
const inField = (value: number): number => Math.min(SIZE, Math.max(0, value));
const touches = (a: Place, b: Place): boolean => hypot(a.x - b.x, a.y - b.y) < 2 * RADIUS;

type Place = { readonly x: number; readonly y: number };

export const isDashing = ({ cooldownTicks }: { readonly cooldownTicks: number }): boolean =>
  cooldownTicks > DASH.cooldownTicks - DASH.ticks;

/** Race for the coin, and dash into the others to stun them. */
export const game = defineGame({
  name: "coin-dash",
  tickRate: 60,
  seats: { min: 2, max: 8 },

  input: t.struct({ dx: t.int(-1, 1), dy: t.int(-1, 1), dash: t.press() }),
  player: t.struct({
    x: position,
    y: position,
    cooldownTicks: t.int(0, DASH.cooldownTicks),
    stunTicks: t.int(0, STUN_TICKS),
    // Only `step` changes it, so a client does not try to predict it.
    coins: t.unpredicted(t.int(0, WINNING_COINS)),
  }),
  world: t.struct({ coins: t.entities(t.struct({ x: position, y: position }), 1) }),
  events: { picked: t.struct({ by: t.seat() }), stunned: t.struct({ by: t.seat(), who: t.seat() }) },
  outcome: t.struct({ winner: t.seat() }),

  setup: () => ({ coins: [] }),

  spawn: (_seat, _state, ctx) => ({
    x: SIZE * ctx.random(),
    y: SIZE * ctx.random(),
    cooldownTicks: 0,
    stunTicks: 0,
    coins: 0,
  }),

  // One input for one player. It runs on the server, and ahead of it on that player's own machine.
  move(player, { dx, dy, dash }, _state, ctx) {
    if (player.cooldownTicks > 0) player.cooldownTicks--;
    if (player.stunTicks > 0) {
      player.stunTicks--;
      return;
    }
    if (dash && player.cooldownTicks === 0) player.cooldownTicks = DASH.cooldownTicks;
    const stride = ((isDashing(player) ? DASH.speed : RUN_SPEED) * ctx.dt) / Math.max(1, hypot(dx, dy));
    player.x = inField(player.x + dx * stride);
    player.y = inField(player.y + dy * stride);
  },

  // Once a tick, on the server. It may change anything.
  step({ world, players }, ctx) {
    for (const dasher of players.filter((player) => isDashing(player) && player.stunTicks === 0)) {
      for (const other of players) {
        if (other === dasher || other.stunTicks > 0 || !touches(dasher, other)) continue;
        other.stunTicks = STUN_TICKS;
        ctx.emit("stunned", { by: dasher.seat, who: other.seat });
      }
    }
    const [coin] = world.coins;
    if (coin === undefined) {
      ctx.create(world.coins, { x: SIZE * ctx.random(), y: SIZE * ctx.random() });
      return;
    }
    const finder = players.find((player) => player.stunTicks === 0 && touches(player, coin));
    if (finder === undefined) return;
    world.coins.pop();
    ctx.emit("picked", { by: finder.seat });
    if (++finder.coins === WINNING_COINS) ctx.end({ winner: finder.seat });
  },
});
