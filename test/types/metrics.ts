// Checked by `npm run typecheck`, and never run. Each @ts-expect-error fails it if the line below starts to compile.
import { defineMetrics } from "tickproof";
import { createServer } from "tickproof/server";
import { game } from "../../examples/crawler/game.js";
import { metrics as duelMetrics } from "../../examples/duel/metrics.js";

const metrics = defineMetrics(game, (m) => {
  const kills = m.player.on("kill", "by");
  // @ts-expect-error no such event
  m.team.on("kil");
  // @ts-expect-error no such owner
  m.player.on("kill", "who");
  // @ts-expect-error not a number
  kills.sum("kind");
  // @ts-expect-error not a member of the enum
  kills.where(({ kind }) => kind === "dragon");
  // @ts-expect-error the state is read-only
  m.player.ticks.sum((hero) => hero.hp++);
  // @ts-expect-error mixed scopes
  m.ratio(kills.count(), m.team.on("kill").count());
  // @ts-expect-error mixed scopes
  kills.secondsUntil(m.team.on("kill"));
  // @ts-expect-error a mean is no total
  m.perMinute(kills.mean("x"));
  // @ts-expect-error events take no time
  kills.seconds();
  // @ts-expect-error a match may have no outcome
  m.team.end.sum((_, { outcome }) => outcome.gold);
  return { a: { b: m.team.on("aggro").by("kind").secondsUntil(m.team.on("kill"), "kind") } };
});

// @ts-expect-error a series is not yet a metric
defineMetrics(game, (m) => ({ a: { b: m.team.ticks } }));

void createServer({ game, metrics, onEnd: (room) => room.metrics().players[0]?.["a.b"]?.toFixed(1) });
// @ts-expect-error another game's
void createServer({ game, metrics: duelMetrics });
