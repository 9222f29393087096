/** A wand whose cast depends on a flag that `step` sets at tick 60. The parts are source: fields, defaults and a cast. */
export function wandFiles({ fields, spawn, cast }: { fields: string; spawn: string; cast: string }) {
  const source = `import { defineGame, t } from "tickproof";
const game = defineGame({
  name: "wand", tickRate: 60, seats: { min: 1, max: 1 },
  input: t.struct({ cast: t.press() }), player: t.struct({ charged: t.bool(), ${fields} }), world: t.struct({}),
  setup: () => ({}), spawn: () => ({ charged: false, ${spawn} }),
  move(p, input) { if (input.cast) { ${cast}; p.charged = false; } },
  step({ players }, ctx) { if (ctx.tick === 60) for (const p of players) p.charged = true; },
});
export default { game };`;
  return { "tickproof.config.ts": source };
}

export const SPELL = {
  fields: 'spell: t.enum(["none", "spark", "storm"])',
  spawn: 'spell: "none"',
  cast: 'p.spell = p.charged ? "storm" : "spark"',
};

/** All that matters is in the world. A player only holds what it last asked for, which its own peer always knows. */
export function ballFiles({ ball = "ball" }: { ball?: "ball" | "t.unpredicted(ball)" } = {}) {
  const source = `import { defineGame, t } from "tickproof";
const place = t.fixed(-1000, 1000, 0.25);
const ball = t.struct({ x: place, y: place, vx: place, vy: place, spin: t.enum(["none", "left"]) });
const game = defineGame({
  name: "ball", tickRate: 60, seats: { min: 2, max: 2 }, netcode: { mode: "rollback", inputDelayTicks: 0 },
  input: t.struct({ kick: t.press(), wave: t.bool() }), player: t.struct({ kicks: t.bool(), waves: t.bool() }),
  world: t.struct({ ball: ${ball} }),
  setup: () => ({ ball: { x: 0, y: 0, vx: 0, vy: 0, spin: "none" } }), spawn: () => ({ kicks: false, waves: false }),
  move(p, input) { p.kicks = input.kick; p.waves = input.wave; },
  step({ world: { ball }, players }) {
    for (const p of players) if (p.kicks) Object.assign(ball, { vx: p.seat ? -2 : 2, vy: p.seat ? -1 : 1, spin: "left" });
    if (Math.abs(ball.x) > 900) ball.vx = -2 * Math.sign(ball.x);
    if (Math.abs(ball.y) > 900) ball.vy = -Math.sign(ball.y);
    ball.x += ball.vx;
    ball.y += ball.vy;
  },
});
export default { game };`;
  return { "tickproof.config.ts": source };
}
