import { defineConfig } from "tickproof/lab";

export default defineConfig({
  existing: {
    name: "chests",
    seats: { min: 2, max: 4 },
    server: { entry: "server.js", env: { PORT: "3000" } },
    client: { entry: "lab/bot.js", platform: "browser" },
  },
  settings: { bug: false },
  mustHappen: ["opened", "too late"],
  profiles: ["calm", "eager"],
  metrics: (m) => {
    const tries = m.player.on("tried");
    const swum = m.player.ticks.distance((from, to) => Math.hypot(to.x - from.x, to.y - from.y));
    return {
      loot: {
        goldPerMin: m.perMinute(tries.sum("gold").unit("gold")),
        prizes: tries
          .where(({ gold }) => gold > 0)
          .by("prize")
          .count(),
        tooLatePct: m.percent(tries.where(({ gold }) => gold === 0).count(), tries.count()),
      },
      diving: { swumPerMin: m.perMinute(swum.unit("px")), breath: m.player.ticks.mean("breath") },
      pacing: { chestsPerMin: m.perMinute(m.team.on("opened").count()) },
    };
  },
  detectors: {
    position: (diver) => diver,
    asksToMove: (input) => input.dx !== 0 || input.dy !== 0,
    thresholds: { spotRadius: 4, oscillationRadius: 24 },
  },
  matrix: { seconds: 30 },
  qualifies: ({ events }) => events.opened > 0 || "opened no chest",
  guards: { "pacing.chestsPerMin": { maxRisePct: 15, maxFallPct: 15 } },
});
